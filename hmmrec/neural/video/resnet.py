"""The 18-layer 3D-ResNet. Its weights have the names that torchvision's `r3d_18` gives them."""

import torch
from torch import nn


class ResNet3d(nn.Module):
    """`pool` halves the picture after the stem, as a 2D ResNet does and `r3d_18` does not."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, width: int, pool: bool) -> None:
        super().__init__()
        self.pool = pool
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]))  # ImageNet's
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]))
        self.stem = _layer(3, width, (3, 7, 7), (1, 2, 2))
        for number, size in enumerate((width, 2 * width, 4 * width, 8 * width), 1):
            first = Block(size // 2, size, 2) if number > 1 else Block(size, size, 1)
            self.add_module(f"layer{number}", nn.Sequential(first, Block(size, size, 1)))

    @property
    def blocks(self) -> list[Block]:
        return [part for part in self.modules() if isinstance(part, Block)]

    def standardised(self, clips: torch.Tensor) -> torch.Tensor:
        return (clips / 255 - self.mean) / self.deviation

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        """From clips x frames x rows x columns x RGB, in the range of bytes, to clips x (8 * width)."""
        cells = self.stem(self.standardised(clips).permute(0, 4, 1, 2, 3)).relu()
        if self.pool:
            cells = nn.functional.max_pool3d(cells, (1, 3, 3), (1, 2, 2), (0, 1, 1))
        for block in self.blocks:
            cells = block(cells)
        return cells.mean((2, 3, 4))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.conv1 = _layer(inputs, outputs, (3, 3, 3), (stride, stride, stride))
        self.conv2 = _layer(outputs, outputs, (3, 3, 3), (1, 1, 1))
        self.downsample = _layer(inputs, outputs, (1, 1, 1), (stride, stride, stride)) if stride > 1 else None

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        return (self.conv2(self.conv1(cells).relu()) + (self.downsample(cells) if self.downsample else cells)).relu()


class _Convolution(nn.Conv3d):
    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        if cells.device.type != "cpu" or min(cells.shape[2:]) > 2:
            return super().forward(cells)
        with torch.autocast("cpu", enabled=False):  # oneDNN's bfloat16 gradients are wrong for inputs this small
            return super().forward(cells.float())


def _layer(inputs: int, outputs: int, size: tuple[int, int, int], stride: tuple[int, int, int]) -> nn.Sequential:
    padding = size[0] // 2, size[1] // 2, size[2] // 2
    return nn.Sequential(_Convolution(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm3d(outputs))
