from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from scipy import stats
from support import needs_rl, race

import bandit_gym
from bandit_gym.inference.ranks import compare_pairs, holm, sign_test, t_test
from bandit_gym.race.results.standings import in_rank_order
from bandit_gym.report.terminal import ranking
from bandit_gym.report.text import distinct
from bandit_gym.report.winners import winners_in_words

TINY = {"horizon": 8, "runs": 2, "compile": False}
NOISE = np.random.default_rng(0).normal(size=(6, 50))
STEPS = np.resize([1.0, -1.0], 50)
DRAWS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(0, 1.5, n),
    "steps": lambda rng, n: rng.poisson(1, n) / 2,
    "locks on": lambda rng, n: 250 * rng.integers(2, size=n) + rng.random(n),
    "flag": lambda rng, n: 1.0 * (rng.random(n) < 0.2),
}


def printed(results, width=200):
    console = Console(width=width)
    with console.capture() as captured:
        console.print(ranking(results, width))
    return " ".join(captured.get().split())


def described(name, values):
    values = pd.Series(values, dtype=float)
    return {"runs": len(values), name: values.mean(), f"{name}_se": values.sem()}


def with_finals(finals, **settings):
    """A race in which each agent's runs have these values of what ranks."""
    agents = dict.fromkeys(finals, "random")
    results = race("Bandit-TwoArm-v0", agents, **TINY | settings)
    name = results.measure
    rows = pd.DataFrame([{"agent": k, **described(name, v)} for k, v in finals.items()])
    summary = results.summary.assign(**rows).sort_values(name, ignore_index=True)
    runs = pd.concat(
        pd.DataFrame({"agent": k, "run": range(len(v)), name: v}) for k, v in finals.items()
    )
    experiment = results.experiment | {"runs": summary["runs"].max()}
    return in_rank_order(replace(results, experiment=experiment, summary=summary, runs=runs))


@pytest.mark.long
@pytest.mark.parametrize("kind", DRAWS)
@pytest.mark.parametrize(
    "counts", [[4, 4], [6] * 5, [8] * 20, [50, 50], [50] * 12, [50] * 5 + [2, 8, 8]], ids=str
)
def test_equal_agents_are_told_apart_in_at_most_one_race_in_twenty(kind, counts):
    rng, races, claims = np.random.default_rng(1), 600, 0
    for _ in range(races):
        worlds = np.zeros(50) if kind == "flag" else 10 * rng.normal(size=50)
        values = [worlds[:n] + DRAWS[kind](rng, n) for n in counts]
        claims += compare_pairs(values, kind == "flag").beats.any()
    assert claims / races <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / races)


def test_the_tests_are_students_and_mcnemars():
    means = NOISE.mean(axis=1)
    found = t_test(NOISE, means[:, None] - means)
    assert found[1, 4] == pytest.approx(stats.ttest_1samp([*NOISE[1] - NOISE[4], 0], 0).pvalue)
    flags = np.array([[1] * 9 + [0] * 2 + [1, 0] * 5, [0] * 9 + [1] * 2 + [1, 0] * 5], float)
    assert sign_test(flags)[0, 1] == pytest.approx(stats.binomtest(2, 11).pvalue)
    assert list(holm(np.array([0.04, 0.012, 0.03, 0.016]))) == [False, True, False, True]


def test_eight_runs_tell_a_poor_learner_from_twenty_agents():
    rng = np.random.default_rng(2)
    values = [rng.normal(size=1000) for _ in range(20)] + [rng.normal(10, size=8)]
    assert compare_pairs(values).beats[:20, 20].all()


def test_two_lucky_runs_neither_lead_nor_blur_the_others():
    good = 12 + NOISE[0]
    results = with_finals({"good": good, "poor": 20 + NOISE[1], "lucky": good[:2] - 1.5})
    table, text = results.standings, printed(results)
    assert table[["agent", "paired_runs", "rank", "rank_low", "rank_high"]].values.tolist() == [
        ["good", 50, 1, 1, 2],
        ["lucky", 2, 2, 1, 3],
        ["poor", 50, 3, 2, 3],
    ]
    assert list(table["distinguishable"]) == [False, False, True]
    assert np.isnan(table["margin"][1])
    assert "± 0.00" not in text
    for words in ("good cannot be told apart from lucky.", "2 (1-3) lucky", "lower is better"):
        assert words in text


def test_an_agent_with_fewer_runs_is_judged_on_its_own_worlds():
    worlds = np.r_[np.full(8, 100.0), np.zeros(42)]
    hard = with_finals({"all": worlds + NOISE[0], "few": worlds[:8] - 20 + NOISE[1, :8]})
    assert list(hard.summary["agent"]) == ["few", "all"]
    assert "few is ahead of every other agent" in printed(hard)
    easy = {"a": NOISE[0] - worlds, "b": NOISE[1] - worlds + 5, "few": NOISE[2, :8] - 80}
    assert list(with_finals(easy).summary["agent"]) == ["a", "b", "few"]


def test_agents_with_the_same_runs_keep_the_order_of_their_means():
    finals = {"all": NOISE[0], "steady": NOISE[0, :8] - 1, "wild": NOISE[0, :8] - 9 + 9 * STEPS[:8]}
    assert list(with_finals(finals).summary["agent"]) == ["wild", "steady", "all"]


def test_equal_runs_have_no_error_even_with_rounding():
    results = with_finals({"a": [0.1 + 0.2, 0.3], "b": [0.3, 0.3], "c": [7.0, 7.0]})
    assert results.standings["margin"][1:].isna().all()
    assert not results.standings["distinguishable"].any()
    assert "the error is unknown" in printed(results)
    assert " ± 0" not in printed(results)


def test_the_best_of_many_needs_more_than_its_margin():
    finals = {"a": np.zeros(50), "b": 0.32 + STEPS}
    assert with_finals(finals).standings["distinguishable"][1]
    crowd = with_finals(finals | {f"c{n}": 0.4 + 9 * (NOISE[n] - NOISE[n].mean()) for n in (0, 1)})
    assert not crowd.standings["distinguishable"].any()
    assert "the luck of being first of 4" in printed(crowd)


def test_what_is_settled_comes_first_and_only_from_the_tests():
    finals = {"a": NOISE[0], "b": NOISE[0] + 5 + STEPS, "c": NOISE[0] + 5.1 - STEPS}
    results = with_finals(finals | {"d": NOISE[0] + 20 + STEPS})
    assert (
        "Settled: a is ahead of every other agent, beyond chance. It beats b by 5.00 ± 0.29."
        " The order is a, (b and c in some order), d."
        " Not settled: b cannot be told apart from c. The brackets"
    ) in printed(results)
    agents = [each | {"doubts": ["It is odd."]} for each in results.experiment["agents"]]
    doubted = printed(replace(results, experiment=results.experiment | {"agents": agents}))
    assert "ettled" not in doubted
    assert "beats" not in doubted


def test_an_order_is_not_claimed_across_an_open_pair():
    finals = {"a": NOISE[0], "b": NOISE[0] + 1, "c": NOISE[0] + 2, "d": NOISE[0] + 3 + 30 * STEPS}
    text = printed(with_finals(finals))
    assert "Settled: a beats b by 1.000, beyond chance. It also beats c. Not settled: a can" in text


@needs_rl
def test_learners_are_set_against_the_others_and_called_tuned_only_if_they_are():
    def words(**texts):
        results = with_finals({name: NOISE[0] + n * (9 + STEPS) for n, name in enumerate("abc")})
        agents = [a | {"text": texts.get(a["label"], "ucb")} for a in results.experiment["agents"]]
        return printed(replace(results, experiment=results.experiment | {"agents": agents}))

    assert "The learner b loses to a by 9.00 ± 0.29, and beats c by 9.00 ± 0.29." in words(b="ppo")
    assert "b is tuned for bandits" in words(b="ppo", c="a2c(net_arch=[8])")
    assert "tuned" not in words(b="ppo(preset='library')")


def test_only_the_columns_that_are_shown_are_explained():
    results = with_finals({"a": NOISE[0], "b": NOISE[1]})
    assert "'median' is the regret of the middle run" in printed(results)
    assert "median" not in printed(results, 50)


def test_a_share_of_no_wrong_runs_has_an_interval():
    finals = {"a": np.zeros(100), "b": np.arange(100) < 5}
    text = printed(with_finals(finals, goal="best-arm"))
    assert "0.0% (0.0% to 3.6%)" in text
    assert "a cannot be told apart from b" in text
    assert "Ranked by the share of wrong runs: lower is better" in text


def test_a_narrow_terminal_drops_columns_and_cuts_no_figure():
    finals = {"top-two": np.arange(40) < 8, "halving": np.arange(40) < 9}
    assert "2 (1-2) halving 40 22.5% (10.8% to 38.5%)" in printed(
        with_finals(finals, goal="best-arm"), 60
    )


class Learner:
    def learn(self, env, problem, rng):
        while True:
            env.step(0)


def test_a_folder_that_was_sorted_by_means_opens_in_rank_order(tmp_path):
    settings = TINY | {"runs": 20, "rl_runs": 2, "out": tmp_path}
    results = race("Bandit-TwoArm-v0", ["random", Learner()], **settings)
    assert list(results.summary["agent"]) == ["random", "Learner"]
    head, *rows = (tmp_path / "summary.csv").read_bytes().splitlines(keepends=True)
    (tmp_path / "summary.csv").write_bytes(b"".join([head, *reversed(rows)]))
    pd.testing.assert_frame_equal(bandit_gym.load(tmp_path).summary, results.summary)


@pytest.fixture(scope="module")
def swept():
    settings = {"env_kwargs": {"gap": 5}, "horizon": 30, "runs": 20, "compile": False}
    return race("Bandit-TwoArm-v0", ["etc"], sweep={"etc.m": [1, 2, 10]}, **settings)


@pytest.mark.parametrize(
    ("fresh", "contradicts", "unconfirmed"),
    [
        (5 + NOISE[0], False, False),
        (7 + NOISE[0], True, False),
        (30 + NOISE[0], True, True),
        ([5] * 19 + [145], False, True),
        ([30, 30], False, True),
    ],
)
def test_fresh_runs_that_speak_against_the_winner_are_named(swept, fresh, contradicts, unconfirmed):
    assert list(swept.summary["cumulative_regret"]) == [5, 10, 50]
    winners = swept.winners.assign(**described("cumulative_regret", fresh))
    (words,) = winners_in_words(replace(swept, winners=winners))
    assert ("contradict the sweep" in words) == contradicts
    assert ("do not confirm it as the best: etc [m=2]" in words) == unconfirmed
    assert ("may be chance" in words) == (unconfirmed and not contradicts)
    assert "told apart" not in words


def test_a_winner_among_equal_settings_is_called_one():
    results = race(
        "Bandit-TwoArm-v0", ["ucb"], sweep={"ucb.sigma": [1, 1.000001]}, **TINY | {"runs": 9}
    )
    assert "In the sweep it cannot be told apart from ucb [sigma=1.000001]" in printed(results)


@pytest.mark.parametrize(
    "names",
    [
        [f"{'long ' * 9}{n}" for n in range(12)],
        [f"{'long ' * 9}{n}{' tail' * 9}" for n in range(12)],
        [f"{'x' * 40}{a}{'y' * 40}{b}" for a in "ab" for b in "ab"],
        ["a b", "a  b", "a\nb", "a b #1"],
    ],
)
def test_shortened_names_stay_distinct(names):
    shown = distinct(names, 24)
    assert len(set(shown)) == len(names)
    assert max(map(len, shown)) <= 24


def test_a_shortened_name_keeps_the_part_that_differs():
    names = [f"my_agents.py:Optimist(width={n}, prior='uniform', ties='random')" for n in (1, 2)]
    assert ["h=2" in name for name in distinct(names, 24)] == [False, True]
