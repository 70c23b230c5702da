import numpy as np

import bandit_gym


class Coins:
    problem = bandit_gym.Problem(n_arms=3, horizon=30)

    def reset(self, rng):
        self.rng, self.means = rng, np.array([0.2, 0.5, 0.8])

    def pull(self, arm):
        return self.means[arm] + self.rng.normal()


class Shuffled(Coins):
    def pull(self, arm):
        reward = super().pull(arm)
        self.rng.shuffle(self.means)
        return reward
