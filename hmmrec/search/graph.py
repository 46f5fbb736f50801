"""A language compiled for one alphabet: the part of a search that does not depend on the visual model."""

from collections.abc import Sequence
from dataclasses import dataclass

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import Entry
from hmmrec.lm.automaton import Automaton, build_automaton
from hmmrec.lm.language import Language
from hmmrec.search.prefix_tree import PrefixTree, compile_lexicon
from hmmrec.search.unknown_words import with_spelling
from hmmrec.text.units import Inventory


@dataclass(frozen=True)
class Graph:
    tree: PrefixTree
    lm: Automaton
    one_token: bool
    warning: str  # about tokens that cannot be read; may be empty


def compile_graph(language: Language, inventory: Inventory) -> Graph:
    entries = language.entries
    lexicon = compile_lexicon(entries, inventory, with_unknown=language.spelling is not None)
    warning = check_coverage(entries, lexicon.unspellable, inventory)
    tree, lm = lexicon.tree, build_automaton(language.ngrams, lexicon.tokens)
    if language.spelling is not None:
        tree, lm = with_spelling(tree, lm, language.ngrams, language.spelling, inventory)
    return Graph(tree, lm, language.one_token, warning)


def check_coverage(entries: Sequence[Entry], unspellable: Sequence[Entry], inventory: Inventory) -> str:
    """An error if the language is for another script; or else a warning, which may be empty."""
    if not entries:
        raise HmmrecError("the language model or lexicon has no tokens to read")
    examples = " ".join(entry.token for entry in unspellable[:5])
    # A character LM from a large text has a long tail of rare letters, so it is judged by the model's own letters.
    spelled = set(filter(str.isalpha, set("".join(entry.spelling for entry in entries))))
    own = {letter for letter in inventory.letters if len(letter) == 1 and letter.isalpha()}
    mismatched = 2 * len(unspellable) > len(entries) and (
        any(len(e.spelling) > 1 for e in entries) or 2 * len(own & spelled) < len(own)
    )
    if mismatched or len(unspellable) == len(entries):
        raise HmmrecError(
            f"the model cannot spell {len(unspellable)} of the {len(entries)} tokens of the language model or lexicon, "
            f"such as {examples}; is it for another script, or are its tokens not letters or words?"
        )
    if not unspellable:
        return ""
    letters = inventory.lacking(entry.spelling for entry in unspellable)
    return f"{len(unspellable)} tokens cannot be read, such as {examples}: the model lacks {letters}"
