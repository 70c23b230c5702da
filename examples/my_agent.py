"""An agent of your own: bandit-gym train --agents examples/my_agent.py:Optimist ucb"""

import numpy as np

import bandit_gym


@bandit_gym.compiled
class Optimist:
    def __init__(self, c=1.0):
        self.c = c

    def reset(self, problem, rng):
        self.rng = rng
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def act(self, observation):
        hopes = (self.totals + self.c * np.sqrt(self.pulls + 1)) / (self.pulls + 1e-9)
        best = np.flatnonzero(hopes == hopes.max())
        return best[self.rng.integers(0, len(best))]

    def update(self, observation, action, reward, next_observation):
        self.pulls[action] += 1
        self.totals[action] += reward
