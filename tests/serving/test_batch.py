import subprocess
import sys

import pyarrow.parquet
from PIL import Image

from tests import pictures
from tests.machine import ROOT


def test_the_ray_job_gives_the_commands_boxes_and_a_row_for_a_bad_file(tmp_path, detect):
    (folder := tmp_path / "pictures" / "nested").mkdir(parents=True)
    sign = pictures.sign()[0]
    sign.save(folder / "sign é.PNG")
    sign.save(folder.parent / "two.pdf", save_all=True, append_images=[sign], resolution=200)
    Image.new("RGB", (50, 50), "white").save(folder / "blank.jpg")
    expected = detect(folder.parent)
    (folder / "junk.jpg").write_text("junk")
    (folder / "empty.png").touch()
    (folder / "notes.txt").write_text("no picture")
    command = [sys.executable, ROOT / "serving/batch.py", "pictures", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr
    rows = pyarrow.parquet.read_table(tmp_path / "out").sort_by([("image", "ascending"), ("page", "ascending")])
    rows = [{name: value for name, value in row.items() if value is not None} for row in rows.to_pylist()]
    assert [row for row in rows if "error" not in row] == expected
    assert [len(row["boxes"]) for row in expected] == [0, 3, 3, 3]
    assert [(row["image"], row["error"][:13]) for row in rows if "error" in row] == [
        (str(folder / name), "not a picture") for name in ("empty.png", "junk.jpg")
    ]
