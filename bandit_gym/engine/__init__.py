"""One run of one agent on one task: the loop, its compiler, and the seeds."""
