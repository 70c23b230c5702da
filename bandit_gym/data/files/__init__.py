"""A user's file as columns: encodings, separators, headers and spellings of numbers."""
