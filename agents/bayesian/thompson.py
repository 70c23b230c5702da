import numpy as np

from agents.checks import noise_scale, optional
from agents.models.posteriors import BetaPosterior, GridPosterior, NormalPosterior
from bandit_gym.protocol import BetaPrior, Floats, GridPrior, NormalPrior, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory import thompson_bayes_bound


@register("thompson", default=11, style="green")
@compiled
class Thompson:
    """Draw the arms' means from the posterior, and pull the best arm of the draw.

    The model follows the problem: a grid over one shared parameter if that is its prior, a Beta
    for each arm if rewards are bounded, and otherwise a normal for each arm, with noise `sigma`.

    Averaged over tasks drawn from the prior, with rewards in [0, 1], regret is at most
    sqrt(n * T * log(n) / 2) (Thompson 1933; the bound is Russo and Van Roy's, 2016).
    """

    posterior: BetaPosterior | NormalPosterior | GridPosterior

    def __init__(self, sigma: float | None = None) -> None:
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        n_arms, prior = problem.n_arms, problem.prior
        if isinstance(prior, GridPrior):
            self.posterior = GridPosterior(prior, rng)
        elif isinstance(prior, BetaPrior):
            self.posterior = BetaPosterior(n_arms, prior, problem.reward_range or (0, 1), rng)
        elif problem.reward_range and not isinstance(prior, NormalPrior):
            self.posterior = BetaPosterior(n_arms, BetaPrior(), problem.reward_range, rng)
        else:
            sigma = noise_scale(self.given_sigma, problem)
            self.posterior = NormalPosterior(n_arms, prior, sigma, rng)

    def act(self, observation: object) -> int:
        return self.posterior.best_of_a_draw()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.posterior.observe(action, reward)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        if problem.horizon is None or not isinstance(problem.prior, BetaPrior | GridPrior):
            return None
        return thompson_bayes_bound(problem.n_arms, problem.horizon)
