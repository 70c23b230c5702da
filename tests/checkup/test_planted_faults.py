"""Each fault is planted in an agent that is otherwise sound, and must be the only one found."""

import random
import threading

import numpy as np
import pytest

import bandit_gym
from bandit_gym.checkup import check
from bandit_gym.engine.outside_state import GlobalGenerators


class Sound:
    def reset(self, problem, rng):
        self.rng = rng
        self.pulls = np.zeros(problem.n_arms)
        self.totals = np.zeros(problem.n_arms)

    def hopes(self):
        return (self.totals + np.sqrt(self.pulls + 1)) / (self.pulls + 1e-9)

    def act(self, observation):
        hopes = self.hopes()
        best = np.flatnonzero(hopes == hopes.max())
        return best[self.rng.integers(0, len(best))]

    def update(self, observation, action, reward, next_observation):
        self.pulls[action] += 1
        self.totals[action] += reward


class Narrow(Sound):
    """It plays only the Gaussian task, which keeps the tests short."""

    def reset(self, problem, rng):
        if problem.context != "none" or problem.reward_range:
            raise bandit_gym.CannotPlay("it needs Gaussian arms")
        Sound.reset(self, problem, rng)


class Misspelt:
    reset, act, updaet = Sound.reset, Sound.act, Sound.update


class FromAnotherLibrary:
    reset, select_arm, update = Sound.reset, Sound.act, Sound.update


class LearnForUpdate:
    reset, act, learn = Sound.reset, Sound.act, Sound.update


class TooFewArguments(Sound):
    def update(self, action, reward):
        pass


class Swapped(Sound):
    def reset(self, rng, problem):
        pass


class CountsFromOne(Sound):
    def act(self, observation):
        return super().act(observation) + 1


class ForgetsToReturn(Sound):
    def act(self, observation):
        super().act(observation)


class UsesNumpysGenerator(Narrow):
    def reset(self, problem, rng):
        super().reset(problem, rng)
        np.random.seed(0)  # noqa: NPY002


class UsesPythonsGenerator(Narrow):
    def hopes(self):
        return super().hopes() + 1e-6 * random.random()


class Unseeded(Narrow):
    def reset(self, problem, rng):
        super().reset(problem, np.random.default_rng())


class SeededOnce(Narrow):
    def __init__(self):
        self.own = np.random.default_rng(1)

    def hopes(self):
        return super().hopes() + 1e-6 * self.own.random(len(self.pulls))


class UnseededInPassing(Narrow):
    def hopes(self):
        return super().hopes() + 0.5 * np.random.default_rng().random(len(self.pulls))


class KeepsItsTotals(Narrow):
    def __init__(self):
        self.seen = np.zeros(3)

    def hopes(self):
        return super().hopes() + 0.3 * (self.seen % 2)

    def update(self, observation, action, reward, next_observation):
        super().update(observation, action, reward, next_observation)
        self.seen[action] += abs(reward)


class SharesItsClock(Narrow):
    ticks = []  # noqa: RUF012

    def act(self, observation):
        self.ticks.append(0)
        return 2 if len(self.ticks) % 7 == 0 else super().act(observation)


class ScalesInPlace(Sound):
    def act(self, observation):
        observation *= 2
        return super().act(observation)


class ClearsTheRewards(Sound):
    def update(self, observation, action, reward, next_observation):
        super().update(observation, action, reward, next_observation)
        next_observation *= 0


class Minimises(Narrow):
    def update(self, observation, action, reward, next_observation):
        super().update(observation, action, -reward, next_observation)


class NeverTriesTheLastArm(Narrow):
    def hopes(self):
        return super().hopes()[:-1]


class KeepsToOneArm(Narrow):
    def reset(self, problem, rng):
        super().reset(problem, rng)
        self.arm = rng.integers(problem.n_arms)

    def act(self, observation):
        return self.arm


class Crashes(Sound):
    def hopes(self):
        return super().hopes() + 1 / int(9 - self.pulls.sum())


class RefusesAll(Sound):
    def reset(self, problem, rng):
        raise bandit_gym.CannotPlay("it needs a thousand arms")


class HoldsALock(Sound):
    def __init__(self):
        self.lock = threading.Lock()


class Owner:
    def learn(self, env, problem, rng):
        agent = Sound()
        agent.reset(problem, rng)
        observation, _ = env.reset()
        while True:
            action = agent.act(observation)
            observation, reward, *_ = env.step(action)
            agent.update(None, action, reward, None)


class OwnerWhoQuits:
    def learn(self, env, problem, rng):
        env.step(0)


class OwnerOutOfRange:
    def learn(self, env, problem, rng):
        env.step(problem.n_arms)


class OwnerWithoutRng:
    def learn(self, env, problem):
        pass


class OwnerUnseeded(Owner):
    def learn(self, env, problem, rng):
        for _ in range(50):
            env.step(np.random.default_rng().integers(problem.n_arms))
        super().learn(env, problem, rng)


PLANTED = [
    (Misspelt, "methods", "Rename updaet to: def update(self, observation, action, reward, next_"),
    (FromAnotherLibrary, "methods", "Rename select_arm to: def act(self, observation)"),
    (LearnForUpdate, "methods", "Rename learn to: def update("),
    (TooFewArguments, "methods", "update has the wrong arguments"),
    (Swapped, "methods", "wrong order. Write: def reset(self, problem, rng)"),
    (CountsFromOne, "actions", "from 0 to 2; got np.int64(3)"),
    (ForgetsToReturn, "actions", "got None"),
    (UsesNumpysGenerator, "randomness", "global generator"),
    (UsesPythonsGenerator, "randomness", "global generator"),
    (Unseeded, "randomness", "the generator self.rng"),
    (SeededOnce, "randomness", "the generator self.own"),
    (UnseededInPassing, "randomness", "default_rng()"),
    (KeepsItsTotals, "state", "Set self.seen in reset"),
    (SharesItsClock, "state", "All runs share SharesItsClock.ticks"),
    (ScalesInPlace, "observations", "act wrote to an observation"),
    (ClearsTheRewards, "observations", "update wrote to an observation"),
    (Minimises, "learning", "arm 0 is by far the best"),
    (NeverTriesTheLastArm, "learning", "arm 2 is by far the best, and gets 0%"),
    (KeepsToOneArm, "learning", "learns none"),
    (Crashes, "play", "1 / int(9 - self.pulls.sum())"),
    (RefusesAll, "play", "it needs a thousand arms"),
    (HoldsALock, "play", "copying it raises"),
    (OwnerWhoQuits, "play", "returned after 1 of 300 pulls"),
    (OwnerOutOfRange, "actions", "got 3"),
    (OwnerWithoutRng, "methods", "def learn(self, env, problem, rng)"),
    (OwnerUnseeded, "randomness", "two new copies"),
]


@pytest.mark.parametrize(("cls", "topic", "words"), PLANTED, ids=[c.__name__ for c, *_ in PLANTED])
def test_a_planted_fault_is_found_and_explained(cls, topic, words, capsys):
    before = GlobalGenerators()
    checkup = check(cls(), compile=False)
    assert not checkup
    assert [fault.topic for fault in checkup.faults] == [topic]
    assert words in checkup.faults[0].message
    assert repr(checkup).startswith(f"{cls.__name__} fails on {topic}.")
    assert str(checkup.faults[0]) in capsys.readouterr().err
    assert not before.were_used()


@pytest.mark.parametrize("cls", [Sound, Owner])
def test_a_sound_agent_passes_in_silence_and_is_left_alone(cls, capsys):
    agent = cls()
    checkup = check(agent, compile=False)
    assert checkup
    assert repr(checkup) == f"{cls.__name__} passes."
    assert capsys.readouterr() == ("", "")
    assert vars(agent) == {}


def test_argmax_is_only_a_warning():
    class Argmax(Narrow):
        def act(self, observation):
            return self.hopes().argmax()

    checkup = check(Argmax(), compile=False)
    assert checkup
    assert [warning.topic for warning in checkup.warnings] == ["ties"]


def test_a_slow_learner_is_given_time():
    assert check("etc(m=500)", compile=False)


def test_an_agent_for_two_arms_and_a_prior_gets_such_a_task():
    class Picky(Sound):
        def reset(self, problem, rng):
            if problem.n_arms != 2 or not isinstance(problem.prior, bandit_gym.BetaPrior):
                raise bandit_gym.CannotPlay("it needs two arms and a Beta prior")
            super().reset(problem, rng)

    assert "It played Bernoulli arms." in str(check(Picky(), compile=False))


def compiling(agent):
    return check(agent).findings[-1]


def test_the_mark_is_tried_and_taken_off():
    finding = compiling(Narrow())
    assert finding.status == "note"
    assert "@compiled would work" in finding.message
    assert "times as fast" in finding.message
    assert not bandit_gym.protocol.is_compiled(Narrow())


def test_code_that_will_not_compile_has_its_line_named():
    class Fancy(Narrow):
        def hopes(self):
            return Sound.hopes(self) + 0 * random.Random.VERSION

    line = f"test_planted_faults.py, line {Fancy.hopes.__code__.co_firstlineno + 1}"
    unmarked, marked = compiling(Fancy()), compiling(bandit_gym.compiled(Fancy)())
    assert (unmarked.status, marked.status) == ("note", "warning")
    assert line in unmarked.message
    assert bandit_gym.protocol.is_compiled(Fancy())


def test_a_compiled_run_that_differs_late_is_a_fault():
    @bandit_gym.marks.compiled_as(lambda rounds: rounds < 8192)
    def holds(rounds):
        return True

    @bandit_gym.compiled
    class Differs(Narrow):
        def act(self, observation):
            return Sound.act(self, observation) if holds(self.pulls.sum()) else 1

    checkup = check(Differs())
    (fault,) = checkup.faults
    assert fault.topic == "compiling"
    assert "differ in round 8," in fault.message
