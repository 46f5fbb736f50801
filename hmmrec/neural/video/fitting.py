"""Training the 3D-ResNet to name each clip's gloss."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from hmmrec.neural.fitting import Fitter
from hmmrec.neural.options import FittingOptions
from hmmrec.neural.video.network import ClipNetwork

_NETWORK, _SMOOTHING = "network.", 0.1


class ClipFitter(Fitter):
    def __init__(
        self, network: ClipNetwork, classes: int, options: FittingOptions, resumed: Mapping[str, np.ndarray]
    ) -> None:
        head = nn.utils.skip_init(nn.Linear, 8 * network.options.width, classes)
        for weights in head.parameters():
            nn.init.zeros_(weights)  # a random one would first undo what the network knows
        module = nn.ModuleDict({"network": network.build().to(memory_format=torch.channels_last_3d), "head": head})
        if resumed:
            module.load_state_dict({name: torch.from_numpy(array) for name, array in resumed.items()})
        super().__init__(module, options)

    def step(self, clips: np.ndarray, labels: np.ndarray, rate: float) -> float:
        with self._autocast():
            scores = self.module["head"](self.module["network"](torch.from_numpy(clips).to(self.device))).float()
        wanted = torch.from_numpy(labels).to(self.device, torch.int64)
        return self._descend(nn.functional.cross_entropy(scores, wanted, label_smoothing=_SMOOTHING), rate)


def without_head(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(_NETWORK): array for name, array in weights.items() if name.startswith(_NETWORK)}
