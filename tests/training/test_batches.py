import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fcn_text import Error
from fcn_text.data.formats import Folder, read_folder
from fcn_text.data.synthetic import Fonts, fonts
from fcn_text.training import batches
from fcn_text.training.examples import Maker
from fcn_text.training.tasks import TASKS
from fcn_text.training.workers import Workers
from tests.training.test_run import labelled

TASK = TASKS["kernels"]


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = read_folder(labelled(tmp_path_factory.mktemp("words"), 4))
    return [(batches.prepare(Folder(folder.path, folder.pictures, "word"), str(folder.path / ".cache")), 1.0)]


def drawn(mix, maker, count, processes=1, **options):
    with batches.Feed(mix, maker, processes) as feed:
        return list(feed.crops(0, **options).take(count).as_numpy_iterator())


def test_two_runs_may_prepare_one_cache_at_once(tmp_path):
    folder = Folder(tmp_path, read_folder(labelled(tmp_path, 4)).pictures, "word")
    with ThreadPoolExecutor(2) as pool:
        prepared = list(pool.map(batches.prepare, [folder] * 2, [str(tmp_path / ".cache")] * 2))
    assert [len(list(one.as_dataset("train"))) for one in prepared] == [4, 4]


def test_the_number_of_processes_does_not_change_the_crops(words):
    one, two = (drawn(batches.Mix(words), Maker(TASK, 64), 40, processes) for processes in (1, 2))
    np.testing.assert_array_equal([image for image, _ in one], [image for image, _ in two])
    assert len({image.tobytes() for image, _ in one}) == 40


def test_a_reused_crop_keeps_its_targets_and_is_relit(words):
    images = {}
    for image, targets in drawn(batches.Mix(words), Maker(TASK, 64), 1500, reuse=3):
        if 0.1 < targets["block"][..., 0].mean() < 0.9:
            images.setdefault(targets["word"].tobytes(), set()).add(image.tobytes())
    assert max(map(len, images.values())) == 3


def test_rehearsal_needs_no_font_and_leaves_its_crops_and_the_lines_to_the_teacher(words, monkeypatch):
    monkeypatch.setattr(fonts, "SYSTEM_FOLDERS", ())
    maker = Maker(TASK, 64, Fonts(), infer_lines=False)
    made = [targets for _, targets in drawn(batches.Mix(words, rehearsal=0.3), maker, 100)]
    own = [targets for targets in made if any(one.any() for one in targets.values())]
    assert 50 < len(own) < 90
    assert any(targets["word"][..., 0].any() for targets in own)
    assert not any(targets["line"][..., 1][targets["word"][..., 0] > 0].any() for targets in own)


def test_a_workers_error_or_death_reaches_the_caller():
    with Workers(int, 1) as workers:
        with pytest.raises(ValueError, match="invalid literal"):
            workers("x")
        assert workers("7") == 7
    with Workers(os._exit, 1) as workers, pytest.raises(Error, match="ended with status 3"):
        workers(3)


def test_workers_end_when_their_parent_is_killed():
    code = (
        "import os; from fcn_text.training.workers import Workers; w = Workers(int, 2); w(1); os.kill(os.getpid(), 9)"
    )
    # They share the parent's stderr, so this returns only once all have gone.
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (-9, b"")
