"""Many runs of many agents: planned, executed, tabulated and stored, in that order."""
