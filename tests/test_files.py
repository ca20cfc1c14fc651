import os
import shutil

import pytest

from fcn_text import files


def test_a_signature_lasts_until_the_file_is_edited_copied_or_renamed(tmp_path):
    files.write(path := tmp_path / "0000.png", "ours")
    assert not files.is_signed(path)
    files.sign(path)
    assert files.is_signed(path)
    assert not files.is_signed(shutil.copy2(path, tmp_path / "0001.png"))
    path.write_text("mine")
    assert not files.is_signed(path)


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    (private := tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to(private)
    files.write(tmp_path / "link", "new")
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_open_file_is_written_to_from_where_it_stands(tmp_path):
    with open(tmp_path / "log", "wb", buffering=0) as log:
        log.write(b"before ")
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        files.write(tmp_path / "link", "ours")
        log.write(b" after")
    assert (tmp_path / "log").read_text() == "before ours after"


def test_a_named_pipe_stays_one(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        files.write(pipe, "ours")
        assert (reader.read(), pipe.is_fifo()) == ("ours", True)


def test_an_error_names_the_users_path(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError) as raised:
        files.write(tmp_path / "file/out.json", "ours")
    assert raised.value.filename == str(tmp_path / "file/out.json")
