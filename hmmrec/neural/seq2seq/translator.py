"""A trained Transformer as part of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hmmrec.neural.seq2seq.options import TranslatorOptions
from hmmrec.neural.stored import StoredNetwork
from hmmrec.text.units import SPACE
lazy from hmmrec.neural.seq2seq.sentences import best_sentences, greedy_and_sampled, token_scores
lazy from hmmrec.neural.seq2seq.transformer import Seq2seq

_BY_TOKEN = ("aligned.weight", "aligned.bias", "embedding.weight", "output.weight", "output.bias")


def tokens_of(units: np.ndarray) -> np.ndarray:
    """A gloss's token; rest and gaps have 0."""
    return np.maximum(units - SPACE, 0)


def sentence_of(units: np.ndarray) -> list[int]:
    return tokens_of(units[units > SPACE]).tolist()


@dataclass(frozen=True, eq=False)
class Translator(StoredNetwork):
    options: TranslatorOptions
    inputs: int
    tokens: int

    def greedy(self, recordings: Sequence[np.ndarray]) -> list[list[int]]:
        with self._running() as module:
            return [own[0] for own in greedy_and_sampled(module, module.encode(recordings), 0)]

    def best(
        self, recording: np.ndarray, count: int, others: Sequence[list[int]] = ()
    ) -> list[tuple[list[int], np.ndarray]]:
        """Its best sentences and then these others, each with the log probabilities of its glosses and its end."""
        with self._running() as module:
            sentences = best_sentences(module, memory := module.encode([recording]), count)
            sentences += [other for other in others if other not in sentences]
            scores = token_scores(module, memory, sentences).numpy()
        return [(sentence, own[: len(sentence) + 1]) for sentence, own in zip(sentences, scores)]

    def grown(self, tokens: int) -> Translator:
        """With untrained rows for new glosses."""
        fresh = replace(self, tokens=tokens).untrained()
        rows = {name: np.concatenate([self.weights[name], fresh.weights[name][self.tokens :]]) for name in _BY_TOKEN}
        return replace(fresh, weights={**self.weights, **rows})

    def _new(self) -> Any:
        return Seq2seq(self.options, self.inputs, self.tokens)
