"""Tasks that set every arm's reward in each round. Regret is to the best arm in hindsight."""

from abc import abstractmethod
from typing import Any

import numpy as np

from bandit_gym.arguments import flag
from bandit_gym.protocol import Floats, compiled
from bandit_gym.tasks.actions.arm import Arm
from bandit_gym.tasks.actions.mixture import Mixture
from bandit_gym.tasks.base import Outcome, Task, bounded
from bandit_gym.tasks.ties import add_rewards, first_to_reach


@compiled
class AllRewards:
    """Full feedback: the observation is last round's rewards, and zeros at first."""

    def __init__(self, n_arms: int) -> None:
        self.observation = np.zeros(n_arms)

    def reveal(self, rewards: Floats) -> None:
        self.observation = rewards


@compiled
class NoRewards:
    """Bandit feedback: the observation is always 0."""

    def __init__(self) -> None:
        self.observation = 0

    def reveal(self, rewards: Floats) -> None:
        pass


class RewardSequence(Task):
    """A subclass gives the rewards of each round."""

    regret_kind = "regret to the best arm in hindsight"
    action_kind: Arm | Mixture

    def __init__(
        self,
        names: tuple[str, ...] | int,
        horizon: int,
        mixture: bool,
        limits: tuple[float, float] = (0.0, 1.0),
        feedback: str = "full",
    ) -> None:
        action = "mixture" if flag("mixture", mixture) else "arm"
        super().__init__(names, horizon, feedback=feedback, action=action, **bounded(*limits))
        self.low, self.high = limits

    @abstractmethod
    def rewards_of_round(self, action: Any) -> Floats:
        """This round's rewards, as a new array. An adaptive adversary looks at the action."""

    def reset(self, world: int) -> None:
        super().reset(world)
        self.pulls, self.best_total = np.zeros(self.n_arms), 0.0
        self.totals, self.errors = np.zeros(self.n_arms), np.zeros(self.n_arms)
        self.observer = AllRewards(self.n_arms) if self.problem.feedback == "full" else NoRewards()

    def observe(self) -> Any:
        return self.observer.observation

    def pull(self, action: Any) -> Outcome:
        rewards = self.rewards_of_round(action)
        # Rounding can carry a mixture just outside the range.
        reward = min(max(self.action_kind.reward_of(action, rewards), self.low), self.high)
        self.action_kind.count(action, self.pulls)
        totals, errors = self.totals, self.errors
        leader = add_rewards(totals, errors, rewards)
        regret = float(totals[leader]) - self.best_total - reward
        self.best_total = float(totals[leader])
        self.played += 1
        self.observer.reveal(rewards)
        level, arm = self.best_total - errors[leader], self.action_kind.heaviest(action)
        is_best = bool(totals[arm] + errors[arm] >= level)
        return reward, regret, first_to_reach(totals, errors, level), is_best
