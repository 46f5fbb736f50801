"""The 3D-ResNet's features with about half the arithmetic.

Batch norms are folded in, and each 3D convolution becomes 2D ones over frames. Those leave out the padding in time
and the taps that an inflated network does not use. Cells are frames x clips x rows x columns x channels.
"""

from typing import Any

import torch
from torch import nn

from hmmrec.neural.video.resnet import ResNet3d

# Winograd's F(4, 3): four frames of a three-tap filter from six products, not twelve (Lavin and Gray 2016).
_TILE = 4
_POINTS = torch.tensor([0, 1, -1, 2, -0.5], dtype=torch.float64)


def _evaluation(terms: int) -> torch.Tensor:
    """Of a polynomial, at the points and at infinity."""
    return torch.cat([torch.vander(_POINTS, terms, increasing=True), torch.eye(terms, dtype=torch.float64)[-1:]])


_OF_TAPS, _OF_FRAMES, _TO_FRAMES = _evaluation(3), _evaluation(_TILE + 2).inverse().T, _evaluation(_TILE).T


class Folded(nn.Module):
    def __init__(self, plain: ResNet3d) -> None:
        super().__init__()
        self.pool, self.mean, self.deviation = plain.pool, 255 * plain.mean, 255 * plain.deviation
        self.stem = _Convolution(plain.stem)
        self.blocks = [
            [_Convolution(layer) for layer in (block.conv1, block.conv2, block.downsample) if layer]
            for block in plain.blocks
        ]

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        cells = self.stem(((clips.transpose(0, 1) - self.mean) / self.deviation).contiguous())
        if self.pool:
            cells = _on_pictures(nn.functional.max_pool2d, cells, 3, 2, 1)
        cells = cells.relu_()
        for first, second, *shortcut in self.blocks:
            cells = second(first(cells).relu_()).add_(shortcut[0](cells) if shortcut else cells).relu_()
        return cells.mean((0, 2, 3))


class _Convolution:
    def __init__(self, layer: nn.Sequential) -> None:
        convolution: Any = layer[0]
        norm: Any = layer[1]
        scale = (norm.weight / (norm.running_var + norm.eps).sqrt()).detach()
        weight = (convolution.weight.detach() * scale.view(-1, 1, 1, 1, 1)).permute(2, 0, 1, 3, 4)
        self._bias = norm.bias.detach() - norm.running_mean * scale
        self._stride, self._geometry = convolution.stride[0], (convolution.stride[1], convolution.padding[1])
        middle = len(weight) // 2
        self._taps = {k - middle: _last(tap) for k, tap in enumerate(weight) if k == middle or tap.any()}
        self._products: list[torch.Tensor] = []

    def __call__(self, cells: torch.Tensor) -> torch.Tensor:
        if len(self._taps) == 3 and cells.shape[-1] == 3:
            return self._stacked(cells)
        if len(self._taps) == 3 and self._stride == 1 and len(cells) % _TILE == 0:
            return self._winograd(cells)
        stride = self._stride
        out = self._flat(cells[::stride], self._taps[0], self._bias)
        for offset in self._taps.keys() - {0}:
            first = int(offset < 0)
            if len(frames := cells[first * stride + offset :: stride][: len(out) - first]):
                out[first : first + len(frames)] += self._flat(frames, self._taps[offset], None)
        return out

    def _stacked(self, cells: torch.Tensor) -> torch.Tensor:
        """The stem has few inputs and many outputs, so its three frames go in side by side."""
        edge = torch.zeros_like(cells[:1])
        frames = torch.cat([torch.cat([edge, cells[:-1]]), cells, torch.cat([cells[1:], edge])], -1)
        return self._flat(frames, _last(torch.cat(list(self._taps.values()), 1)), self._bias)

    def _winograd(self, cells: torch.Tensor) -> torch.Tensor:
        if not self._products:
            taps = torch.stack(list(self._taps.values()))
            self._products = [_last(product) for product in torch.tensordot(_OF_TAPS.float(), taps, 1)]
        tiles, rows = len(cells) // _TILE, cells.flatten(1)
        spread = torch.stack(
            [nn.functional.pad(_OF_FRAMES, (_TILE * n, _TILE * (tiles - 1 - n))) for n in range(tiles)], 1
        )
        mixed = (spread[..., 1:-1].float().flatten(0, 1) @ rows).view(-1, tiles, *cells.shape[1:])
        # The point 1 counts once in every frame, so it can carry the bias.
        products = [
            self._flat(frames, weight, self._bias if number == 1 else None)
            for number, (frames, weight) in enumerate(zip(mixed, self._products))
        ]
        out = _TO_FRAMES.float() @ torch.stack(products, 1).flatten(2)
        return out.view(len(cells), *products[0].shape[1:])

    def _flat(self, frames: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        return _on_pictures(nn.functional.conv2d, frames, weight, bias, *self._geometry)


def _on_pictures(function: Any, cells: torch.Tensor, *arguments: Any) -> torch.Tensor:
    pictures = function(cells.flatten(0, 1).permute(0, 3, 1, 2), *arguments)
    return pictures.permute(0, 2, 3, 1).contiguous().unflatten(0, cells.shape[:2])


def _last(weight: torch.Tensor) -> torch.Tensor:
    return weight.contiguous(memory_format=torch.channels_last)
