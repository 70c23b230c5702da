"""Compiles a method of a plain Python object, and caches the machine code."""
