import bandit_gym


class Switches:
    problem = bandit_gym.Problem(n_arms=2, horizon=6, sigma=0.5)
    means, measures = (0.0, 1.0), ("switches",)

    def reset(self, rng):
        self.last, self.switches = None, -1

    def pull(self, arm):
        self.last, self.switches = arm, self.switches + (arm != self.last)
        return self.means[arm]
