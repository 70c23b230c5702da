"""Gymnasium's view of a task."""
