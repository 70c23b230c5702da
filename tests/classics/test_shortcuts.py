"""Each speed trick against the plain rule: the same pulls, or the same distribution."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import stats
from support import feed, race, ready

from bandit_gym.agents.choice import best_of, draw_from
from bandit_gym.agents.fast.beta_tail import envelope_mass, try_above
from bandit_gym.agents.fast.cached_argmax import CachedArgmax
from bandit_gym.agents.fast.lazy_beta_draws import LazyBetaDraws
from bandit_gym.agents.fast.weighted_sampler import WeightedSampler

COINS = {"sigma": 0.5, "reward_range": (0, 1)}
DRIFTING = ["ucb1", "ucb1(sigma=0)", "anytime-ucb", "kl-ucb", "ada-ucb", "ucb1-tuned", "bayes-ucb"]
DRIFTING += ["ucb-v", "kl-ucb(c=3)"]


@given(st.integers(1, 9), st.lists(st.tuples(st.integers(-1, 8), st.integers(0, 3)), max_size=60))
def test_the_leaderboard_chooses_as_a_scan_does(n_arms, changes):
    board, values = CachedArgmax(n_arms), np.full(n_arms, math.inf)
    ours, plain = np.random.default_rng(0), np.random.default_rng(0)
    for arm, value in changes:
        chosen = board.choose(None, ours)
        assert chosen == best_of(values, plain)
        arm = chosen if not 0 <= arm < n_arms else arm
        values[arm] = value
        board.put(arm, float(value))


def scan(agent, rng):
    return best_of(np.array([agent.index(arm) for arm in range(agent.n_arms)]), rng)


@pytest.mark.parametrize("text", DRIFTING)
@given(
    n_arms=st.integers(1, 6),
    pulls=st.lists(st.tuples(st.integers(-9, 5), st.sampled_from([0, 0.5, 1])), max_size=70),
)
def test_the_shortlist_chooses_as_a_scan_does_whoever_is_pulled(text, n_arms, pulls):
    agent = ready(text, n_arms=n_arms, horizon=100, **COINS)
    for arm, reward in pulls:
        plain = copy.deepcopy(agent.rng)
        chosen = agent.act(0)
        assert chosen == scan(agent, plain)
        agent.update(0, arm if 0 <= arm < n_arms else chosen, reward, 0)


@pytest.mark.parametrize("text", DRIFTING)
@pytest.mark.parametrize("means", [[0.1, 0.5, 0.5, 0.55, 0.9], [0, 0, 0.01], [0.99, 1, 1]])
def test_the_shortlist_chooses_as_a_scan_does_in_a_long_run(text, means):
    agent = ready(text, n_arms=len(means), horizon=4000, **COINS)
    plain = np.random.default_rng(0)
    for luck in np.random.default_rng(1).random(4000):
        chosen = agent.act(0)
        assert chosen == scan(agent, plain)
        agent.update(0, chosen, float(luck < means[chosen]), 0)


@pytest.mark.parametrize("text", [*DRIFTING, "glr-klucb(explore=0, local=True)"])
@pytest.mark.parametrize(("n_arms", "is_grouped"), [(5, False), (5, True), (24, True)])
@pytest.mark.parametrize("lag", [0, 7])
def test_groups_and_pending_pulls_change_no_choice(text, n_arms, is_grouped, lag, monkeypatch):
    if is_grouped:
        monkeypatch.setattr("bandit_gym.agents.fast.lazy_argmax.MOST_UNGROUPED", 0)
        monkeypatch.setattr("bandit_gym.agents.stochastic.index.MOST_SCANNED", 0)
    agent, world, waiting = ready(text, n_arms=n_arms, horizon=400, **COINS), default_rng(1), []
    means = world.choice([0.1, 0.5, 0.95], n_arms)
    for t in range(400):
        plain = copy.deepcopy(agent.rng)
        waiting.append(agent.act(0))
        assert waiting[-1] == scan(agent, plain) or ("glr" in text and t < n_arms)
        means = 1 - means if t == 200 else means
        while len(waiting) > world.integers(lag + 1):
            arm = waiting.pop(world.integers(len(waiting)))
            agent.update(0, arm, world.binomial(2, means[arm]) / 2, 0)


@pytest.mark.parametrize("text", ["kl-ucb", "ada-ucb"])
def test_many_arms_compile_to_the_plain_pulls(text):
    settings = {"env_kwargs": {"means": np.linspace(0, 1, 150)}, "horizon": 1500, "runs": 1}
    fast, plain = (
        race("Bandit-Bernoulli-v0", [text], record=True, compile=how, **settings).actions
        for how in (True, False)
    )
    np.testing.assert_equal(fast, plain)


@pytest.mark.parametrize("seed", range(5))
def test_ada_ucb_pulls_as_if_it_summed_afresh_ties_included(seed):
    def index(count, total):
        if count == 0:
            return math.inf
        x = 1000 / math.fsum(np.minimum(count, np.sqrt(count * pulls))) + math.e
        return total / count + 0.5 * math.sqrt(2 * math.log(x * math.sqrt(math.log(x))) / count)

    means, pulls, totals = np.linspace(0.3, 0.6, 6), np.zeros(6), np.zeros(6)
    agent = ready("ada-ucb", seed, n_arms=6, horizon=1000, **COINS)
    plain = np.random.default_rng(seed)
    for luck in np.random.default_rng(100 + seed).random(1000):
        arm = agent.act(0)
        assert arm == best_of(np.array(list(map(index, pulls, totals))), plain)
        pulls[arm] += 1
        totals[arm] += luck < means[arm]
        agent.update(0, arm, float(luck < means[arm]), 0)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=11).filter(any))
def test_the_urn_draws_as_a_scan_does(weights):
    urn, ours, plain = (
        WeightedSampler(len(weights)),
        np.random.default_rng(0),
        np.random.default_rng(0),
    )
    for arm, weight in [*enumerate(reversed(weights)), *enumerate(weights)]:
        urn.put(arm, float(weight))
    chances = np.divide(weights, sum(weights))
    assert [urn.draw(ours) for _ in range(30)] == [draw_from(chances, plain) for _ in range(30)]


def test_exp3_keeps_its_chances_long_after_plain_weights_underflow():
    agent = ready("exp3(eta=1)", n_arms=2, **COINS)
    for _ in range(2000):
        feed(agent, int(agent.losses.argmin()), [0])
    behind = agent.losses[1] - agent.losses[0]
    assert agent.losses.min() > 1000
    assert agent.chance(0) == pytest.approx(1 / (1 + math.exp(-behind)))


@pytest.mark.parametrize(
    ("alpha", "beta", "bar"),
    [(1, 1, 0.8), (0.2, 0.3, 0.9), (2, 40, 0.09), (50, 0.5, 0.999), (4e5, 6e5, 0.4006)],
)
def test_the_envelope_gives_the_betas_tail(alpha, beta, bar):
    rng, law = np.random.default_rng(0), stats.beta(alpha, beta)
    draws = np.array([try_above(alpha, beta, bar, rng) for _ in range(40_000)])
    kept = draws[draws > 0]
    share = law.sf(bar) / envelope_mass(alpha, beta, bar)
    assert stats.binomtest(len(kept), len(draws), share).pvalue > 1e-4
    assert stats.kstest(law.sf(kept) / law.sf(bar), "uniform").pvalue > 1e-4


ALPHAS = np.array([600, 55, 5, 1, 0.5, 28, 2, 1.0])
BETAS = np.array([400, 45, 6, 3, 2.5, 30, 4, 5.0])


def chances_of_being_best(alphas, betas):
    edges = np.linspace(0, 1, 20_001)[:, None]
    below = stats.beta.cdf((edges[1:] + edges[:-1]) / 2, alphas, betas)
    mass = np.diff(stats.beta.cdf(edges, alphas, betas), axis=0)
    chances = (mass * below.prod(axis=1, keepdims=True) / below).sum(axis=0, where=below > 0)
    return chances / chances.sum()


# At the high bars, no draw passes in many rounds, and the rest must be drawn.
@pytest.mark.parametrize("bar", [None, 0.57, 0.63, 0.8])
def test_long_shots_win_as_often_as_they_are_best(bar):
    field, rng, rounds = LazyBetaDraws(len(ALPHAS)), np.random.default_rng(0), 40_000
    alphas, wins = np.ones(len(ALPHAS)), np.zeros(len(ALPHAS))
    if bar:
        field.lowest_winner = bar
        field.review(alphas, BETAS, rng)
    for arm, alpha in enumerate(ALPHAS):
        field.note_change(arm, alpha, BETAS[arm])
    for _ in range(rounds):
        field.next_review = math.inf if bar else field.next_review
        wins[field.best_of_a_draw(ALPHAS, BETAS, rng)] += 1
    assert field.n_favourites < len(ALPHAS)
    with np.errstate(invalid="ignore"):
        assert stats.chisquare(wins, rounds * chances_of_being_best(ALPHAS, BETAS)).pvalue > 1e-4
