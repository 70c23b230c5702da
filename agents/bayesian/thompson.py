import numpy as np

from agents.checks import noise_scale, optional
from agents.models.posteriors import BetaPosterior, GridPosterior, NormalPosterior
from bandit_gym.protocol import BetaPrior, Floats, GridPrior, NormalPrior, Problem, compiled
from bandit_gym.registry import register
from bandit_gym.theory import thompson_bayes_bound

UNIFORM = BetaPrior()


@register("thompson", default=11, style="green")
@compiled
class Thompson:
    """Draw the arms' means from the posterior, and pull the best arm of the draw.

    The model follows the problem: a grid over one shared parameter if that is its prior, a Beta
    for each arm if rewards are bounded, and otherwise a normal for each arm. Given a `sigma`, it
    always takes the normal, with that noise.

    Averaged over tasks drawn from the prior, with rewards in [0, 1], regret is at most
    sqrt(n * T * log(n) / 2) (Thompson 1933; the bound is Russo and Van Roy's, 2016).
    """

    posterior: BetaPosterior | NormalPosterior | GridPosterior

    def __init__(self, sigma: float | None = None) -> None:
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        n_arms, prior = problem.n_arms, problem.prior
        is_unbounded = problem.reward_range is None and prior is None
        if self.given_sigma is not None or is_unbounded or isinstance(prior, NormalPrior):
            normal = prior if isinstance(prior, NormalPrior) else None
            sigma = noise_scale(self.given_sigma, problem)
            self.posterior = NormalPosterior(n_arms, normal, sigma, rng)
        elif isinstance(prior, GridPrior):
            self.posterior = GridPosterior(prior, rng)
        else:
            limits = problem.reward_range or (0, 1)
            self.posterior = BetaPosterior(n_arms, prior or UNIFORM, limits, rng)

    def act(self, observation: object) -> int:
        return self.posterior.best_of_a_draw()

    def update(
        self, observation: object, action: int, reward: float, next_observation: object
    ) -> None:
        self.posterior.observe(action, reward)

    def regret_bound(self, problem: Problem, gaps: Floats) -> float | None:
        uses_prior = self.given_sigma is None and isinstance(problem.prior, BetaPrior | GridPrior)
        if problem.horizon is None or not uses_prior:
            return None
        return thompson_bayes_bound(problem.n_arms, problem.horizon)
