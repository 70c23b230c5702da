"""Agents that have no published figure, against their rules written out slowly."""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor
from support import build, feed, gym_loop, make, race, ready

from bandit_gym import CannotPlay, InputError
from bandit_gym.agents import SquareCB
from bandit_gym.agents.models import families
from bandit_gym.agents.models.logistic import fit_logistic


def steps(env, agent):
    """Each round's observation and action, before the agent hears of them, and then its reward."""
    observation, _ = env.reset(seed=1)
    agent.reset(env.unwrapped.problem, np.random.default_rng(0))
    for _ in range(env.unwrapped.problem.horizon):
        action = agent.act(observation)
        after, reward, *_ = env.step(action)
        yield observation, action, reward
        agent.update(observation, action, reward, after)
        observation = after


@pytest.mark.parametrize(("a", "u"), [(0.25, 8.0), (1.0, 0.5)])
def test_robust_ucb_truncates_every_reward_afresh_in_every_round(a, u):
    agent, paid, ever_cut = build(f"robust-ucb(a={a}, u={u})"), [[], [], []], set()
    for t, (_, arm, reward) in enumerate(steps(make("Bandit-Pareto-v0", horizon=400), agent), 1):
        if all(paid):
            level, indices = 2 * math.log(t), []
            for rewards in map(np.array, paid):
                limits = (u * np.arange(1, len(rewards) + 1) / level) ** (1 / (1 + a))
                bonus = 4 * u ** (1 / (1 + a)) * (level / len(rewards)) ** (a / (1 + a))
                indices.append(np.where(rewards <= limits, rewards, 0).mean() + bonus)
                ever_cut |= {*rewards[rewards > limits]}
            np.testing.assert_allclose(agent.argmax.indices, indices, rtol=1e-12)
            assert indices[arm] == pytest.approx(max(indices))
        paid[arm].append(reward)
    assert len(ever_cut) > 3


def test_robust_ucb_keeps_its_digits_beside_a_huge_reward():
    agent = ready("robust-ucb(u=100)", n_arms=1)
    feed(agent, 0, [0.25, 1e99, 0.5])
    agent.act(0)
    assert agent.mean(0) == 0.25


def test_logistic_thompson_draws_from_laplaces_approximation():
    agent, rows, rewards = build("logistic-thompson(ridge=2)"), [], []
    for arms, arm, reward in steps(make("Bandit-Logistic-v0", n_features=3, horizon=300), agent):
        rows.append(arms[arm])
        rewards.append(reward)
    count = 1
    while count + max(count // 10, 1) <= 300:
        count += max(count // 10, 1)
    x, y = np.array(rows[:count]), rewards[:count]
    fit = LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-10).fit(x, y)
    chances = fit.predict_proba(x)[:, 1]
    covariance = np.linalg.inv(2 * np.eye(3) + (x.T * chances * (1 - chances)) @ x)
    np.testing.assert_allclose(agent.model.theta, fit.coef_[0], atol=1e-5)
    # Against an arm of zeros, an arm wins when its drawn score is above 0.
    arms = np.zeros((10, 3))
    arms[0] = np.cross(fit.coef_[0], [1, 1, 1]) + 0.1 * fit.coef_[0]
    chance = stats.norm.cdf(arms[0] @ fit.coef_[0] / math.sqrt(arms[0] @ covariance @ arms[0]))
    wins = np.mean([agent.act(arms) == 0 for _ in range(4000)])
    assert 0.55 < chance < 0.95
    assert abs(wins - chance) < 4 * math.sqrt(chance * (1 - chance) / 4000)


def test_the_logistic_fit_converges_from_a_bad_start_on_separable_rows():
    x, y = np.array([[1e4], [-1e4]] * 50), np.array([1.0, 0.0] * 50)
    (theta,), _ = fit_logistic(x, y, 1.0, np.array([-0.01]))
    best = optimize.brentq(lambda theta: theta - 1e6 * special.expit(-1e4 * theta), 0, 1)
    assert theta == pytest.approx(best, rel=1e-3)


def test_squarecb_weighs_by_the_inverse_gap_of_a_ridge_fit():
    agent, rows, rewards = build("squarecb(c=2)"), np.zeros((0, 10)), np.zeros(0)
    for t, (arms, arm, reward) in enumerate(
        steps(make("Bandit-Logistic-v0", horizon=60), agent), 1
    ):
        predicted = arms @ np.linalg.solve(np.eye(10) + rows.T @ rows, rows.T @ rewards)
        chances = 1 / (10 + 2 * math.sqrt(10 * t) * (predicted.max() - predicted))
        chances[predicted.argmax()] += 1 - chances.sum()
        np.testing.assert_allclose(agent.probabilities(arms), chances, rtol=1e-9)
        rows, rewards = np.vstack([rows, arms[arm]]), np.append(rewards, reward)


def test_squarecb_learns_the_wheel_with_a_tree_and_repeats():
    tree = DecisionTreeRegressor(max_features=1, max_depth=4)
    agents = {"tree": SquareCB(tree, c=3), "again": SquareCB(tree, c=3), "random": "random"}
    results = race("Bandit-Wheel-v0", agents, horizon=400, runs=2, record=True)
    regret = results.summary.set_index("agent")["cumulative_regret"]
    assert regret["tree"] < regret["random"] / 2
    np.testing.assert_equal(results.actions["tree"], results.actions["again"])
    assert not hasattr(tree, "tree_")


def test_a_folder_tells_regressors_apart(tmp_path):
    def play(depth):
        agent = SquareCB(DecisionTreeRegressor(max_depth=depth))
        return race("Bandit-Logistic-v0", [agent], horizon=12, runs=2, out=tmp_path)

    play(1)
    with pytest.raises(InputError, match="code or arguments of 'SquareCB' have changed"):
        play(2)


def test_a_regressor_by_name():
    text = "squarecb(regressor='sklearn.neighbors.KNeighborsRegressor')"
    assert len(gym_loop(make("Bandit-Logistic-v0", horizon=12), build(text))[0]) == 12
    with pytest.raises(InputError, match="cannot make the regressor"):
        build("squarecb(regressor='sklearn.tree.Oak')")


def test_the_wheel_pays_by_radius_and_quadrant():
    env, outside = make("Bandit-Wheel-v0", delta=0.7, horizon=3000), []
    (x, y), _ = env.reset(seed=0)
    for t in range(3000):
        means = [1.2, 1, 1, 1, 1]
        outside.append(math.hypot(x, y) > 0.7)
        if outside[-1]:
            means[{(1, 1): 1, (0, 1): 2, (0, 0): 3, (1, 0): 4}[x > 0, y > 0]] = 50
        (x, y), reward, _, _, info = env.step(t % 5)
        assert abs(reward - means[t % 5]) < 0.05
        assert (info["regret"], info["best_arm"]) == (max(means) - means[t % 5], np.argmax(means))
    assert abs(np.mean(outside) - 0.51) < 4 * 0.5 / math.sqrt(3000)


def test_ids_has_the_regrets_and_gains_of_a_million_draws():
    counts = [(30, 20), (3, 1), (1, 4)]
    agent = ready("ids", n_arms=3, horizon=1000, reward_range=(0, 1))
    for arm, (wins, losses) in enumerate(counts):
        feed(agent, arm, [1] * wins + [0] * losses)
    agent.act(0)
    means = np.random.default_rng(0).beta(*(1 + np.transpose(counts)), size=(10**6, 3))
    best = means.argmax(axis=1)
    given_best = np.array([means[best == arm].mean(axis=0) for arm in range(3)])[best]
    regrets, gains = means.max(axis=1).mean() - means.mean(axis=0), given_best.var(axis=0)
    np.testing.assert_allclose(agent.grid.regrets, regrets, rtol=0.01)
    np.testing.assert_allclose(agent.grid.gains, gains, rtol=0.03)
    mixtures = np.random.default_rng(0).dirichlet([0.1] * 3, 10**5)
    own = np.bincount([agent.first, agent.second], [agent.share, 1 - agent.share], 3)
    ratios = [(p @ agent.grid.regrets) ** 2 / (p @ agent.grid.gains) for p in (own, mixtures)]
    assert ratios[0] <= ratios[1].min() * (1 + 1e-6)


@pytest.mark.parametrize(
    "family",
    [families.Gaussian(2.0), families.Poisson(), families.Exponential(), families.Bernoulli(0, 1)],
)
@pytest.mark.parametrize("budget", [1e-6, 0.01, 1.0, 5.0])
@pytest.mark.parametrize("mean", [1e-4, 0.3, 0.7])
def test_each_family_inverts_its_divergence(family, mean, budget):
    top = 1 - 1e-15 if isinstance(family, families.Bernoulli) else 1e9
    root = optimize.brentq(
        lambda q: family.kl(mean, q) - budget, mean, top, xtol=1e-18, maxiter=999
    )
    assert family.upper_bound(mean, budget) == pytest.approx(root, rel=1e-8)
    assert mean < family.lower_estimate(mean, budget) <= root * (1 + 1e-12)
    for p, q in ((mean, root), (root, mean)):
        assert family.kl(p, q) <= family.kl_at_most(p, q) * (1 + 1e-9)


@pytest.mark.parametrize(
    ("problem", "text", "rewards", "posterior"),
    [
        ({"family": "poisson"}, "", [3, 0, 4], stats.gamma(7.5, scale=1 / 3)),
        ({"family": "poisson"}, "prior=(2, 5)", [3, 0, 4], stats.gamma(9, scale=1 / 8)),
        ({"family": "exponential"}, "", [3, 1, 4], stats.invgamma(3, scale=8)),
        ({"family": "pareto"}, "", np.exp([3, 1, 4]), stats.invgamma(3, scale=8)),
        ({"family": "bernoulli"}, "prior=(2, 50)", [1, 0, 1], stats.beta(4, 51)),
        ({"family": "bernoulli"}, "prior=BetaPrior(2, 50)", [1, 0, 1], stats.beta(4, 51)),
        ({"sigma": 2}, "prior=NormalPrior(9, std=2)", [1, 0, 2], stats.norm(3, 1)),
        ({"sigma": 2}, "prior=(9, 2)", [1, 0, 2], stats.norm(3, 1)),
    ],
)
def test_posteriors_follow_the_family_and_the_prior(problem, text, rewards, posterior):
    bayes, thompson = (ready(f"{name}({text})", n_arms=1, **problem) for name in BAYESIANS)
    for agent in (bayes, thompson):
        feed(agent, 0, rewards)
    assert bayes.index(0) == pytest.approx(posterior.ppf(1 - 1 / 4))
    draws = getattr(thompson.posterior, "lazy_draws", thompson.posterior).draws
    assert stats.kstest([draws[thompson.act(0)] for _ in range(2000)], posterior.cdf).pvalue > 1e-4


BAYESIANS = "bayes-ucb", "thompson"


@pytest.mark.parametrize(
    ("text", "problem", "words"),
    [
        ("thompson(prior=BetaPrior(1, 9))", {}, "needs bounded rewards"),
        ("thompson(prior=NormalPrior())", {"family": "pareto"}, "needs sub-Gaussian"),
        ("thompson(prior=(0, 1))", {"family": "bernoulli"}, "two numbers above 0"),
        ("thompson", {"sigma": math.inf}, "use robust-ucb"),
        ("etc(gap=1)", {"family": "poisson", "horizon": 9}, "needs sub-Gaussian"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(text, problem, words):
    with pytest.raises(CannotPlay, match=words):
        ready(text, n_arms=2, **problem)


def test_kl_ucbs_c_raises_the_level():
    agent = ready("kl-ucb(c=3)", n_arms=1, family="poisson")
    feed(agent, 0, [2] * 99)
    level = math.log(100) + 3 * math.log(math.log(100))
    assert 99 * special.kl_div(2, agent.index(0)) == pytest.approx(level)


def test_a_window_is_of_rounds_and_an_arm_that_leaves_it_is_pulled_again():
    agent = ready("sw-ucb(window=5000)", n_arms=2, sigma=0)
    feed(agent, 0, [-9.0])
    feed(agent, 1, [1.0] * 4999)
    assert agent.act(0) == 1
    feed(agent, 1, [1.0])
    assert agent.act(0) == 0


@pytest.mark.parametrize(
    ("text", "told", "changes"), [("", None, 4), ("", 9, 9), ("changes=1", 9, 1)]
)
def test_changes_are_the_agents_or_the_problems_or_four(text, told, changes):
    agent = ready(f"d-ucb({text})", n_arms=2, horizon=100, changes=told)
    assert agent.gamma == pytest.approx(1 - math.sqrt(changes) / 40)


def test_adahedge_does_not_mind_the_rewards_scale():
    rewards = np.random.default_rng(0).random((200, 4))
    weights = []
    for scale, shift in ((1, 0), (1e-8, 0), (1e9, -1e9)):
        agent = ready("adahedge", n_arms=4, feedback="full", action="mixture")
        for row in scale * rewards + shift:
            agent.update(None, None, 0.0, row)
        weights.append(agent.act(None))
    np.testing.assert_allclose(weights[1:], [weights[0]] * 2, rtol=1e-6)


def test_normal_thompson_is_not_sure_of_an_arm_whose_rewards_were_equal():
    for problem in ({"reward_range": (0, 1)}, {}):
        agent = ready("normal-thompson", n_arms=2, **problem)
        feed(agent, 0, [0] * 4)
        feed(agent, 1, [0, 1] * 50)
        assert 20 < sum(agent.act(0) == 0 for _ in range(500)) < 250
