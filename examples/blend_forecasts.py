"""Blend forecasts with Hedge: python examples/blend_forecasts.py FORECASTS.csv TRUTH.csv"""

import sys

import numpy as np
import pandas as pd

import bandit_gym

forecasts, truth = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]).iloc[:, 0]
results = bandit_gym.compare(
    "Bandit-Table-v0",
    ["hedge"],
    env_kwargs={"data": forecasts, "truth": truth, "mixture": True},
    runs=1,
    jobs=1,
    record=True,
)
blend = (forecasts * results.actions["hedge"][0]).sum(axis=1)
errors = forecasts.assign(**{"hedge's blend": blend}).sub(truth, axis=0)
print(np.sqrt((errors**2).mean()).round(1).to_string())
# A mixture's reward is the weighted mean of the experts' rewards, which a blend can only beat.
print(f"an expert drawn by hedge: {np.sqrt(-results.rewards['hedge'].mean()):.1f}")
