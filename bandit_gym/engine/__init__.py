"""One run of one agent: the loop, its feedback rule, its goal and its seeds."""
