"""Bandit tasks as Gymnasium environments, and races between agents on them."""
