from agents.greedy import Greedy
from agents.parts.choice import any_of
from bandit_gym.arguments import number
from bandit_gym.protocol import compiled


@compiled
class EpsilonGreedy(Greedy):
    """Pull a uniformly random arm with chance epsilon, and otherwise as greedy does.

    It never stops exploring, so its regret is at least epsilon * T times the mean gap (Sutton and
    Barto 2018, section 2.2).
    """

    def __init__(self, epsilon: float = 0.1) -> None:
        super().__init__()
        self.epsilon = number("epsilon", epsilon, least=0, most=1)

    def act(self, observation: object) -> int:
        if self.rng.random() < self.epsilon:
            return any_of(self.n_arms, self.rng)
        return self.indices.choose(self.rng)
