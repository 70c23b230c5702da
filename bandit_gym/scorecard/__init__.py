"""One agent on a fixed suite of tasks."""
