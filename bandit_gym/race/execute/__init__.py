"""From a `Race` to finished runs: in this process, in a pool, or on a cluster."""
