"""Agents that read features."""
