import numpy as np
import pytest

from hmmrec.model.record import CUES, uncalibrated
from hmmrec.training.calibration import calibrate


def examples(random, count, weights):
    rows = np.column_stack([np.ones(count), random.normal(size=(count, len(CUES) - 1))])
    return rows, random.random(count) < 1 / (1 + np.exp(-rows @ weights))


def test_the_true_weights_are_found():
    random = np.random.default_rng(0)
    truth = 0.5 * random.normal(size=(2, len(CUES)))
    assert calibrate([[examples(random, 300, row) for row in truth] for _ in range(50)]) == pytest.approx(
        truth, abs=0.1
    )


def test_no_examples_or_no_errors_do_no_harm():
    random, sure = np.random.default_rng(0), np.eye(len(CUES))[0] * 50
    assert calibrate([[examples(random, 0, sure)] * 2]) == pytest.approx(uncalibrated())
    assert np.abs(calibrate([[examples(random, 200, sure)] * 2])).max() < 8
