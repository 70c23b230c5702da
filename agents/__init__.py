"""Bandit algorithms, one a file."""
