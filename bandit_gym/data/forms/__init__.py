"""Columns as the arrays that a task needs, by the form of the table."""
