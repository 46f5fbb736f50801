"""Spelling the words that a vocabulary lacks, letter by letter, in the same search.

The character model's states and tokens are appended to the word model's automaton. At a root of the prefix tree,
`<unk>` is one edge for each first letter, which leads to the node SPELLING; that node's edges are the letters, the
gap and the end of the line. After a spelled word, the word model remembers `<unk>` and nothing before it.
"""

import numpy as np

from hmmrec.lexicon.lexicon import END, SPACE_TOKEN, START, UNKNOWN
from hmmrec.lm.automaton import Automaton, build_automaton
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel
from hmmrec.search.prefix_tree import AFTER_GAP, FINISHED, SPELLING, PrefixTree, new_edges
from hmmrec.text.bidi import bridged_runs, run_kind, token_in_scan_order
from hmmrec.text.units import MARGIN, SPACE, Inventory


def with_spelling(
    tree: PrefixTree, lm: Automaton, words: NgramModel, spelling: NgramModel, inventory: Inventory
) -> tuple[PrefixTree, Automaton]:
    """`<unk>` must be the tree's token 0, with edge 0."""
    letters, direction = list(inventory.letters)[SPACE + 1 :], inventory.direction
    shapes = [inventory.letters.get(token_in_scan_order(letter, direction), -1) for letter in letters]
    letters, shapes = [letter for letter, shape in zip(letters, shapes) if shape >= 0], [s for s in shapes if s >= 0]
    first_letter, gap = len(tree.run_kinds), len(tree.run_kinds) + len(letters)

    opening = new_edges(shapes, 0, SPELLING)
    opening["spells"] = first_letter + np.arange(len(letters))
    opening["weight"] = spelling.token_scores([[SPACE_TOKEN, letter] for letter in letters])[1::3]
    closing = new_edges([SPACE, MARGIN], gap, [AFTER_GAP, FINISHED])
    unknown, end = (np.array([words.numbers[token]]) for token in (UNKNOWN, END))
    closing["weight"] = np.append(0, words.extend(1 + unknown, end)[1])
    edges = np.concatenate([opening, tree.edges[1:], new_edges(shapes, opening["spells"], SPELLING), closing])
    first, last = np.where(tree.first > 0, tree.first + len(opening) - 1, 0), tree.end + len(opening) - 1
    first[SPELLING], last[SPELLING] = len(edges) - len(letters) - len(closing), len(edges)
    run_kinds = np.append(tree.run_kinds, [*(run_kind(letter, direction) for letter in letters), 0]).astype(np.int8)
    bridges = np.append(tree.bridges, [*map(bridged_runs, letters), 0]).astype(np.int8)

    lm.score[0] = max(lm.score[0], _unseen_mass(words))
    characters = build_automaton(spelling, [*letters, SPACE_TOKEN], (START, SPACE_TOKEN))
    return PrefixTree(first, last, edges, run_kinds, bridges), _joined(lm, characters, first_letter, gap)


def _unseen_mass(words: NgramModel) -> float:
    """For a model whose text had no `<unk>`: new words are as likely as all the rarest together (Good-Turing)."""
    unigrams = np.delete(words.log_probabilities[1 : 1 + len(words.tokens)], words.numbers[UNKNOWN])
    unigrams = unigrams[unigrams > NEVER / 2]
    return float(np.logaddexp.reduce(unigrams[unigrams < unigrams.min(initial=0) + 0.5].astype(float)))


def _joined(words: Automaton, characters: Automaton, first_letter: int, gap: int) -> Automaton:
    states, tokens = len(words.backoff_state), characters.token + np.int32(first_letter)
    backoff_states = characters.backoff_state + np.int32(states)
    backoff_states[ROOT] = ROOT
    return Automaton(
        words.start,
        states + characters.start,
        np.append(words.first, words.first[-1] + characters.first[1:]),
        np.append(words.token, tokens),
        np.append(words.score, characters.score),
        np.append(words.target, np.where(tokens == gap, words.target[0], characters.target + np.int32(states))),
        np.append(words.backoff_state, backoff_states),
        np.append(words.backoff_score, characters.backoff_score),
    )
