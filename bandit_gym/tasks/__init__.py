"""The worlds: plain classes that draw instances and rewards, and know the regret."""
