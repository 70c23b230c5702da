from bandit_gym.studies.study import excess as excess
