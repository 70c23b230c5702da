"""Multi-armed tasks that draw new means at each reset, from a prior that agents know."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri

from bandit_gym.arguments import array, number
from bandit_gym.errors import InputError
from bandit_gym.protocol import BetaPrior, Floats, GridPrior, NormalPrior, compiled
from bandit_gym.tasks.multi_armed import BernoulliArms, GaussianArms
from bandit_gym.tasks.streams import INSTANCE, Words, uniforms


@compiled
class BernoulliPrior(BernoulliArms):
    """Bernoulli arms, with means drawn from a Beta prior."""

    prior: BetaPrior

    def __init__(
        self,
        n_arms: int = 5,
        alpha: float = 1.0,
        beta: float = 1.0,
        horizon: int = 100,
        shuffle: bool = False,
    ) -> None:
        prior = BetaPrior(number("alpha", alpha, above=0), number("beta", beta, above=0))
        super().__init__(n_arms, horizon, shuffle, prior=prior)

    def draw_means(self, world: int | Words) -> Floats:
        draw = uniforms(world, INSTANCE, np.arange(self.n_arms))
        return betaincinv(self.prior.alpha, self.prior.beta, draw)


@compiled
class GaussianPrior(GaussianArms):
    """Gaussian arms, with means drawn from a normal prior."""

    prior: NormalPrior

    def __init__(
        self,
        n_arms: int = 10,
        prior_mean: float = 0.0,
        prior_std: float = 1.0,
        sigma: float = 1.0,
        horizon: int = 1000,
        shuffle: bool = False,
    ) -> None:
        mean, std = number("prior_mean", prior_mean), number("prior_std", prior_std, above=0)
        super().__init__(n_arms, sigma, horizon, shuffle, prior=NormalPrior(mean, std))

    def draw_means(self, world: int | Words) -> Floats:
        draw = uniforms(world, INSTANCE, np.arange(self.n_arms))
        return self.prior.mean + self.prior.std * ndtri(draw)


@compiled
class Parametric(BernoulliArms):
    """Bernoulli arms whose means all follow from one drawn parameter.

    `means` has a row for each value of the parameter, and `prior` a weight for each row. By
    default the rows are (θ, 1 - θ, 0.6) for 101 equally likely values of θ in [0, 1].
    """

    prior: GridPrior

    def __init__(
        self,
        means: ArrayLike | None = None,
        prior: ArrayLike | None = None,
        horizon: int = 1000,
        shuffle: bool = False,
    ) -> None:
        if means is None:
            means = [(step / 100, (100 - step) / 100, 0.6) for step in range(101)]
        rows = array("means", means, ndim=2, least=0, most=1)
        weights = array("prior", np.ones(len(rows)) if prior is None else prior, least=0)
        if len(weights) != len(rows) or weights.sum() == 0:
            raise InputError(
                f"prior needs a weight for each of the {len(rows)} rows of means, not all zero;"
                f" got {len(weights)} that sum to {weights.sum():g}"
            )
        grid = GridPrior(rows, array("prior", weights / weights.sum()))
        super().__init__(rows.shape[1], horizon, shuffle, prior=grid)

    def draw_means(self, world: int | Words) -> Floats:
        draw = uniforms(world, INSTANCE, np.arange(1))[..., 0]
        edges = self.prior.weights.cumsum()
        means: Floats = self.prior.means[np.searchsorted(edges, draw * edges[-1])]
        return means
