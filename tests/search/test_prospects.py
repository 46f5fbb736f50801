from itertools import product

import numpy as np
import pytest

from hmmrec.hmm.halves import LEAVE, SKIP_IN, STAY, STEP_IN, build_halves
from hmmrec.search.prospects import build_loop, prospects_of
from hmmrec.text.units import Inventory
from tests.builders import random_visual_model


@pytest.mark.parametrize("seed", range(4))
def test_prospects_equal_a_dense_backward_pass(seed):
    random, inventory, letter_score = np.random.default_rng(seed), Inventory("ltr").extended(["ab c"]), -1.3
    model = random_visual_model(len(inventory), random, longest=4 + 2 * seed)
    halves = build_halves(model)
    places = [(half, state) for half, length in enumerate(halves.length) for state in range(length)]
    moves = np.full((len(places), len(places)), -np.inf)
    for (row, (half, state)), (column, (other, target)) in product(enumerate(places), repeat=2):
        if other == half and 0 <= target - state <= 2:
            moves[row, column] = halves.moves[half, (STAY, STEP_IN, SKIP_IN)[target - state], target]
        follows = halves.is_tail[other] != halves.is_tail[half]
        if target == 0 and follows and (halves.is_tail[half] or halves.unit[other] == halves.unit[half]):
            moves[row, column] = halves.moves[half, LEAVE, state] + letter_score * (not halves.is_tail[half])

    emissions = 3 * random.normal(size=(12, model.emissions.states)).astype("f4")
    found = prospects_of(build_loop(halves, inventory.letter_of_unit), emissions, letter_score).after[:, : len(places)]
    wanted = np.zeros(len(places))
    for frame in range(11, -1, -1):
        np.testing.assert_allclose(found[frame] - found[frame].max(), wanted - wanted.max(), atol=1e-4)
        wanted = (moves + emissions[frame, [halves.states[place] for place in places]] + wanted).max(1)
