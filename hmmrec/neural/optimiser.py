"""Muon for the inner matrices and AdamW for the rest. It needs about half the epochs of AdamW alone."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn

_MOMENTUM, _ADAM_SHARE, _LONGEST_GRADIENT = 0.9, 0.3, 2.0
_QUINTIC = (3.4445, -4.775, 2.0315)  # Jordan et al. (2024): drives all singular values toward one
_ROUNDS = 4


class Optimiser:
    """torch's own Muon always works in bfloat16, which many CPUs only imitate, and takes no convolutions."""

    def __init__(
        self, module: nn.Module, outer: Sequence[torch.Tensor], weight_decay: float, precision: torch.dtype
    ) -> None:
        """`outer` are the matrices whose rows stand for states or tokens."""
        self._all, self._decay = [weights for weights in module.parameters() if weights.requires_grad], weight_decay
        self._precision = precision
        inner = {id(w) for w in self._all if w.ndim > 1 and min(w.shape[:2]) > 1} - set(map(id, outer))
        self._momenta = {weights: torch.zeros_like(weights) for weights in self._all if id(weights) in inner}
        rest = [weights for weights in self._all if id(weights) not in inner]
        self._adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)

    def descend(self, loss: torch.Tensor, rate: float) -> None:
        loss.backward()
        nn.utils.clip_grad_norm_(self._all, _LONGEST_GRADIENT)
        self._adam.param_groups[0]["lr"] = _ADAM_SHARE * rate if self._momenta else rate
        self._adam.step()
        with torch.no_grad():
            for weights, momentum in self._momenta.items():
                if weights.grad is not None:
                    ahead = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
                    size = rate * max(1, ahead.shape[0] / ahead.shape[1]) ** 0.5
                    change = orthogonalised(ahead.to(self._precision)).reshape(weights.shape)
                    weights.mul_(1 - rate * self._decay).sub_(change, alpha=size)
        for weights in self._all:
            weights.grad = None

    def state(self) -> dict[str, torch.Tensor]:
        adam = self._adam.state_dict()["state"]
        tensors = {f"{name}:{number}": tensor for number, own in adam.items() for name, tensor in own.items()}
        return tensors | {f"momentum:{number}": tensor for number, tensor in enumerate(self._momenta.values())}

    def restore(self, state: Mapping[str, torch.Tensor]) -> None:
        adam, momenta = self._adam.state_dict(), list(self._momenta.values())
        for key, tensor in state.items():
            name, number = key.split(":")
            if name == "momentum":
                momenta[int(number)].copy_(tensor)
            else:
                # The fused step walks a weight and its averages in one order of memory.
                weights = self._adam.param_groups[0]["params"][int(number)]
                like = torch.empty_like(weights).copy_(tensor) if name != "step" else tensor
                adam["state"].setdefault(int(number), {})[name] = like
        self._adam.load_state_dict(adam)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """With the same singular vectors, and singular values near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
