"""The command as a process: its streams and signals."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from tests import pictures
from tests.machine import COMMAND, command


@pytest.fixture
def sign(tmp_path):
    pictures.sign()[0].save(tmp_path / "sign.png")
    return tmp_path / "sign.png"


def test_stdout_by_name_is_appended_to(sign, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "a") as log:
        subprocess.run([*COMMAND, "detect", sign, "--output=/dev/stdout"], stdout=log, check=True)
    earlier, line = (tmp_path / "log").read_text().splitlines()
    assert (earlier, len(json.loads(line)["boxes"])) == ("earlier", 3)


def test_a_closed_stdout_is_an_error_only_if_results_go_there(sign, tmp_path):
    done = command("detect", sign, preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (1, "fcn-text: stdout: Bad file descriptor\n")
    done = command("detect", sign, f"--output={tmp_path / 'out'}", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr, len(json.loads((tmp_path / "out").read_text())["boxes"])) == (0, "", 3)


def _break_stderr():
    reading, writing = os.pipe()
    os.close(reading)
    os.dup2(writing, 2)


@pytest.mark.parametrize("prepare", [lambda: os.close(2), _break_stderr])
def test_the_work_goes_on_without_a_stderr(sign, prepare):
    done = command("detect", "absent.png", sign, preexec_fn=prepare)
    assert (done.returncode, ["boxes" in json.loads(line) for line in done.stdout.splitlines()]) == (1, [False, True])


@pytest.mark.parametrize("setting", ["sys.stderr = None", "os.close(2)"])
def test_the_library_needs_no_stderr(sign, setting):
    code = f"import os, sys, fcn_text; {setting}; print(len(fcn_text.Detector().detect(sys.argv[1])))"
    assert subprocess.check_output([sys.executable, "-c", code, sign]) == b"3\n"


def test_a_full_disk_names_the_users_file_and_leaves_no_part(sign, tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    done = command("detect", sign, f"--draw={tmp_path / 'out'}", preexec_fn=capped)
    assert (done.returncode, done.stderr) == (1, f"fcn-text: {tmp_path / 'out/sign.png'}: File too large\n")
    assert not list((tmp_path / "out").iterdir())


def _heed_signals():
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("module", ["absl", "numpy", "cv2"])
def test_ctrl_c_during_imports_ends_quietly(sign, module):
    code = f"""
import signal, sys
sys.addaudithook(lambda event, about: event == "import" and about[0] == {module!r} and signal.raise_signal(2))
from fcn_text.cli.main import main
sys.exit(main())
"""
    done = subprocess.run([sys.executable, "-c", code, "detect", sign], capture_output=True, preexec_fn=_heed_signals)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_does_not_wait_for_the_network_and_leaves_no_part(sign, tmp_path, number):
    code = """
import sys, time
from fcn_text import Detector
from fcn_text.cli.main import main
Detector.detect_page = lambda *_: (print("busy", flush=True), time.sleep(60))
sys.exit(main())
"""
    line = [sys.executable, "-c", code, "detect", sign, f"--output={tmp_path}/out/boxes.jsonl"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=_heed_signals) as process:
        assert process.stdout.readline() == b"busy\n"
        assert len(list((tmp_path / "out").iterdir())) == 1
        process.send_signal(number)
        assert (process.wait(30), process.stderr.read()) == (128 + number, b"")
    assert not list((tmp_path / "out").iterdir())


def test_nohup_is_heeded(sign, tmp_path):
    line = [*COMMAND, "detect", "/dev/stdin", f"--output={tmp_path}/out/boxes.jsonl"]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    ) as process:
        while not (tmp_path / "out").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGHUP)
        process.communicate(sign.read_bytes())
    assert process.returncode == 0
