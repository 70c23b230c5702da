from bandit_gym.agents import needs
from bandit_gym.agents.adversarial.ftl import FTL
from bandit_gym.protocol import compiled
from bandit_gym.registry import register


@register("lazy-ftl", needs.full_information("greedy"), style="red dashdot")
@compiled
class LazyFTL(FTL):
    """Follow the leader, but look for a new one only after rounds 2, 4, 8, …

    That takes at most log2(T) oracle calls. The leader is always chosen on at least half of the
    examples, so on i.i.d. ones the regret is still O(sqrt(d * T)) (Columbia's COMS 4995,
    homework 4, 2020).
    """

    @staticmethod
    def is_due(rounds: int) -> bool:
        return rounds >= 2 and rounds & (rounds - 1) == 0
