"""Simulated experiments with a known truth. With `lift=1` the arms are equal; else B is better.

A world yields the table at each look, with its arguments. It is sent the advice on that table.
"""

import numpy as np
import pandas as pd

DATES = pd.date_range("2025-03-01", periods=30).strftime("%Y-%m-%d").to_numpy()
ARMS = np.array(list("ABCDE"))


def daily(visitors, conversions):
    """From a row for each day and a column for each arm."""
    days, arms = np.indices(visitors.shape).reshape(2, -1)
    columns = {"date": DATES[days], "variant": ARMS[arms], "visitors": visitors.ravel()}
    return pd.DataFrame(columns | {"conversions": conversions.ravel()})


def each_day(visitors, conversions):
    table = daily(visitors, conversions)
    for day in range(len(visitors)):
        yield table[: (day + 1) * visitors.shape[1]], {"cumulative": False}


def followed_advice(rng, lift=1):
    """The rate rises while traffic follows `next share`, and the export has totals alone."""
    shares, (visitors, conversions) = [0.5, 0.5], np.zeros((2, 2), int)
    for rate in np.linspace(0.035, 0.08, 10):
        today = rng.multinomial(4000, shares)
        visitors, conversions = (
            visitors + today,
            conversions + rng.binomial(today, [rate, rate * lift]),
        )
        advice = yield daily(visitors[None], conversions[None]).drop(columns="date"), {}
        shares = advice.arms["next_share"].to_numpy()


def followed_advice_with_dates(rng, lift=1):
    shares, (visitors, conversions) = [0.5, 0.5], np.zeros((2, 10, 2), int)
    for day, rate in enumerate(np.linspace(0.035, 0.08, 10)):
        visitors[day] = rng.multinomial(4000, shares)
        conversions[day] = rng.binomial(visitors[day], [rate, rate * lift])
        advice = yield daily(visitors[: day + 1], conversions[: day + 1]), {"cumulative": False}
        shares = advice.arms["next_share"].to_numpy()


def totals_each_day(rng, lift=1):
    visitors = rng.poisson(1000, (30, 2))
    conversions = rng.binomial(visitors, [0.05, 0.05 * lift])
    for so_far in zip(visitors.cumsum(0), conversions.cumsum(0), strict=True):
        yield daily(*(each[None] for each in so_far)).drop(columns="date"), {}


def visits(rng, lift, share=0.5, users=1500):
    """Each row's user, arm and chance. Active users convert more often."""
    rates, arms = rng.beta(0.5, 4, users), rng.random(users) < share
    rows = rng.permutation(np.repeat(np.arange(users), rng.geometric(1 / (3 + 30 * rates))))
    return rows, arms[rows].astype(int), np.minimum(rates[rows] * np.where(arms[rows], lift, 1), 1)


def returning_users(rng, lift=1):
    users, arms, rates = visits(rng, lift)
    name, spelt = [
        ("user_id", int),
        ("uuid", lambda user: f"{user * 2654435761 % 2**32:08x}"),
        ("email", lambda user: f"u{user}@example.com"),
        ("shop", lambda user: f"s{user}"),
    ][rng.integers(4)]
    log = {name: list(map(spelt, users)), "variant": ARMS[arms]}
    yield pd.DataFrame(log | {"converted": rng.binomial(1, rates)}), {}


def sparse_days(rng, lift=1):
    visitors = np.tile([950, 50], (30, 1))
    yield from each_day(visitors, rng.binomial(visitors, [0.001, 0.001 * lift]))


def swinging_days(rng, lift=1):
    visitors = rng.poisson(5500, (30, 2))
    rates = rng.beta(9, 81, (30, 2)) * [1, lift]
    yield daily(visitors, rng.binomial(visitors, rates)), {"cumulative": False}


def two_weeks(rng, lift=1):
    visitors = np.full((14, 2), 1000)
    yield daily(visitors, rng.binomial(visitors, [0.05, 0.05 * lift])), {}


def one_robot(rng, lift=1):
    """Nearly all visitors come once. One comes 300 times, and converts in half of them."""
    arms = rng.integers(2, size=6001)
    visitors = rng.permutation(np.append(np.arange(6000), np.full(300, 6000)))
    rates = np.where(visitors == 6000, 0.5, 0.05 * np.where(arms[visitors], lift, 1))
    log = {"fingerprint": visitors + 10**6, "variant": ARMS[arms[visitors]]}
    yield pd.DataFrame(log | {"converted": rng.binomial(1, rates)}), {}


def rare_large_orders(rng, lift=1):
    """A holdout of 5%, whose mean one large order can double."""
    rows = []
    for date in DATES[:14]:
        for arm, size, rate in (("A", 19_000, 0.03), ("B", 1000, 0.03 * lift)):
            orders = rng.lognormal(3, 1.5, rng.binomial(size, rate))
            variance = (orders @ orders - orders.sum() ** 2 / size) / (size - 1)
            rows.append((date, arm, size, orders.sum() / size, variance))
        table = pd.DataFrame(rows, columns=["date", "variant", "n", "mean", "variance"])
        yield table, {"plan": [95, 5], "cumulative": False}


def ramp_into_a_sale(rng, lift=1):
    """B's share rises from 5% to 50% as the rate doubles. The times are Unix milliseconds."""
    times = np.sort(rng.uniform(0, 10, 20_000))
    arms = rng.random(len(times)) < np.where(times < 5, 0.05, 0.5)
    rates = np.where(times < 5, 0.05, 0.1) * np.where(arms, lift, 1)
    log = {"seen": ((20_150 + times) * 86_400_000).astype(int), "variant": ARMS[arms.astype(int)]}
    yield pd.DataFrame(log | {"converted": rng.binomial(1, rates)}), {}


def cleared_cookies(rng, lift=1):
    """A tenth of the visits are assigned anew, in a test with a split of 80 to 20."""
    users, arms, rates = visits(rng, lift, share=0.2, users=3000)
    arms = np.where(rng.random(len(arms)) < 0.1, rng.random(len(arms)) < 0.2, arms)
    log = {"login": users, "variant": ARMS[arms], "converted": rng.binomial(1, rates)}
    yield pd.DataFrame(log), {"plan": [80, 20]}


def cities(rng, lift=1):
    """Whole cities get an arm, and the export has a row for each city and day."""
    days, places = np.indices((7, 30)).reshape(2, -1)
    visitors, arms = rng.poisson(2000, len(days)), places % 2
    rates = rng.beta(40, 760, 30)[places] * np.where(arms, lift, 1)
    table = {"date": DATES[days], "city": [f"town {place}" for place in places]}
    table |= {"variant": ARMS[arms], "visitors": visitors}
    yield pd.DataFrame(table | {"conversions": rng.binomial(visitors, rates)}), {"repeats": "add"}


def lost_conversions(rng, lift=1):
    """On the sixth day, A's tracking fails."""
    visitors = rng.poisson(5000, (14, 2))
    conversions = rng.binomial(visitors, [0.05, 0.05 * lift])
    conversions[5, 0] = 0
    yield from each_day(visitors, conversions)


def five_arms(rng, lift=1):
    visitors = rng.poisson(1000, (14, 5))
    yield from each_day(visitors, rng.binomial(visitors, 0.05 * np.array([1, lift, 1, 1, 1])))


def winner_in(world, rng, lift, advise):
    """The first winner that any look names."""
    looks, advice = world(rng, lift), None
    try:
        while advice is None or advice.winner is None:
            table, arguments = looks.send(advice)
            advice = advise(table, **arguments)
    except StopIteration:
        return None
    return advice.winner


LIFTS = {
    followed_advice: 1.2,
    followed_advice_with_dates: 1.3,
    totals_each_day: 1.15,
    returning_users: 1.4,
    sparse_days: 8,
    swinging_days: 1.4,
    two_weeks: 1.2,
    one_robot: 1.5,
    rare_large_orders: 2,
    ramp_into_a_sale: 1.3,
    cleared_cookies: 1.4,
    cities: 1.3,
    lost_conversions: 1.15,
    five_arms: 1.25,
}
