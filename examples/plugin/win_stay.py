class WinStay:
    """Stay with an arm while it pays, and otherwise try a random one."""

    def reset(self, problem, rng):
        self.n_arms, self.rng = problem.n_arms, rng
        self.arm = rng.integers(self.n_arms)

    def act(self, observation):
        return self.arm

    def update(self, observation, action, reward, next_observation):
        self.arm = action if reward > 0 else self.rng.integers(self.n_arms)
