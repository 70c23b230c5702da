"""Training the policy that the agent `meta` plays."""
