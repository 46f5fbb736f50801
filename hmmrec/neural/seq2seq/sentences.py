"""Sentences from the decoder: greedy, sampled, or the best few. One has at most a gloss for each encoder step."""

from collections.abc import Sequence

import torch
from torch import nn

from hmmrec.neural.attention import KeysAndValues
from hmmrec.neural.seq2seq.transformer import END, Memory, Seq2seq

Sentence = list[int]


@torch.no_grad()
def greedy_and_sampled(module: Seq2seq, memory: Memory, samples: int) -> list[list[Sentence]]:
    """For each recording, the greedy sentence and then that many samples."""
    each, cache = 1 + samples, list[KeysAndValues]()
    limits = memory.lengths.repeat_interleave(each)
    tokens, going, columns = torch.full_like(limits, END), torch.ones_like(limits, dtype=torch.bool), []
    while going.any():
        scores = module(tokens[:, None], memory, cache).view(len(memory.lengths), each, -1)
        scores[:, 1:] -= torch.empty_like(scores[:, 1:]).exponential_().log()  # Gumbel's noise makes the best a sample
        tokens = scores.argmax(2).flatten().where(going, END)
        columns.append(tokens)
        going = (tokens != END) & (limits > len(columns))
    rows = [[token for token in row if token != END] for row in torch.stack(columns, 1).tolist()]
    return [rows[start : start + each] for start in range(0, len(rows), each)]


@torch.no_grad()
def best_sentences(module: Seq2seq, memory: Memory, count: int) -> list[Sentence]:
    """Of one recording, by beam search, the best first. A count of 1 is greedy."""
    cache, finished, going = list[KeysAndValues](), list[tuple[float, Sentence]](), [Sentence()]
    tokens, totals = torch.full_like(memory.lengths, END), torch.zeros_like(memory.lengths, dtype=torch.float32)
    for _ in range(int(memory.lengths)):
        scores = totals[:, None] + module(tokens[:, None], memory, cache)[:, 0]
        totals, places = scores.flatten().topk(min(count - len(finished), scores.numel()))
        rows, tokens = places // scores.shape[1], places % scores.shape[1]
        ways = list(zip(totals.tolist(), rows.tolist(), tokens.tolist()))
        finished += [(total, going[row]) for total, row, token in ways if token == END]
        going = [[*going[row], token] for _, row, token in ways if token != END]
        rows, totals, tokens = (column[tokens != END] for column in (rows, totals, tokens))
        if not going:
            break
        cache[:] = [tuple(part[rows] for part in layer) for layer in cache]
    return [sentence for _, sentence in sorted([*finished, *zip(totals.tolist(), going)], reverse=True)]


def forced(module: Seq2seq, memory: Memory, sentences: Sequence[Sentence]) -> tuple[torch.Tensor, ...]:
    """The decoder's log probabilities along these sentences, the token due at each place, and which places count."""
    device = memory.lengths.device
    rows = nn.utils.rnn.pad_sequence([torch.tensor([END, *own, END]) for own in sentences], True, END).to(device)
    places = torch.arange(rows.shape[1] - 1, device=device)
    counted = places <= torch.tensor([len(own) for own in sentences], device=device)[:, None]
    return module(rows[:, :-1], memory), rows[:, 1:], counted


def token_scores(module: Seq2seq, memory: Memory, sentences: Sequence[Sentence]) -> torch.Tensor:
    """Of each gloss and of the end, which is certain at the limit; then zeros."""
    scores, due, counted = forced(module, memory, sentences)
    limits = memory.lengths.repeat_interleave(len(sentences) // len(memory.lengths))
    free = (torch.arange(due.shape[1], device=due.device) < limits[:, None]) | (due != END)
    return scores.gather(2, due[..., None])[..., 0] * (counted & free)
