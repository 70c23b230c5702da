"""A task of your own: bandit-gym train --env examples/my_task.py:Switch"""

import numpy as np

import bandit_gym


@bandit_gym.compiled
class Switch:
    """Two coins that swap their chances of paying, once."""

    def __init__(self, at=500):
        self.at, self.changes = at, [at]
        self.problem = bandit_gym.Problem(n_arms=2, horizon=1000, reward_range=(0, 1), changes=1)

    def reset(self, rng):
        self.rng, self.round = rng, 0
        self.means = np.array([0.7, 0.3])

    def pull(self, arm):
        reward = float(self.rng.random() < self.means[arm])
        self.round += 1
        if self.round == self.at:
            self.means = 1 - self.means
        return reward


if __name__ == "__main__":
    print(bandit_gym.compare(Switch, ["ucb", "etc"], runs=100))
