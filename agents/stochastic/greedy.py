from agents.stochastic.index import IndexAgent
from bandit_gym.protocol import compiled
from bandit_gym.registry import register


@register("greedy", default=14, style="grey")
@compiled
class Greedy(IndexAgent):
    """Pull each arm once, then always the best mean so far.

    One unlucky reward can hide the best arm for good, so its regret is linear in T (Sutton and
    Barto 2018, section 2.3).
    """

    def __init__(self) -> None:
        super().__init__()

    def bonus(self, pulls: float) -> float:
        return 0.0
