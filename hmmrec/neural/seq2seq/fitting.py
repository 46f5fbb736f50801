"""The Transformer's two criteria: cross-entropy, and self-critical sequence training (Rennie et al. 2017)."""

from collections.abc import Sequence

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import nn

from hmmrec.neural.fitting import Fitter
from hmmrec.neural.options import FittingOptions
from hmmrec.neural.seq2seq.options import Seq2seqOptions
from hmmrec.neural.seq2seq.sentences import Sentence, forced, greedy_and_sampled, token_scores
from hmmrec.neural.seq2seq.transformer import Memory, Seq2seq
from hmmrec.neural.seq2seq.translator import Translator

_STEPS_A_SHAPE = 4  # torch prepares its bfloat16 kernels once for each shape


class TranslatorFitter(Fitter):
    def __init__(self, translator: Translator, options: Seq2seqOptions, fitting: FittingOptions) -> None:
        super().__init__(translator.build(), fitting)
        self._options = options

    def supervised(
        self, recordings: Sequence[np.ndarray], truths: Sequence[Sentence], aligned: Sequence[np.ndarray], rate: float
    ) -> float:
        """`aligned` has the token at each of a recording's steps, with END for rest."""
        module, options = self.module.train(), self._options
        with self._autocast():
            memory = module.encode(recordings, _STEPS_A_SHAPE)
            scores, due, counted = forced(module, memory, truths)
            loss = nn.functional.cross_entropy(scores[counted], due[counted], label_smoothing=options.smoothing)
            if options.alignment:
                named = module.aligned(memory.steps).float()[memory.visible[:, 0, 0]]
                wanted = torch.from_numpy(np.concatenate(aligned)).to(self.device, torch.int64)
                loss = loss + options.alignment * nn.functional.cross_entropy(named, wanted)
        return self._descend(loss, rate)

    def self_critical(self, recordings: Sequence[np.ndarray], truths: Sequence[Sentence], rate: float) -> float:
        """With no dropout: the samples then come from the very model whose gradient is taken, and that is tested."""
        module = self.module.eval()
        for part in module.modules():
            if isinstance(part, nn.RNNBase):
                part.dropout = 0.0
                part.train()  # cuDNN gives no gradient otherwise
        with self._autocast():
            loss = self_critical_loss(module, module.encode(recordings, _STEPS_A_SHAPE), truths, self._options.samples)
        return self._descend(loss, rate)


def reward(sentence: Sentence, truth: Sentence) -> float:
    return 1 - Levenshtein.distance(sentence, truth) / len(truth)


def self_critical_loss(module: Seq2seq, memory: Memory, truths: Sequence[Sentence], samples: int) -> torch.Tensor:
    """The mean of its gradient is that of minus the expected reward."""
    sampled, advantages = [], []
    for (greedy, *others), truth in zip(greedy_and_sampled(module, memory, samples), truths, strict=True):
        sampled += others
        advantages += [reward(sentence, truth) - reward(greedy, truth) for sentence in others]
    torch.clear_autocast_cache()  # what it cast while sampling has no gradient
    scores = token_scores(module, memory, sampled).sum(1)
    return -(scores.new_tensor(advantages) * scores).mean()
