"""Every claim of every study holds on a correct build, and fails on a planted fault.

Faults in agents and tasks go where they can into `reset`, which is never compiled, so that the
correct build's compiled loop serves them too.
"""

import math
from dataclasses import replace

import numpy as np
import pytest

from bandit_gym import agents, theory
from bandit_gym.agents.models.posteriors import BetaPosterior, GridPosterior, NormalPosterior
from bandit_gym.agents.rl.learner import OnlineLearner
from bandit_gym.agents.stochastic import phased_elimination
from bandit_gym.engine.feedback import Late
from bandit_gym.inference import skewed_means
from bandit_gym.inference.glr import GLRTest
from bandit_gym.off_policy.estimating import Mean
from bandit_gym.off_policy.replay import Replay
from bandit_gym.off_policy.reward_models import CrossFit
from bandit_gym.off_policy.targets import Target
from bandit_gym.protocol import BetaPrior
from bandit_gym.race.execute.executors import Executor
from bandit_gym.studies import STUDIES
from bandit_gym.studies.study import Study
from bandit_gym.tasks.experts import Thresholds
from bandit_gym.tasks.multi_armed import MultiArmed
from bandit_gym.tasks.priors import BernoulliPrior


def after(owner, method, **fields):
    """Once the method has run, set fields of its object, each to a function of that object."""
    correct = getattr(owner, method)

    def broken(self, *arguments, **keywords):
        correct(self, *arguments, **keywords)
        for name, value_for in fields.items():
            setattr(self, name, value_for(self))

    return owner, method, broken


def altered(owner, function, change):
    """Pass the function's result through `change`."""
    correct = getattr(owner, function)
    return owner, function, lambda *arguments: change(correct(*arguments))


def scaled(owner, function, factor):
    return altered(owner, function, lambda result: factor * result)


def scaled_field(owner, field, factor):
    return after(owner, "reset", **{field: lambda self: factor * getattr(self, field)})


def scaled_gaps(factor):
    return after(MultiArmed, "reset", gaps=lambda task: factor * (task.means.max() - task.means))


def never_restart(self, problem, rng, correct=agents.Doubling.reset):
    correct(self, problem, rng)
    self.begin(problem.horizon)


def always_geometric(self, agent, schedule="geometric", correct=agents.Doubling.__init__):
    correct(self, agent)


def equal_weights(design):
    return replace(design, weights=np.full(len(design.weights), 1 / len(design.weights)))


def head_start(ftl):
    return 1e9 * np.eye(len(ftl.totals))[0]


def target_as_point(rows, target, epsilon, correct=agents.hedge_cover):
    return replace(correct(rows, target, epsilon), point=target)


def too_fine_cover(rows, target, epsilon, correct=agents.hedge_cover):
    return correct(rows, target, 0.9 * epsilon)


def count_twice(self, observation, action, reward, next_observation):
    self.posterior.observe(action, reward)
    self.posterior.observe(action, reward)


def with_delay(factor, correct=Late.reset):
    def reset(self, task, seed):
        stated = task.problem
        task.problem = replace(stated, delay=factor * stated.delay)
        correct(self, task, seed)
        task.problem = stated

    return reset


def overweight(posterior):
    return np.full(len(posterior.alphas), 1e6)


def dqn_explores(chance):
    start = {"exploration_initial_eps": chance, "exploration_final_eps": chance}
    return altered(agents.DQN, "bandit_preset", lambda preset: preset | start)


def first_arm_of_many(self, observations, correct=OnlineLearner.act_batch):
    return correct(self, observations) * (self._population.problem.n_arms == 2)


# Each is what holds the broken thing, its name there, and what replaces it.
FAULTS = {
    "a short window": after(agents.SWKLUCB, "reset", window=lambda agent: agent.window * 3 // 4),
    "late restarts": after(agents.GLRKLUCB, "reset", horizon=lambda agent: 1e300),
    "no discount": after(agents.DThompson, "reset", gamma=lambda agent: 1.0),
    "doubled gaps": scaled_gaps(2),
    "thresholds too low": after(GLRTest, "__init__", level=lambda test: -2.0),
    "bets too easy": scaled_field(agents.BettingRace, "target", 0.12),
    "heuristic too high": after(
        GLRTest, "__init__", level=lambda test: test.level + 4 * (not test.is_proven)
    ),
    "delays ten times as long": (Late, "reset", with_delay(10)),
    "no delays": (Late, "reset", with_delay(0)),
    "rates too close": after(MultiArmed, "reset", means=lambda task: task.fixed_means.clip(0.048)),
    "NaN gaps": scaled_gaps(math.nan),
    "skewed prior": after(BernoulliPrior, "__init__", prior=lambda task: BetaPrior(2.0, 1.0)),
    "noiseless labels": after(Thresholds, "__init__", noise=lambda task: 0.0),
    "ucb explores too much": scaled_field(agents.UCB, "sigma", 100),
    "ucb has no bonus": (agents.UCB, "bonus", lambda self, pulls: 0.0),
    "ucb's bonus is too large": scaled(agents.UCB, "bonus", 1.1),
    "ada-ucb has no bonus": scaled_field(agents.AdaUCB, "sigma", 0),
    "anytime-ucb explores too much": scaled_field(agents.AnytimeUCB, "sigma", 2),
    "moss only explores": scaled_field(agents.MOSS, "sigma", 1000),
    "etc commits early": altered(agents.ETC, "pulls_per_arm", lambda m: 1 + m // 4),
    "etc explores a tenth": (agents.ETC, "pulls_per_arm", lambda self, task: task.horizon // 10),
    "no restarts": (agents.Doubling, "reset", never_restart),
    "epochs grow too fast": scaled(agents.Doubling, "epoch_after", 3),
    "schedule ignored": (agents.Doubling, "__init__", always_geometric),
    "short phases": (phased_elimination, "phase_length", lambda j, n_arms, horizon: int(3.0**j)),
    "wide tolerance": scaled_field(agents.PhasedElimination, "sigma", 8),
    "beta too sure": after(BetaPosterior, "__init__", alphas=overweight, betas=overweight),
    "grid never learns": after(
        GridPosterior, "__init__", surprise_at=lambda self: np.zeros_like(self.surprise_at)
    ),
    "thompson counts twice": (agents.Thompson, "update", count_twice),
    "prior ignored": after(
        GridPosterior, "__init__", surprises=lambda self: np.zeros_like(self.surprises)
    ),
    "hedge never learns": scaled_field(agents.Hedge, "eta", 0),
    "hedge jumps": scaled_field(agents.Hedge, "eta", 1000),
    "ftl favours an arm": after(agents.FTL, "reset", totals=head_start),
    "ftl stops": (agents.FTL, "is_due", staticmethod(lambda rounds: rounds == 1)),
    "lazy-ftl stops": (agents.LazyFTL, "is_due", staticmethod(lambda rounds: rounds == 2)),
    "target as point": (agents, "hedge_cover", target_as_point),
    "too fine a cover": (agents, "hedge_cover", too_fine_cover),
    "NaN points": altered(agents, "hedge_cover", lambda at: replace(at, point=at.point * math.nan)),
    "uniform design": altered(theory, "g_optimal_design", equal_weights),
    "weights too large": scaled(Target, "weights", 2),
    "model too high": after(
        CrossFit,
        "__init__",
        means=lambda fit: [mean + 2 for mean in fit.means],
        of_logged=lambda fit: fit.of_logged + 2,
    ),
    "short ranges": altered(Mean, "range", lambda ends: ends._replace(low=sum(ends) / 2)),
    "large errors": scaled(skewed_means.Sample, "error", 1000),
    "no rejection": after(Replay, "__init__", rows=lambda replay: np.arange(len(replay.log))),
    "high etc_regret": scaled(theory, "etc_regret", 2),
    "low best_test_error": scaled(theory, "best_test_error", 0.1),
    "high error_floor": scaled(theory, "error_floor", 2),
    "low error_floor": scaled(theory, "error_floor", 0.5),
    "low samples_needed": scaled(theory, "samples_needed", 0.5),
    "low markov_bound": scaled(theory, "markov_bound", 0.25),
    "high markov_bound": scaled(theory, "markov_bound", 1.2),
    "low mgf bound": altered(theory, "hoeffding_mgf_bound", math.sqrt),
    "high mgf bound": altered(theory, "hoeffding_mgf_bound", lambda bound: bound**2),
    "small radius": scaled(theory, "peeling_radius", 0.25),
    "large radius": scaled(theory, "peeling_radius", 2),
    "no peeling": (theory, "peeling_bound", lambda rounds, beta, delta: delta**beta),
    "high crossing_chance": scaled(theory, "crossing_chance", 2),
    "high cover_log_size": scaled(theory, "cover_log_size", 2),
    "library ignored": after(OnlineLearner, "__init__", preset=lambda learner: "bandit"),
    "dqn never explores": dqn_explores(0.0),
    "dqn only explores": dqn_explores(1.0),
    "many arms ignored": (agents.A2C, "act_batch", first_arm_of_many),
    "normal too wide": after(NormalPosterior, "__init__", sigma=lambda self: 10 * self.sigma),
    "ucb's bonus is NaN": (agents.UCB, "index", lambda self, arm: math.nan),
}

FEW_ARMS = {
    "doubled gaps": ["Σ gap × pulls", "forgone reward"],
    "ucb explores too much": ["under its bound", "ae has more"],
    "ada-ucb has no bonus": ["more than ada-ucb"],
}
# By study and fault: words that name each claim that must then fail.
MUST_FAIL = {
    "two-arms": FEW_ARMS | {"NaN gaps": [words for each in FEW_ARMS.values() for words in each]},
    "three-arms": FEW_ARMS | {"ucb explores too much": ["its bound", "ae has more", "middle arm"]},
    "ucb-bound": {"ucb explores too much": ["gap 0.5", "gap 1.0", "regret is under"]},
    "etc-sweep": {
        "etc commits early": ["commits wrongly", "at the best m"],
        "high etc_regret": ["under the bound", "ucb, which"],
        "NaN gaps": ["commits wrongly", "at the best m", "ucb, which"],
    },
    "etc-rate": {"etc explores a tenth": ["etc's"], "moss only explores": ["moss's"]},
    "anytime": {
        "no restarts": ["depend on the horizon", "costs moss", "costs ucb"],
        "anytime-ucb explores too much": ["than anytime-ucb"],
    },
    "doubling": {
        "epochs grow too fast": ["geometric epochs"],
        "schedule ignored": ["squaring epochs", "geometric costs more"],
        "ucb explores too much": ["4 times ucb's bound"],
    },
    "elimination": {
        "short phases": [
            *("is dropped", "is kept", "ever lost", "outlives phase 3", "outlives phase 2"),
            "more regret than etc",
        ],
        "wide tolerance": ["regret is under", "regret is as computed", "than elimination"],
    },
    "bayes-regret": {
        "beta too sure": ["5 independent"],
        "grid never learns": ["one parameter", "the posterior"],
        "prior ignored": ["as often as it is best"],
    },
    "testing-limit": {
        "low best_test_error": ["errs with", "half the overlap", "at least Bhatt", "δ takes"],
        "high error_floor": ["4 ≥ exp", "4 is exp"],
        "low error_floor": ["4 is exp"],
        "low samples_needed": ["with that many"],
    },
    "concentration": {
        "low markov_bound": ["P(X ≥ a)"],
        "high markov_bound": ["either 0 or a"],
        "low mgf bound": ["E[exp(λX)]"],
        "high mgf bound": ["a fair coin"],
        "ucb has no bonus": ["some interval", "its bonus"],
        "ucb's bonus is too large": ["its bonus"],
        "ucb's bonus is NaN": ["some interval", "its bonus"],
    },
    "peeling": {
        "low mgf bound": ["supermartingale"],
        "small radius": ["a fixed count", "the peeling bound"],
        "no peeling": ["the peeling bound"],
        "large radius": ["breaks it"],
        "high crossing_chance": ["as computed"],
    },
    "kiefer-wolfowitz": {
        "uniform design": ["g = d", "its weight", "rises", "no higher", "lower g", "uses at most"]
    },
    "hedge-bound": {
        "hedge never learns": ["random losses", "adaptive losses"],
        "hedge jumps": ["alternating losses"],
        "ftl favours an arm": ["ftl's best run"],
    },
    "hedge-cover": {
        "hedge never learns": ["within ε"],
        "target as point": ["very same point", "points used"],
        "NaN points": ["very same point", "points used"],
        "too fine a cover": ["a code has", "possible codes"],
        "high cover_log_size": ["possible codes"],
    },
    "online-erm": {
        "noiseless labels": ["ftl's log-log", "lazy-ftl's log-log"],
        "ftl stops": ["0.1, ftl's", "oracle T times"],
        "lazy-ftl stops": ["0.1, lazy-ftl's", "oracle log₂ T times"],
    },
    "delay": {
        "delays ten times as long": ["at most d pulls", "exact formula's regret"],
        "no delays": ["more than batches"],
        "rates too close": ["days saved", "conversions saved", "right arm named"],
    },
    "best-arm": {
        "thresholds too low": [
            *("track-and-stop needs", "kl-lucb needs", "above the lower bound"),
            "top-two, proven is",
        ],
        "bets too easy": ["betting-race is"],
        "heuristic too high": ["the heuristic threshold"],
    },
    "changing-arms": {
        "a short window": ["the published one"],
        "late restarts": ["exploring less"],
        "no discount": ["forgetting saves"],
    },
    "off-policy": {
        "weights too large": ["show no bias", "the error of ips", "agents that learn"],
        "model too high": ["dm falls short", "dr is nearer"],
        "short ranges": ["on the longest logs", "however rare"],
        "large errors": ["on rare clicks"],
        "no rejection": ["a replay earns"],
    },
    "rl2": {"skewed prior": ["random earns"], "thompson counts twice": ["thompson earns"]},
    "learners": {
        "library ignored": ["library's ppo", "library's dqn", "library's defaults"],
        "dqn never explores": ["at most 2%"],
        "dqn only explores": ["in some runs", "than √T"],
        "many arms ignored": ["number of wrong arms"],
        "normal too wide": ["than thompson"],
    },
}


def small(name):
    if name == "learners":
        pytest.importorskip("stable_baselines3")
    return Study(name, seed=0, executor=Executor(), small=True)


@pytest.mark.long
@pytest.mark.parametrize("name", STUDIES)
def test_every_claim_holds_and_has_a_fault(name):
    study = small(name)
    claims = list(study.run())
    assert [str(claim) for claim in claims if not claim.holds] == []
    assert np.isfinite(study.chart.numbers["value"]).all()
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in study.chart.figure.axes)

    # Words name the first claim that has them.
    texts = [claim.text for claim in claims]
    listed = [words for each in MUST_FAIL[name].values() for words in each]
    assert {next(text for text in texts if words in text) for words in listed} == set(texts)
    assert len(set(texts)) == len(texts)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "fault"), [(name, fault) for name in MUST_FAIL for fault in MUST_FAIL[name]]
)
def test_a_fault_fails_its_claims(name, fault, monkeypatch):
    monkeypatch.setattr(*FAULTS[fault])
    awaited = MUST_FAIL[name][fault]
    for claim in small(name).run():
        if any(words in claim.text for words in awaited):
            assert not claim.holds, claim
            awaited = [words for words in awaited if words not in claim.text]
        if not awaited:
            return  # the rest of the study need not be played
    pytest.fail(f"no claim has the words {awaited}")


def test_no_fault_is_planted_in_a_study_itself():
    homes = {getattr(owner, "__module__", owner.__name__) for owner, _, _ in FAULTS.values()}
    assert not any(home.startswith("bandit_gym.studies") for home in homes)
