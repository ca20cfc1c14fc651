import numpy as np
import pytest

from fcn_text.training import losses


def costs(row, weight=1):
    """What one false cell in that row adds to each loss, with a kernel in rows 10 and 11."""
    target = np.zeros((1, 32, 32, 2), np.float32)
    target[..., 1], target[0, 10:12, :, 0], target[0, row, 5, 1] = 1, 1, weight
    right = 20 * target[..., :1] - 10
    wrong = right.copy()
    wrong[0, row, 5] = 3
    return [float(loss(target, wrong) - loss(target, right)) for loss in (losses.kernel, losses.region)]


def test_a_false_alarm_far_from_text_costs_several_times_more():
    hard, plain = costs(25)
    assert 4 * plain < hard < 5 * plain


def test_a_kernels_own_edge_is_no_false_alarm():
    hard, plain = costs(13)
    assert hard == pytest.approx(plain, rel=0.01)


def test_what_is_not_cared_about_stays_free():
    assert costs(25, weight=0) == [0, 0]


def test_a_line_without_characters_needs_peaks_along_it_and_may_have_them_anywhere():
    target = np.zeros((1, 32, 256, 2), np.float32)
    target[..., 1] = 1
    target[:, 8:24, :, 1], target[:, 15:17, :, 0] = 0, 1

    def loss(columns):
        logits = np.full((1, 32, 256, 1), -9, np.float32)
        logits[:, 16, columns] = 9
        return float(losses.peaks(target, logits))

    assert loss(np.s_[5::30]) == pytest.approx(loss(np.s_[12::20]), abs=0.01)
    assert loss(np.s_[:0]) > loss(np.s_[5:128:30]) + 0.5 > loss(np.s_[5::30]) + 1
