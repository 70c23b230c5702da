"""Plain stable-baselines3 on one of our envs, with no harness."""

import gymnasium as gym
from stable_baselines3 import A2C

env = gym.make("bandit_gym:Bandit-Bernoulli-v0", means=[0.1, 0.9, 0.3], horizon=100)
model = A2C("MlpPolicy", env, gamma=0, learning_rate=0.003, seed=0).learn(1500)
arm, _ = model.predict(env.reset()[0], deterministic=True)
print(f"A2C prefers arm {arm}")
