"""On one thread, with random inputs: a self-critical step and the 3D-ResNet, each against plain torch."""

import time

import numpy as np
import torch
from torch import nn

from hmmrec.neural.options import FittingOptions
from hmmrec.neural.seq2seq.fitting import TranslatorFitter, reward
from hmmrec.neural.seq2seq.options import Seq2seqOptions, TranslatorOptions
from hmmrec.neural.seq2seq.translator import Translator
from hmmrec.neural.video.network import ClipNetwork
from hmmrec.neural.video.options import ClipOptions

RANDOM = np.random.default_rng(0)
BATCH, INPUTS = 32, 128


def seconds(*functions, times=2):
    """The least of each, taking turns, after a first call."""
    spent = np.zeros((1 + times, len(functions)))
    for turn, number in np.ndindex(spent.shape):
        start = time.process_time()
        functions[number]()
        spent[turn, number] = time.process_time() - start
    return spent[1:].min(0)


def plain_step(ours, recordings, truths, length, whole):
    """The same front and sizes around nn.Transformer. It samples with no gradient, as we do.

    Each token takes a call of the `whole` module, or else only of its decoder.
    """
    shape, heads = ours.options, ours.layers[0].heads
    sizes = (shape.width, heads, shape.layers, shape.decoder_layers, 2 * shape.width)
    module = nn.Transformer(*sizes, 0.0, batch_first=True, norm_first=True)
    optimiser = torch.optim.AdamW(nn.ModuleList([module, ours.entry, ours.embedding, ours.output]).parameters(), 0)

    def scores(tokens, memory):
        mask = module.generate_square_subsequent_mask(tokens.shape[1])
        memory = module.encoder(memory) if whole else memory
        return ours.output(module.decoder(ours.embedding(tokens), memory, mask, tgt_is_causal=True)).log_softmax(2)

    @torch.no_grad()
    def sentences(memory, choose):
        tokens = torch.zeros(len(memory), 1, dtype=torch.int64)
        for _ in range(length):
            tokens = torch.cat([tokens, choose(scores(tokens, memory)[:, -1])], 1)
        return tokens

    def step():
        memory = ours.entry(torch.from_numpy(np.stack(recordings)))
        memory = memory if whole else module.encoder(memory)
        greedy = sentences(memory, lambda last: last.argmax(1, keepdim=True))
        sampled = sentences(memory, lambda last: last.exp().multinomial(1))
        rows = zip(sampled[:, 1:].tolist(), greedy[:, 1:].tolist(), truths)
        advantages = torch.tensor([reward(one, truth) - reward(other, truth) for one, other, truth in rows])
        optimiser.zero_grad()
        (-advantages @ scores(sampled[:, :-1], memory).gather(2, sampled[:, 1:, None]).sum((1, 2))).backward()
        optimiser.step()

    return step


def self_critical(name, tokens, glosses, shape):
    """Both sides write sentences of that many glosses."""
    recordings = list(RANDOM.standard_normal((BATCH, 20 * glosses, INPUTS), np.float32))
    truths = RANDOM.integers(1, tokens, (BATCH, glosses)).tolist()
    translator = Translator(shape, INPUTS, tokens).untrained()
    fitter = TranslatorFitter(translator, Seq2seqOptions(), FittingOptions(device="cpu"))

    def end_on_time(_, arguments, scores):
        if len(arguments) == 3:  # with a cache
            scores[..., 0] = 1e9 if arguments[2][0][0].shape[2] > glosses else -1e9

    fitter.module.register_forward_hook(end_on_time)
    plain = [plain_step(translator.build(), recordings, truths, glosses + 1, whole) for whole in (True, False)]
    ours, whole, once = seconds(lambda: fitter.self_critical(recordings, truths, 0), *plain, times=1)
    print(f"a self-critical step, {name}: {ours:.3f} s; {whole / ours:.1f}x, or {once / ours:.1f}x if it encodes once")


@torch.inference_mode()
def clips(size, pool, count):
    network = ClipNetwork(ClipOptions(size=size), pool).untrained()
    plain, video = network.build().eval(), RANDOM.integers(0, 256, (count, 8, size, size, 3), np.uint8)
    found = {}
    ours, theirs = seconds(
        lambda: found.update(ours=network.of_clips(iter(video))),
        lambda: found.update(theirs=torch.cat([plain(torch.from_numpy(clip[None])) for clip in video]).numpy()),
    )
    difference = np.abs(found["ours"] - found["theirs"]).max() / np.abs(found["theirs"]).max()
    rates = f"{count / ours:.1f} clips a second against {count / theirs:.1f}, {theirs / ours:.1f}x"
    print(f"{size} pixels, {'pooled' if pool else 'as r3d_18'}: {rates}; largest relative difference {difference:.0e}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    self_critical("copycat's sizes", 19, 4, TranslatorOptions())
    self_critical("PHOENIX's sizes", 1232, 12, TranslatorOptions(width=256))
    for arguments in ((64, True, 16), (112, True, 10), (112, False, 5), (224, True, 2), (224, False, 1)):
        clips(*arguments)
