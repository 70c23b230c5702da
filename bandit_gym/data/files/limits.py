"""How large a table may be."""

from bandit_gym.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,
    "rows": 20_000_000,
    "columns": 10_000,
    "cells": 200_000_000,
    "classes": 1_000,
    "features": 5_000,
}


def refuse_past_limit(subject: str, size: int, unit: str, advice: str) -> None:
    if size > LIMITS[unit]:
        raise InputError(f"{subject} has {size:,} {unit}; the limit is {LIMITS[unit]:,}. {advice}")


def refuse_large_table(source: str, rows: int, columns: int) -> None:
    for unit, size in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
        refuse_past_limit(source, size, unit, "Save a part of it.")
