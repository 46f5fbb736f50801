import itertools
import math
import re
from itertools import pairwise

import numpy as np
import pytest

from hmmrec import HmmrecError
from hmmrec.lattice.nbest import best_sequences
from hmmrec.lattice.paths import expectation
from hmmrec.lexicon.lexicon import Entry, entries_of
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.language import Language, one_of
from hmmrec.search.decoder import Decoder, SearchOptions
from hmmrec.search.graph import compile_graph
from hmmrec.search.workspace import Capacity
from hmmrec.text.bidi import to_scan_order
from hmmrec.text.units import MARGIN, Inventory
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
    return random_visual_model(len(inventory), random, longest=4 + seed % 2 * 2), inventory, Language(lm, unit), random


def decoder_of(model, inventory, language, capacity=None):
    return Decoder(model, inventory, compile_graph(language, inventory), capacity)


def all_texts(entries, most, text="", tokens=(), joined=True):
    yield text, tokens
    for entry in entries:
        longer = text + " " * (not joined and not entry.joins_before) + entry.spelling
        if len(longer) <= most:
            yield from all_texts(entries, most, longer, (*tokens, entry.token), entry.joins_after)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", CASES)
def test_the_unpruned_search_equals_brute_force(case, seed):
    model, inventory, language, random = setting(case, seed)
    most = CASES[case][3]
    texts = [(text, language.ngrams.token_scores([tokens]).sum()) for text, tokens in all_texts(language.entries, most)]
    check_against_enumeration(model, inventory, language, texts, most, random)


def check_against_enumeration(model, inventory, language, texts, most, random):
    """`texts` has every text of at most `most` letters, with its log probability. Returns the texts that won."""
    decoder, winners = decoder_of(model, inventory, language), []
    spellings = [inventory.spell(to_scan_order(text, inventory.direction).text) for text, _ in texts]
    chains = {text: chain_states(model, units) for (text, _), units in zip(texts, spellings)}
    for _ in range(3):
        frames = random.normal(size=(2 * most + 3, 2)).astype("f4")  # too few for a longer text
        scores = state_scores(model.emissions, frames)
        visual = {text: best_score(chain, model.log_transitions, scores) for text, chain in chains.items()}
        totals = [
            visual[text] + UNPRUNED.lm_scale * (own - UNPRUNED.insertion_penalty * len(text)) for text, own in texts
        ]
        found = decoder.decode(frames, UNPRUNED)
        assert found.log_score == pytest.approx(max(totals), abs=2e-3)
        assert found.units.tolist() == spellings[np.argmax(totals)][1:-1].tolist()
        assert (np.diff([0, *found.bounds, len(frames)]) > 0).all()
        winners.append(np.argmax(totals))
    return winners


def spelled_score(tokens, words, spelling):
    """A token in angle brackets is spelled, and after it the word model remembers only `<unk>`."""
    total, node = 0, np.array([1 + words.numbers["<s>"]])
    for token in (*tokens, "</s>"):
        spelled = token not in words.numbers
        node, score = words.extend(node, np.array([words.numbers["<unk>" if spelled else token]]))
        total += score[0]
        if spelled:
            total += spelling.token_scores([["<space>", *token[1:-1], "<space>"]])[1:-1].sum()
            node = np.array([1 + words.numbers["<unk>"]])
    return total


@pytest.mark.parametrize(("direction", "letters"), [("ltr", "abc"), ("rtl", "بلا"), ("rtl", "ب12")])
def test_spelled_words_equal_brute_force(direction, letters):
    inventory = Inventory(direction).extended(map("".join, itertools.product(letters + " ", repeat=3)))
    unknown = ["".join(word) for size in (1, 2, 3, 4) for word in itertools.product(letters, repeat=size)]
    tokens, spelled_winners = [letters[0], letters[0] * 2, f"{letters[0]}+", "<unk>"], 0
    entries = [*entries_of(tokens, "word"), *(Entry(f"<{word}>", word) for word in unknown)]
    for seed in range(4):
        random = np.random.default_rng(seed)
        # <unk> follows every token and is common, so that its floor plays no part.
        sentences = [random.choice(tokens, random.integers(1, 6)).tolist() for _ in range(25)]
        words = estimate([*sentences, *([token, "<unk>"] for token in tokens)], 2 + seed % 2)
        spelling = estimate([["<space>", *word, "<space>"] for word in random.choice(unknown, 12)], 3)
        model = random_visual_model(len(inventory), random, longest=3)
        rows = list(all_texts(entries, 4))
        texts = [(text, spelled_score(row, words, spelling)) for text, row in rows]
        winners = check_against_enumeration(model, inventory, Language(words, "word", spelling), texts, 4, random)
        spelled_winners += sum(any(token[0] == "<" for token in rows[winner][1]) for winner in winners)
    assert spelled_winners


@pytest.mark.parametrize("seed", range(4))
def test_a_closed_list_gives_its_best_entry(seed):
    model, inventory, _, random = setting("words", seed)
    entries = ["a", "ab", "a b", "b ab", "ba a", "bb"]
    texts = [(entry, -np.log(len(entries))) for entry in entries]
    check_against_enumeration(model, inventory, one_of(entries), texts, 12, random)


@pytest.mark.parametrize("case", ["digits", "morphs"])
def test_small_buffers_grow_and_old_lines_leave_no_trace(case):
    model, inventory, language, random = setting(case, 0)
    lines, options = random.normal(size=(5, 150, 2)).astype("f4"), SearchOptions(1, -1, 12, 200)
    cramped = decoder_of(model, inventory, language, Capacity(2, 2, 2, 2))
    for frames in lines:
        fresh, found = decoder_of(model, inventory, language).decode(frames, options), cramped.decode(frames, options)
        assert (found.units.tolist(), found.log_score) == (fresh.units.tolist(), fresh.log_score)


def test_memory_is_flat_over_a_long_run():
    model, inventory, language, random = setting("digits", 1)
    decoder = decoder_of(model, inventory, language, capacity := Capacity(1 << 10, 1 << 13, 1 << 11, 1 << 13))
    for _ in range(300):
        decoder.decode(random.normal(size=(60, 2)).astype("f4"), SearchOptions(1, 0, 8, 50))
    assert decoder._local.capacity == capacity


def test_a_wide_beam_finds_the_best_path_and_any_beam_gives_a_result():
    model, inventory, language, random = setting("words", 0)
    decoder, frames = decoder_of(model, inventory, language), random.normal(size=(80, 2)).astype("f4")
    best = decoder.decode(frames, UNPRUNED)
    wide = decoder.decode(frames, UNPRUNED.updated({"beam": 40, "max_active": 500}))
    assert wide.log_score == pytest.approx(best.log_score)
    for changes in ({"beam": 0.1}, {"max_active": 1}, {"beam": 0.1, "insertion_penalty": 100}):
        narrow = decoder.decode(frames, UNPRUNED.updated(changes))
        assert len(narrow.bounds) == len(narrow.units) + 1 and narrow.bounds.max() <= 80


def test_coverage_is_checked():
    _, inventory, language, _ = setting("words", 0)
    with pytest.raises(HmmrecError, match=r"cannot spell 2 of the 3 tokens.*كتاب"):
        compile_graph(Language(language.ngrams, "word", lexicon=["كتاب", "قلم", "a"]), inventory)
    graph = compile_graph(Language(language.ngrams, "word", lexicon=["a", "ab", "aé"]), inventory)
    assert graph.warning == "1 tokens cannot be read, such as aé: the model lacks U+00E9"


@pytest.mark.parametrize("case", ["letters", "morphs", "digits"])
def test_the_lattice_holds_the_best_path_and_true_scores(case):
    model, inventory, language, random = setting(case, 1)
    decoder, frames = decoder_of(model, inventory, language), random.normal(size=(40, 2)).astype("f4")
    options = SearchOptions(0.7, -1.5, 25, 2000, lattice_beam=8)
    alone, found = decoder.decode(frames, options), decoder.decode(frames, options, lattice=True)
    assert (found.units.tolist(), found.bounds.tolist()) == (alone.units.tolist(), alone.bounds.tolist())
    arcs, halves, emissions = found.lattice.arcs, decoder.network.halves, state_scores(model.emissions, frames)
    assert len(arcs.label) > 5 * len(alone.lattice.arcs.label)
    starts, ends = arcs.frames[arcs.source], arcs.frames[arcs.target]
    posteriors = expectation(arcs, arcs.scores(0.7, -1.5)).posteriors
    assert [posteriors[(starts <= frame) & (frame < ends)].sum() for frame in range(40)] == pytest.approx([1] * 40)

    for arc in random.choice(len(starts), 30):
        spans = pairwise((starts[arc], found.lattice.middles[arc], ends[arc]))
        parts = [
            (halves.states[half, : halves.length[half]], a, b) for half, (a, b) in zip(found.lattice.halves[arc], spans)
        ]
        visual = sum(best_score(states, model.log_transitions, emissions[:, a:b]) for states, a, b in parts if a < b)
        assert arcs.visual[arc] == pytest.approx(visual, abs=2e-3)
    if language.unit == "char":
        for _, path in itertools.islice(best_sequences(arcs, arcs.scores(0.7, -1.5), MARGIN), 20):
            text = inventory.text_of(arcs.label[path[1:-1]]).text
            if not re.search(r"\d \d", text):  # two numbers side by side are two runs, in either order
                tokens = ["<space>" if letter == " " else letter for letter in text]
                assert arcs.lm[path].sum() == pytest.approx(language.ngrams.token_scores([tokens]).sum(), abs=1e-3)
