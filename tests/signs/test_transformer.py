from itertools import product

import numpy as np
import pytest

from hmmrec.neural.seq2seq.options import TranslatorOptions
from hmmrec.neural.seq2seq.translator import Translator

torch = pytest.importorskip("torch", reason="neural models need the extra `neural`")
from hmmrec.neural.seq2seq import fitting  # noqa: E402
from hmmrec.neural.seq2seq.sentences import best_sentences, greedy_and_sampled, token_scores  # noqa: E402

TINY = TranslatorOptions(width=16, layers=1, step=2)
EVERY_SENTENCE = [list(own) for length in range(6) for own in product((1, 2), repeat=length)]  # of five steps


def tiny(seed, tokens=3):
    return Translator(TINY, 3, tokens).untrained(seed).build().eval()


def recording(seed, frames=10):
    return np.random.default_rng(seed).standard_normal((frames, 3), np.float32)


def uncached_greedy(module, inputs):
    memory, tokens = module.encode([inputs]), [0]
    while len(tokens) <= memory.lengths and (token := int(module(torch.tensor([tokens]), memory)[0, -1].argmax())):
        tokens.append(token)
    return tokens[1:]


@pytest.mark.parametrize("seed", range(4))
def test_cached_and_uncached_decoding_agree(seed):
    module, recordings = tiny(seed, 12), [recording(seed + n, frames) for n, frames in enumerate((9, 20, 14))]
    memory, cache, tokens = module.encode(recordings), [], torch.arange(42).view(6, 7) % 12
    stepped = torch.cat([module(tokens[:, [place]], memory, cache) for place in range(7)], 1)
    torch.testing.assert_close(stepped, module(tokens, memory), atol=1e-5, rtol=1e-5)
    expected = [uncached_greedy(module, own) for own in recordings]
    assert any(expected) and [own[0] for own in greedy_and_sampled(module, memory, 2)] == expected
    assert [best_sentences(module, module.encode([own]), 1)[0] for own in recordings] == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_ranks_every_sentence(seed):
    module = tiny(seed)
    scores = token_scores(module, memory := module.encode([recording(seed)]), EVERY_SENTENCE).sum(1).detach()
    assert float(scores.exp().sum()) == pytest.approx(1, abs=1e-5)
    assert best_sentences(module, memory, 70) == [EVERY_SENTENCE[n] for n in scores.argsort(descending=True)]


def test_the_self_critical_gradient_is_unbiased_and_steadier_than_reinforce(monkeypatch):
    module, inputs, truth = tiny(1), [recording(1)], [1, 2, 1, 1, 2]
    optimiser = torch.optim.Adam(module.parameters(), 0.003)
    for _ in range(14):  # as in use, the model knows something already
        optimiser.zero_grad()
        (-token_scores(module, module.encode(inputs), [truth]).sum()).backward()
        optimiser.step()

    def gradient(loss):
        found = torch.autograd.grad(loss, list(module.parameters()), allow_unused=True)
        return torch.cat([own.flatten() for own in found if own is not None])

    def estimate(samples):
        return gradient(fitting.self_critical_loss(module, module.encode(inputs), [truth], samples))

    rewards = torch.tensor([fitting.reward(sentence, truth) for sentence in EVERY_SENTENCE])
    chances = token_scores(module, module.encode(inputs), EVERY_SENTENCE).sum(1).exp()
    exact, greedy = gradient(-chances @ rewards), greedy_and_sampled(module, module.encode(inputs), 0)[0][0]
    torch.manual_seed(0)
    assert (estimate(5_000) - exact).norm() < 0.1 * exact.norm()

    variances = []
    for baseline in (greedy, []):  # the empty sentence's reward is nothing, which is plain REINFORCE
        drawn = iter(EVERY_SENTENCE)
        monkeypatch.setattr(fitting, "greedy_and_sampled", lambda *_: [[baseline, next(drawn)]])  # noqa: B023
        each = torch.stack([estimate(1) for _ in EVERY_SENTENCE])
        torch.testing.assert_close(chances.detach() @ each, exact, atol=1e-4, rtol=1e-3)
        variances.append(chances.detach() @ (each - exact).square().sum(1))
    assert variances[0] < 0.7 * variances[1]
