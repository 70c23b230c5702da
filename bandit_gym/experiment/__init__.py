"""Many runs: settings, agent look-up, scheduling, result tables and their files."""
