"""Update rules: from statistics to mixtures."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from hmmrec.emissions.bernoulli import BernoulliMixtures
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.mixtures import Mixtures

_STARVED = 0.5  # frames
_LEAST_PRIOR = 1e-5
_DAMPING, _DAMPING_FRAMES = 2.0, 50.0  # D is so many times the denominator's count, plus so many frames


class UpdateRule(ABC):
    """Maximum likelihood within floors, so that an EM step cannot lower the likelihood."""

    family: type[Mixtures]

    @abstractmethod
    def parameters(self, sums: np.ndarray) -> dict[str, np.ndarray]:
        """The best parameters for each row of statistics."""

    @abstractmethod
    def log_likelihood(self, sums: np.ndarray) -> np.ndarray:
        """For each row of statistics, the likelihood of its frames under those parameters."""

    @abstractmethod
    def nudged[AnyMixtures: Mixtures](self, model: AnyMixtures, steps: np.ndarray) -> AnyMixtures:
        """With the means moved by these steps, in standard deviations."""

    def initial(self, sums: np.ndarray) -> Mixtures:
        """One component a state. A state with no frames gets the distribution of all frames."""
        pooled = sums.sum(0)
        first, priors = np.arange(len(sums) + 1, dtype=np.int32), np.ones(len(sums), np.float32)
        return self.family(first, priors, **self.parameters(sums + pooled / pooled[0]))

    def estimate[AnyMixtures: Mixtures](self, model: AnyMixtures, sums: np.ndarray) -> AnyMixtures:
        """One EM step. A starved component or state keeps its values."""
        counts, state = sums[:, 0], model.state_of
        totals = np.add.reduceat(counts, model.first[:-1])[state]
        priors = np.where(
            totals > _STARVED, np.maximum(counts / np.maximum(totals, _STARVED), _LEAST_PRIOR), model.priors
        )
        fed = (counts > _STARVED)[:, None]
        found = self._updated_parameters(model, sums)
        changes = {name: np.where(fed, values, getattr(model, name)) for name, values in found.items()}
        return replace(model, priors=_normalised(priors, model.first), **changes)

    def _updated_parameters(self, model: Mixtures, sums: np.ndarray) -> dict[str, np.ndarray]:
        return self.parameters(sums)

    def adapt[AnyMixtures: Mixtures](self, prior: AnyMixtures, sums: np.ndarray, weights: np.ndarray) -> AnyMixtures:
        """One MAP step: each component of `prior` counts as `weights` frames beside the new ones."""
        found = self.parameters(sums + weights[:, None] * prior.expected_sums())
        shares = sums[:, 0] + weights * prior.priors * np.diff(prior.first)[prior.state_of]
        return replace(prior, priors=_normalised(shares, prior.first), **found)

    def discriminate[AnyMixtures: Mixtures](
        self, model: AnyMixtures, numerator: np.ndarray, denominator: np.ndarray, prior: AnyMixtures, weight: float
    ) -> AnyMixtures:
        """One extended Baum-Welch step. In I-smoothing, each component of `prior` counts as `weight` frames."""
        damping = _DAMPING * denominator[:, 0] + _DAMPING_FRAMES
        sums = numerator - denominator + damping[:, None] * model.expected_sums()
        shares = (sums[:, 0] * model.priors + weight * prior.priors) / (damping + weight)
        priors = _normalised(np.maximum(shares, _LEAST_PRIOR), model.first)
        return replace(model, priors=priors, **self.parameters(sums + weight * prior.expected_sums()))

    def split[AnyMixtures: Mixtures](
        self, model: AnyMixtures, sizes: np.ndarray, random: np.random.Generator
    ) -> AnyMixtures:
        """Split each state's heaviest components in two, toward `sizes`; a state at most doubles."""
        state, have = model.state_of, np.diff(model.first)
        rank = np.empty(len(state), int)
        rank[np.lexsort((-model.priors, state))] = np.arange(len(state)) - model.first[state]
        copies = 1 + (rank < (sizes - have)[state])
        source = np.repeat(np.arange(len(state)), copies)
        sign = (copies[source] - 1) * np.where(np.diff(source, prepend=-1) > 0, 1, -1)
        steps = 0.2 * random.standard_normal(model.means.shape, np.float32)[source] * sign[:, None].astype(np.float32)
        shared = replace(model, priors=(model.priors / copies).astype(np.float32))
        grown = shared.select(source, np.add.reduceat(copies, model.first[:-1]))
        return self.nudged(grown, steps)


def following(model: GaussianMixtures, before: Mixtures, after: Mixtures) -> GaussianMixtures:
    """With each component changed as its counterpart was from `before` to `after`."""
    assert isinstance(before, GaussianMixtures) and isinstance(after, GaussianMixtures)
    return GaussianMixtures(
        model.first,
        _normalised(model.priors * after.priors / before.priors, model.first),
        model.means + after.means - before.means,
        model.variances * after.variances / before.variances,
    )


def _normalised(priors: np.ndarray, first: np.ndarray) -> np.ndarray:
    return (priors / np.repeat(np.add.reduceat(priors, first[:-1]), np.diff(first))).astype(np.float32)


def _moments(sums: np.ndarray) -> np.ndarray:
    return sums[..., 1:] / np.maximum(sums[..., :1], 1e-10)


@dataclass(frozen=True)
class GaussianRule(UpdateRule):
    """No variance falls below `floor`: blank paper has none, and would outscore everything else.

    A component's variances are drawn toward those of its whole state, which count as `shared_frames` frames.
    """

    family = GaussianMixtures

    floor: np.ndarray | float
    shared_frames: float = 0.0

    def parameters(self, sums: np.ndarray) -> dict[str, np.ndarray]:
        means, squares = np.split(_moments(sums), 2, axis=-1)
        return {
            "means": means.astype(np.float32),
            "variances": np.maximum(squares - means**2, self.floor).astype(np.float32),
        }

    def _updated_parameters(self, model: Mixtures, sums: np.ndarray) -> dict[str, np.ndarray]:
        assert isinstance(model, GaussianMixtures)
        counts, (means, squares) = (
            sums[:, :1].astype(np.float32),
            np.split(_moments(sums).astype(np.float32), 2, axis=-1),
        )
        scatter = counts * np.maximum(squares - means**2, 0)

        def drawn(scatters: np.ndarray, frames: np.ndarray, target: np.ndarray) -> np.ndarray:
            return (scatters + self.shared_frames * target) / (frames + self.shared_frames + 1e-10)

        def misfit(variances: np.ndarray, centres: np.ndarray) -> float:
            return (counts * np.log(variances) + (scatter + counts * (centres - means) ** 2) / variances).sum(
                dtype=float
            )

        state_scatter, state_counts = (np.add.reduceat(part, model.first[:-1]) for part in (scatter, counts))
        by_state = drawn(state_scatter, state_counts, scatter.sum(0) / counts.sum())
        variances = np.maximum(drawn(scatter, counts, by_state[model.state_of]), self.floor).astype(np.float32)
        # Smoothing may cost more than the new means gain. The old variances then stay, so the likelihood cannot fall.
        better = misfit(variances, means) <= misfit(model.variances, model.means)
        return {"means": means, "variances": variances if better else model.variances}

    def log_likelihood(self, sums: np.ndarray) -> np.ndarray:
        means, squares = np.split(_moments(sums), 2, axis=-1)
        spread = squares - means**2
        variances = np.maximum(spread, self.floor)
        return -0.5 * sums[..., 0] * (np.log(2 * np.pi * variances) + spread / variances).sum(-1)

    def nudged[AnyMixtures: Mixtures](self, model: AnyMixtures, steps: np.ndarray) -> AnyMixtures:
        assert isinstance(model, GaussianMixtures)
        return replace(model, means=model.means + steps * np.sqrt(model.variances))


@dataclass(frozen=True)
class BernoulliRule(UpdateRule):
    """Prototypes stay `smoothing` away from 0 and 1, so that one stray pixel cannot rule a state out."""

    family = BernoulliMixtures

    smoothing: float

    def parameters(self, sums: np.ndarray) -> dict[str, np.ndarray]:
        return {"means": self._smoothed(_moments(sums)).astype(np.float32)}

    def log_likelihood(self, sums: np.ndarray) -> np.ndarray:
        ink = _moments(sums)
        prototypes = self._smoothed(ink)
        return sums[..., 0] * (ink * np.log(prototypes) + (1 - ink) * np.log1p(-prototypes)).sum(-1)

    def nudged[AnyMixtures: Mixtures](self, model: AnyMixtures, steps: np.ndarray) -> AnyMixtures:
        return replace(model, means=self._smoothed(model.means + steps * model.means * (1 - model.means)))

    def _smoothed(self, prototypes: np.ndarray) -> np.ndarray:
        return np.clip(prototypes, self.smoothing, 1 - self.smoothing)
