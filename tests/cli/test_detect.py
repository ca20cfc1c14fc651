import json
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import ExifTags, Image

import fcn_text
from fcn_text.cli.main import COMMANDS
from tests import pictures
from tests.machine import COMMAND, command
from tests.test_images import claiming

SIGN = pictures.sign()[0]
NAMES = ["a.JPG", "a.png", "one/x.png", "two/x.png", "été 2 写真.webp"]


@pytest.fixture
def photos(tmp_path):
    for name in NAMES:
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        SIGN.save(tmp_path / "photos" / name)
    (tmp_path / "photos/._a.png").write_bytes(b"a Mac's resource fork")
    return tmp_path / "photos"


def count(folder):
    return sum(one.is_file() for one in folder.rglob("*"))


def test_a_folder_gives_a_line_and_its_own_outputs_for_each_picture(photos, tmp_path, detect):
    lines = detect(photos, *(f"--{kind}={tmp_path / kind}" for kind in ("draw", "crops", "redact", "explain")))
    assert [line["image"] for line in lines] == [str(photos / name) for name in NAMES]
    assert list(lines[0]) == ["image", "page", "width", "height", "boxes"]
    assert [list(box) for box in lines[0]["boxes"]] == [["quad", "score", "angle", "polygon"]] * 3
    assert [count(tmp_path / kind) for kind in ("draw", "redact", "crops", "explain")] == [5, 5, 15, 15]
    detect(photos, f"--crops={tmp_path / 'crops'}", "--threshold=1")
    assert count(tmp_path / "crops") == 0  # None is left over from the run before.


def test_bad_files_get_a_line_each_and_the_rest_are_done(photos):
    bad = {
        "cut.jpg": pictures.encoded(SIGN, "JPEG")[:2000],
        "empty.png": b"",
        "huge.png": claiming(60_000, 60_000),
        "text.jpg": b"hi",
    }
    for name, content in bad.items():
        (photos / name).write_bytes(content)

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    done = command("detect", photos, "gone.png", bare=True, preexec_fn=capped)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert sum("boxes" in line for line in lines) == 5
    assert done.stderr.splitlines() == [
        f"fcn-text: {line['image']}: {line['error']}" for line in lines if "error" in line
    ]
    assert len(done.stderr.splitlines()) == 5


def test_each_page_of_a_tiff_has_a_result_and_a_drawing(tmp_path, detect):
    SIGN.save(tmp_path / "scan.tif", save_all=True, append_images=[Image.new("RGB", (50, 40))])
    lines = detect(tmp_path / "scan.tif", f"--draw={tmp_path / 'out'}")
    assert [(line["page"], len(line["boxes"])) for line in lines] == [(0, 3), (1, 0)]
    assert sorted(one.name for one in (tmp_path / "out").iterdir()) == ["scan-page1.png", "scan.png"]


@pytest.mark.parametrize("kind", ["jsonl", "icdar", "coco", "labelme"])
def test_each_format_reads_back_as_labels(kind, photos, tmp_path, cli):
    output = {"jsonl": photos / "boxes.jsonl", "coco": photos / "boxes.json"}.get(kind, photos)
    assert cli("detect", photos, f"--format={kind}", f"--output={output}")[:2] == (0, "")
    for extra in ([], [f"--predictions={output}"]):
        score = json.loads(cli("evaluate", photos, "--json", *extra)[1])
        assert (score["f"], score["labels"]) == (1, 15)


def test_inputs_and_corrected_labels_are_never_overwritten(photos, tmp_path, cli):
    (photos / "one/x.json").write_text("corrected")
    before = {file: file.read_bytes() for file in photos.rglob("*") if file.is_file()}
    (tmp_path / "link").symlink_to(photos)
    for flags in (
        [f"--draw={photos}"],
        [f"--redact={tmp_path / 'link'}"],
        [f"--output={photos / 'a.png'}"],
        [f"--output={photos / 'one/x.json'}"],
        [f"--draw={tmp_path}/out", f"--redact={tmp_path}/out"],
    ):
        status, out, err = cli("detect", photos, *flags)
        assert (status, out, err.count("\n")) == (2, "", 1)
    assert {file: file.read_bytes() for file in photos.rglob("*") if file.is_file()} == before


def test_a_redacted_copy_has_no_metadata(tmp_path, detect):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "secret"
    SIGN.save(tmp_path / "a.jpg", exif=exif, comment="secret")
    detect(tmp_path / "a.jpg", f"--redact={tmp_path / 'out'}")
    assert b"secret" not in (tmp_path / "out/a.jpg").read_bytes()
    assert np.asarray(Image.open(tmp_path / "out/a.jpg"))[np.asarray(SIGN) < 200].max() < 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["detcet"], "did you mean detect?"),
        (["detect", "a.png", "--treshold=1"], "did you mean --threshold?"),
        (["detect", "a.png", "--model=fsat"], "did you mean fast?"),
        (["detect", "a.png", "--level=lines"], "<line|word>"),
        (["detect", "a.png", "--margin=-1"], "text heights"),
        (["detect", "a.png", "--format=icdar"], "needs --output"),
        (["detect"], "needs a picture"),
        (["train", "--flagfile=absent.flags"], "absent.flags"),
    ],
)
def test_a_wrong_command_gets_one_helpful_line(arguments, message, cli):
    status, out, err = cli(*arguments)
    assert (bool(status), out, err.count("\n")) == (True, "", 1)
    assert message in err


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_only_the_commands_own_flags(name, cli):
    status, out, _ = cli(name, "--help")
    assert status == 0
    assert f"example: fcn-text {name}" in out
    assert ("--steps" in out, "--draw" in out) == (name == "train", name == "detect")


def test_version(cli):
    assert cli("--version") == (0, f"fcn-text {fcn_text.__version__}\n", "")


@pytest.mark.parametrize("model", ["zhang", "supervised"])
def test_the_papers_models_say_what_to_install(model, photos):
    done = command("detect", photos, f"--model={model}", bare=True)
    assert done.stderr.count("\n") == 1
    assert 'pip install ".[tensorflow]"' in done.stderr


@pytest.fixture
def many(tmp_path):
    (tmp_path / "many").mkdir()
    content = pictures.encoded(SIGN, "PNG")
    for number in range(600):
        (tmp_path / "many" / f"{number}.png").write_bytes(content)
    return tmp_path / "many"


def test_a_closed_pipe_ends_quietly(many):
    with subprocess.Popen([*COMMAND, "detect", many], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_an_interrupt_ends_quietly_and_leaves_no_part_of_a_file(many, tmp_path):
    line = [*COMMAND, "detect", many, f"--output={tmp_path}/out/boxes.jsonl", f"--draw={tmp_path}/out"]
    with subprocess.Popen(
        line, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not (tmp_path / "out/0.png").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert all(
        np.asarray(Image.open(file)).shape == (320, 480, 3) and file.suffix == ".png"
        for file in (tmp_path / "out").iterdir()
    )
