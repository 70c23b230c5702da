"""Bandit algorithms, one a file. Importing the package registers them all."""

import importlib
import pkgutil
import sys

from agents.adversarial.cover import cover_point, hedge_cover
from agents.adversarial.erm import online_erm
from agents.adversarial.exp3 import Exp3
from agents.adversarial.ftl import FTL
from agents.adversarial.hedge import Hedge
from agents.adversarial.lazy_ftl import LazyFTL
from agents.bayesian.bayes_optimal import BayesOptimal
from agents.bayesian.gittins import Gittins
from agents.bayesian.thompson import Thompson
from agents.linear.lin_elimination import LinElimination
from agents.linear.lin_thompson import LinThompson
from agents.linear.linucb import LinUCB
from agents.meta import Meta, UnfamiliarTaskWarning
from agents.rl import A2C, DQN, PPO
from agents.stochastic.action_elimination import ActionElimination
from agents.stochastic.ada_ucb import AdaUCB
from agents.stochastic.anytime_ucb import AnytimeUCB
from agents.stochastic.base import BaSE
from agents.stochastic.doubling import Doubling
from agents.stochastic.epsilon_greedy import EpsilonGreedy
from agents.stochastic.etc import ETC
from agents.stochastic.greedy import Greedy
from agents.stochastic.horizon_ucb import HorizonUCB
from agents.stochastic.kl_ucb import KLUCB
from agents.stochastic.moss import MOSS
from agents.stochastic.phased_elimination import PhasedElimination
from agents.stochastic.ucb import UCB
from agents.stochastic.ucb1 import UCB1
from agents.stochastic.uniform import Random

__all__ = [
    "A2C",
    "DQN",
    "ETC",
    "FTL",
    "KLUCB",
    "MOSS",
    "PPO",
    "UCB",
    "UCB1",
    "ActionElimination",
    "AdaUCB",
    "AnytimeUCB",
    "BaSE",
    "BayesOptimal",
    "Doubling",
    "EpsilonGreedy",
    "Exp3",
    "Gittins",
    "Greedy",
    "Hedge",
    "HorizonUCB",
    "LazyFTL",
    "LinElimination",
    "LinThompson",
    "LinUCB",
    "Meta",
    "PhasedElimination",
    "Random",
    "Thompson",
    "UnfamiliarTaskWarning",
    "cover_point",
    "hedge_cover",
    "online_erm",
]

for _family in ("stochastic", "bayesian", "adversarial", "linear"):
    for _file in pkgutil.iter_modules([f"{__path__[0]}/{_family}"]):
        _module = importlib.import_module(f"agents.{_family}.{_file.name}")
        # Programs and pickles may name a file without its family, as in `agents.ucb`.
        globals()[_file.name] = sys.modules.setdefault(f"agents.{_file.name}", _module)
