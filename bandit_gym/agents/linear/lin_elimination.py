import math

import numpy as np

from bandit_gym.agents import needs
from bandit_gym.agents.checks import check_reward, known_horizon, noise_scale, optional
from bandit_gym.agents.models.features import as_arms
from bandit_gym.agents.models.pulls import PullCounts
from bandit_gym.engine.slots import copy_into
from bandit_gym.protocol import Floats, Problem, between_rounds, compiled
from bandit_gym.registry import Need, register
from bandit_gym.theory import g_optimal_design

# By then the tolerance is below rounding error, so the arms that are left tie.
LAST_PHASE = 50

FIXED_FEATURES = Need(
    "arms with fixed features",
    lambda agent, problem: problem.context == "fixed-arms",
    lambda problem: f"here use {'elimination' if problem.context == 'none' else 'linucb'}",
)
HORIZON = needs.horizon("doubling(lin-elimination) or linucb")


@register(
    "lin-elimination",
    needs.sub_gaussian("squarecb"),
    FIXED_FEATURES,
    HORIZON,
    style="wine dashdot",
)
@compiled
class LinElimination(PullCounts):
    """Phased elimination that explores by a G-optimal design, for arms with fixed features.

    In phase j, with eps = 2^(-j), take the design w on the active arms, of rank d. Pull each of
    its arms ceil(2 * d * sigma² * w * log(n * j * (j + 1) * T) / eps²) times, and at least once.
    Fit least squares to that phase alone, and drop the arms more than 2 * eps below the best.

    Regret is of order sqrt(d * T * log(n * T)) (Lattimore and Szepesvári 2020, theorem 22.1). The
    theorem has no explicit constant, so no bound is reported.
    """

    def __init__(self, sigma: float | None = None) -> None:
        self.given_sigma = optional("sigma", sigma, least=0)

    def reset(self, problem: Problem, rng: np.random.Generator) -> None:
        self.horizon = known_horizon(problem)
        self.begin(problem, rng)

    def begin(self, problem: Problem, rng: np.random.Generator) -> None:
        self.sigma = noise_scale(self.given_sigma, problem)
        self.features = np.zeros((problem.n_arms, problem.n_features))
        self.active = rng.permutation(problem.n_arms)
        self.start_counting(problem.n_arms)
        self.samples, self.totals = np.zeros(problem.n_arms), np.zeros(problem.n_arms)
        self.quotas = np.zeros(problem.n_arms)
        self.phase = self.turn = self.extra_turn = 0

    def act(self, observation: Floats) -> int:
        if self.phase == 0:
            copy_into(self.features, as_arms(observation, *self.features.shape))
            self.next_phase()
            if self.phase == 0:
                return 0  # compiled code makes that call only now, and then acts again
        self.count_overdue()
        if self.is_late and self.pass_the_turn():
            return self.pull(self.extra_arm())
        return self.pull(int(self.active[self.turn]))

    def update(
        self, observation: Floats, action: int, reward: float, next_observation: object
    ) -> None:
        check_reward(reward)
        if not self.is_late or 0 <= self.pulls[action] < self.quotas[action]:
            self.samples[action] += 1
            self.totals[action] += reward
        self.count_reward(action)
        if self.phase > 0 and self.pass_the_turn() and self.has_all_rewards():
            self.next_phase()

    def pass_the_turn(self) -> bool:
        """Move on to an arm that is still owed pulls. True if there is none."""
        while self.started(self.active[self.turn]) >= self.quotas[self.active[self.turn]]:
            if self.turn + 1 == len(self.active):
                return True
            self.turn += 1
        return False

    def has_all_rewards(self) -> bool:
        owed = 0
        for arm in self.active:
            owed += self.samples[arm] < self.quotas[arm]
        return owed == 0

    def extra_arm(self) -> int:
        """While it waits for a phase's rewards, it sweeps the active arms with unused pulls."""
        self.extra_turn = (self.extra_turn + 1) % len(self.active)
        return int(self.active[self.extra_turn])

    @between_rounds
    def next_phase(self) -> None:
        if self.phase > 0:
            self.eliminate(tolerance=2 * 2.0**-self.phase)
        self.phase, self.turn = self.phase + 1, 0
        self.restart_counts()
        self.samples[:] = self.totals[:] = 0
        self.quotas[self.active] = self.plan(self.phase)
        self.pass_the_turn()

    def eliminate(self, tolerance: float) -> None:
        pulled = np.flatnonzero(self.samples)
        trust = np.sqrt(self.samples[pulled])
        # Columns of one size, so that the solver does not take a small feature for none.
        sizes = np.abs(self.features[pulled]).max(axis=0)
        features = self.features / np.where(sizes > 0, sizes, 1)
        theta = np.linalg.lstsq(features[pulled] * trust[:, None], self.totals[pulled] / trust)[0]
        means = features[self.active] @ theta
        self.active = self.active[means >= means.max() - tolerance]

    def plan(self, j: int) -> Floats:
        """Each active arm's pulls in phase j."""
        arms = self.features[self.active]
        if j > LAST_PHASE or (arms == arms[0]).all():
            return np.full(len(arms), math.inf)
        design = g_optimal_design(arms)
        level = math.log(len(self.features) * j * (j + 1)) + math.log(self.horizon)
        pulls = np.ceil(2 * design.rank * self.sigma**2 * design.weights * level * 4.0**j)
        quotas: Floats = np.maximum(pulls, design.weights > 0)
        return quotas
