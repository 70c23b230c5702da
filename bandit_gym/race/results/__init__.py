"""From finished runs to tables of named measures."""
