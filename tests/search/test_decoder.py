import itertools
import logging
import math

import numpy as np
import pytest

from hmmrec import HmmrecError
from hmmrec.lexicon.lexicon import entries_of
from hmmrec.lm.kneser_ney import estimate
from hmmrec.search.decoder import Decoder, SearchOptions
from hmmrec.search.workspace import Capacity
from hmmrec.text.bidi import to_scan_order
from hmmrec.text.units import Inventory
from tests.builders import best_score, chain_states, random_visual_model, state_scores

UNPRUNED = SearchOptions(lm_scale=0.7, insertion_penalty=-1.5, beam=math.inf, max_active=10**7)
CASES = {
    "letters": ("ltr", "char", ["a", "b", "<space>"], 5),
    "arabic letters": ("rtl", "char", ["ب", "ل", "ا", "َ"], 4),
    "words": ("ltr", "word", ["a", "ab", "abb", "ba", "b"], 5),
    "morphs": ("rtl", "word", ["و+", "ل+", "اب", "ل", "لب", "+ا", "+ب"], 4),
    "digits": ("rtl", "char", ["ب", "1", "2", "<space>"], 4),
    "numbers with separators": ("rtl", "char", ["ب", "1", "2", "/"], 4),
    "latin letters": ("rtl", "char", ["ب", "x", "y", "<space>"], 4),
    "latin words": ("rtl", "word", ["ب", "x", "yx", "y"], 5),
}


def setting(case, seed):
    direction, unit, tokens, _ = CASES[case]
    random = np.random.default_rng(seed)
    entries = entries_of(tokens, unit)
    letters = sorted({letter for entry in entries for letter in entry.spelling} | {" "})
    inventory = Inventory(direction).extended(map("".join, itertools.product(letters, repeat=3)))
    corpus = [random.choice(tokens, random.integers(1, 6)).tolist() for _ in range(25)]
    lm = estimate([*corpus, tokens], 1 + (seed + 2) % 4)
    return random_visual_model(len(inventory), random, longest=4 + seed % 2 * 2), inventory, entries, lm, random


def all_texts(entries, most, text="", tokens=(), joined=True):
    yield text, tokens
    for entry in entries:
        longer = text + " " * (not joined and not entry.joins_before) + entry.spelling
        if len(longer) <= most:
            yield from all_texts(entries, most, longer, (*tokens, entry.token), entry.joins_after)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", CASES)
def test_the_unpruned_search_equals_brute_force(case, seed):
    model, inventory, entries, lm, random = setting(case, seed)
    most, decoder = CASES[case][3], Decoder(model, inventory, entries, lm)
    texts = list(all_texts(entries, most))
    spellings = [inventory.spell(to_scan_order(text, inventory.direction).text) for text, _ in texts]
    chains = [chain_states(model, units) for units in spellings]
    language = [lm.token_scores([tokens]).sum() - UNPRUNED.insertion_penalty * len(text) for text, tokens in texts]
    for _ in range(3):
        frames = random.normal(size=(2 * most + 3, 2)).astype("f4")  # too few for a longer text
        scores = state_scores(model.emissions, frames)
        totals = [
            best_score(chain, model.log_transitions, scores) + UNPRUNED.lm_scale * own
            for chain, own in zip(chains, language)
        ]
        found = decoder.decode(frames, UNPRUNED)
        assert found.log_score == pytest.approx(max(totals), abs=2e-3)
        assert found.units.tolist() == spellings[np.argmax(totals)][1:-1].tolist()
        assert (np.diff([0, *found.bounds, len(frames)]) > 0).all()


@pytest.mark.parametrize("case", ["digits", "morphs"])
def test_small_buffers_grow_and_old_lines_leave_no_trace(case):
    model, inventory, entries, lm, random = setting(case, 0)
    lines, options = random.normal(size=(5, 150, 2)).astype("f4"), SearchOptions(1, -1, 12, 200)
    cramped = Decoder(model, inventory, entries, lm, Capacity(2, 2, 2, 2))
    for frames in lines:
        fresh, found = Decoder(model, inventory, entries, lm).decode(frames, options), cramped.decode(frames, options)
        assert (found.units.tolist(), found.log_score) == (fresh.units.tolist(), fresh.log_score)


def test_memory_is_flat_over_a_long_run():
    model, inventory, entries, lm, random = setting("digits", 1)
    decoder = Decoder(model, inventory, entries, lm, capacity := Capacity(1 << 10, 1 << 13, 1 << 11, 1 << 13))
    for _ in range(300):
        decoder.decode(random.normal(size=(60, 2)).astype("f4"), SearchOptions(1, 0, 8, 50))
    assert decoder._local.capacity == capacity


def test_a_wide_beam_finds_the_best_path_and_any_beam_gives_a_result():
    model, inventory, entries, lm, random = setting("words", 0)
    decoder, frames = Decoder(model, inventory, entries, lm), random.normal(size=(80, 2)).astype("f4")
    best = decoder.decode(frames, UNPRUNED)
    wide = decoder.decode(frames, UNPRUNED.updated({"beam": 40, "max_active": 500}))
    assert wide.log_score == pytest.approx(best.log_score)
    for changes in ({"beam": 0.1}, {"max_active": 1}, {"beam": 0.1, "insertion_penalty": 100}):
        narrow = decoder.decode(frames, UNPRUNED.updated(changes))
        assert len(narrow.bounds) == len(narrow.units) + 1 and narrow.bounds.max() <= 80


def test_coverage_is_checked(caplog):
    model, inventory, _, lm, _ = setting("words", 0)
    with pytest.raises(HmmrecError, match=r"cannot spell 2 of the 3 tokens.*كتاب"):
        Decoder(model, inventory, entries_of(["كتاب", "قلم", "a"], "word"), lm)
    with caplog.at_level(logging.WARNING):
        Decoder(model, inventory, entries_of(["a", "ab", "aé"], "word"), lm)
    assert "1 tokens cannot be read, such as aé: the model lacks U+00E9" in caplog.text
