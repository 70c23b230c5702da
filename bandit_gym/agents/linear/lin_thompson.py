import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import noise_scale, optional
from bandit_gym.agents.choice import nearly_best_of
from bandit_gym.agents.models.features import finite
from bandit_gym.agents.models.ridge import model_for, model_needs
from bandit_gym.arguments import number
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, Problem, compiled
from bandit_gym.registry import register


@register(
    "lin-thompson",
    needs.sub_gaussian("squarecb"),
    *model_needs("thompson"),
    default=8,
    style="green dashdot",
)
@compiled
class LinThompson:
    """Thompson sampling on a linear model of the features.

    Draw theta from N(the ridge estimate, scale² * V⁻¹), and pull the largest x·theta.

    By default the scale is sigma for unbounded rewards, and sigma / 4 for bounded ones, whose
    sigma overstates the noise. Agrawal and Goyal (2013) bound the regret at a far larger scale, so
    no bound is reported.

    On rows of features, each arm has its own model, with an intercept, of the reward minus the
    average reward so far.
    """

    def __init__(
        self, scale: float | None = None, ridge: float = 1.0, sigma: float | None = None
    ) -> None:
        self.given_scale = optional("scale", scale, least=0)
        self.ridge = number("ridge", ridge, above=0)
        self.given_sigma = optional("sigma", sigma, least=0)
        if scale is not None and sigma is not None:
            raise InputError("sigma serves only to work out scale; give one of the two")

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.rng = rng
        self.model = model_for(problem, self.ridge)
        usual = noise_scale(self.given_sigma, problem) / (4 if problem.reward_range else 1)
        self.scale = usual if self.given_scale is None else self.given_scale

    def act(self, observation: Floats) -> int:
        x = self.model.features(observation)
        return nearly_best_of(finite(self.model.draws(x, self.scale, self.rng), x), self.rng)

    def update(
        self, observation: Floats, action: int, reward: float, next_observation: object
    ) -> None:
        self.model.observe(self.model.features(observation), action, reward)
