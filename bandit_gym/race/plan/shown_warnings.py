"""The warnings that a user sees, kept so that the report can show them too."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LONGEST = 2000


@contextmanager
def shown_warnings(kept: list[str]) -> Iterator[None]:
    """Add each new warning's text to `kept`. The filters, and what is shown, stay as they are."""
    show = warnings.showwarning

    def keep(message: Warning | str, *others: Any, **keywords: Any) -> None:
        text = str(message)[:LONGEST].encode(errors="backslashreplace").decode()
        if text not in kept:
            kept.append(text)
        show(message, *others, **keywords)

    warnings.showwarning = keep
    try:
        yield
    finally:
        warnings.showwarning = show
