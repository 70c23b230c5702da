import copy
import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import noise_scale, optional
from bandit_gym.agents.choice import nearly_best_of
from bandit_gym.agents.models.features import finite
from bandit_gym.agents.models.ridge import model_for, model_needs
from bandit_gym.arguments import number, one_of
from bandit_gym.engine.slots import copy_into
from bandit_gym.errors import InputError
from bandit_gym.protocol import Floats, Problem, between_rounds, compiled
from bandit_gym.registry import Need, register

HORIZON = Need(
    "the horizon, if alpha is 'theory'",
    lambda agent, problem: problem.horizon is not None or not agent.follows_theory,
    lambda problem: "without one use doubling(linucb(alpha='theory')) or linucb",
)


@register(
    "linucb", needs.sub_gaussian("squarecb"), *model_needs("ucb"), HORIZON, default=7, style="red"
)
@compiled
class LinUCB:
    """UCB on a linear model of the features.

    index = x·theta + alpha * ‖x‖ under V⁻¹, with V = ridge * I + Σ x xᵀ (Li et al. 2010)

    By default alpha is sigma for bounded rewards, and 2 * sigma for unbounded ones. Only
    alpha='theory' has a guarantee, of order d * sqrt(T) * log(T), and it explores far too long for
    real data (Abbasi-Yadkori, Pál and Szepesvári 2011):

    alpha = sigma * sqrt(2 * log(T) + log(det V / ridge^d)) + sqrt(ridge) * norm_bound

    On rows of features, each arm has its own model, with an intercept, of the reward minus the
    average reward so far. A pending pull narrows the widths at once, and moves theta when its
    reward comes (Desautels, Krause and Burdick 2014).
    """

    def __init__(
        self, alpha: float | str | None = None, ridge: float = 1.0, sigma: float | None = None
    ) -> None:
        self.follows_theory = isinstance(alpha, str) and bool(one_of("alpha", alpha, ["theory"]))
        self.given_alpha = None if isinstance(alpha, str) else optional("alpha", alpha, least=0)
        self.ridge = number("ridge", ridge, above=0)
        self.given_sigma = optional("sigma", sigma, least=0)
        if self.given_alpha is not None and sigma is not None:
            raise InputError("sigma serves only to work out alpha; give one of the two")

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.rng = rng
        self.model = model_for(problem, self.ridge)
        self.planned = type(self.model)(1, 1, 1.0)
        """Once a pull is pending, a copy of the model whose V counts pending pulls too."""
        self.latest = np.zeros(problem.n_features + (problem.context == "row"))
        self.latest_arm, self.pending, self.is_late = 0, 0, False
        self.sigma = noise_scale(self.given_sigma, problem)
        usual = self.sigma if problem.reward_range else 2 * self.sigma
        self.fixed_alpha = usual if self.given_alpha is None else self.given_alpha
        self.level = math.log(problem.horizon or 1)
        self.bias = math.sqrt(self.ridge) * problem.norm_bound

    def alpha(self) -> float:
        if self.follows_theory:
            return self.sigma * math.sqrt(2 * self.level + self.model.information) + self.bias
        return self.fixed_alpha

    def indices(self, observation: Floats) -> Floats:
        return self.indices_at(self.model.features(observation))

    def indices_at(self, x: Floats) -> Floats:
        widths = self.planned.widths(x) if self.is_late else self.model.widths(x)
        return finite(self.model.means(x) + self.alpha() * widths, x)

    def act(self, observation: Floats) -> int:
        if self.pending and not self.is_late:
            self.start_planning()
            if not self.is_late:
                return 0  # compiled code makes that call only now, and then acts again
        x = self.model.features(observation)
        arm = self.latest_arm = nearly_best_of(self.indices_at(x), self.rng)
        copy_into(self.latest, self.model.vector(x, arm))
        self.pending += 1
        if self.is_late:
            self.planned.narrow(self.latest, arm)
        return arm

    @between_rounds
    def start_planning(self) -> None:
        self.planned, self.is_late = copy.deepcopy(self.model), True
        self.planned.narrow(self.latest, self.latest_arm)

    def update(
        self, observation: Floats, action: int, reward: float, next_observation: object
    ) -> None:
        x = self.model.features(observation)
        self.model.observe(x, action, reward)
        if self.pending > 0:
            self.pending -= 1
        elif self.is_late:
            self.planned.observe(x, action, reward)  # a reward from a log
