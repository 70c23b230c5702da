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
from agents.best_arm.betting_race import BettingRace
from agents.best_arm.halving import Halving
from agents.best_arm.kl_lucb import KLLUCB
from agents.best_arm.lil_ucb import LilUCB
from agents.best_arm.rage import RAGE
from agents.best_arm.round_robin import RoundRobin
from agents.best_arm.successive_rejects import SuccessiveRejects
from agents.best_arm.top_two import TopTwo
from agents.best_arm.track_and_stop import TrackAndStop
from agents.best_arm.ttts import TTTS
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
    "KLLUCB",
    "KLUCB",
    "MOSS",
    "PPO",
    "RAGE",
    "TTTS",
    "UCB",
    "UCB1",
    "ActionElimination",
    "AdaUCB",
    "AnytimeUCB",
    "BaSE",
    "BayesOptimal",
    "BettingRace",
    "Doubling",
    "EpsilonGreedy",
    "Exp3",
    "Gittins",
    "Greedy",
    "Halving",
    "Hedge",
    "HorizonUCB",
    "LazyFTL",
    "LilUCB",
    "LinElimination",
    "LinThompson",
    "LinUCB",
    "Meta",
    "PhasedElimination",
    "Random",
    "RoundRobin",
    "SuccessiveRejects",
    "Thompson",
    "TopTwo",
    "TrackAndStop",
    "UnfamiliarTaskWarning",
    "cover_point",
    "hedge_cover",
    "online_erm",
]

for _family in ("stochastic", "bayesian", "adversarial", "linear", "best_arm"):
    for _file in pkgutil.iter_modules([f"{__path__[0]}/{_family}"]):
        _module = importlib.import_module(f"agents.{_family}.{_file.name}")
        # Programs and pickles may name a file without its family, as in `agents.ucb`.
        globals()[_file.name] = sys.modules.setdefault(f"agents.{_file.name}", _module)
