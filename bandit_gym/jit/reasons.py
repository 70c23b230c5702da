"""Why a class will not compile: its author's line, the construct, and what to write instead."""

import linecache
import re
import traceback
from pathlib import Path

from bandit_gym.jit.layout import Uncompilable
from bandit_gym.source import FOLDER

OTHERWISE = "write it with numbers, arrays, lists and loops, or move it to a @between_rounds method"
ONE_TYPE = "give it one type throughout, as in [0.0] * n for floats"
# Numba's words, and ours.
REASONS = {
    r"IMPORT_NAME|IMPORT_FROM": "an import inside a method does not compile; import at the top",
    r"STORE_GLOBAL": "assigning to a global does not compile; keep the value on self",
    r"list_to_list": f"a list's items change their type; {ONE_TYPE}",
    r"global name 'deque'": "making a deque does not compile; make it in reset(), and clear() it",
    r"global name 'super'": "only super().method(...) compiles; write Base.method(self, ...)",
    r"Untyped global name '(\w+)'": r"\1 is no number, array or function that compiles; "
    + OTHERWISE,
    r"Unknown attribute '(\w+)' of type ([\w ]+)": r"\2.\1 does not compile; " + OTHERWISE,
    r"Cannot unify (.+?) and (.+?) for '\$": r"a value is both \1 and \2; " + ONE_TYPE,
    r"Cannot unify (.+?) and (.+?) for '([A-Za-z_]\w*)": r"'\3' is both \1 and \2; " + ONE_TYPE,
    r"unify return type from the following types: (.+)": r"it returns \1; return one type",
    r"Cannot (?:cast|convert) (.+?) to (.+?):": r"it gives \1 where \2 was before; " + ONE_TYPE,
    r"Cannot infer the type of variable": "an empty list or dict is never filled; remove it",
    r"Type of variable '(\w+)' cannot be determined, operation: unknown": r"'\1' is set only in"
    " a branch that never runs; give it a value before",
    r">>> (?:get|static_get)item\(.*, float64\)": "an index is a float; write int(...) around it",
    r"format spec|FORMAT_WITH_SPEC": "a format in an f-string does not compile; leave it out",
    r"make_function": "a lambda or inner function is passed on; write a method or a loop",
    r"[Ee]xception (?:matching|object)|try.except": "this try does not compile; test with if",
    r">>> (.+)": r"\1 does not compile; " + OTHERWISE,
}


def explain(error: Exception, places: list[tuple[str, int]], libraries: set[Path]) -> str:
    """`places` are lines that the compiler was at, to use if the error itself names none."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    found = re.findall(r'File "(.+?)", line (\d+)|(?: at|Raised from) (\S+\.py) \((\d+)\)', report)
    named = [(first or second, int(line or other)) for first, line, second, other in found]
    reason = report if isinstance(error, Uncompilable) else reason_in(report, error)
    for path, line in (*named, *places):
        is_library = {FOLDER, *libraries} & set(Path(path).resolve().parents)
        if line and not is_library and path != "<string>":
            source = linecache.getline(path, line).strip()
            return (
                f"{Path(path).resolve() if Path(path).exists() else path}, line {line}: {reason}"
                + (f"\n    {source}" if source else "")
            )
    return reason


def reason_in(report: str, error: Exception) -> str:
    functions = " ".join(frame.name for frame in traceback.extract_tb(error.__traceback__)[-1:])
    for pattern, words in REASONS.items():
        if match := re.search(pattern, f"{report}\n{functions}"):
            return match.expand(words)
    lines = (line.strip() for line in report.splitlines())
    first = next((line for line in lines if line and not line.startswith("Failed in")), "")
    if not first or not type(error).__module__.startswith("numba"):
        return f"Numba cannot compile this ({type(error).__name__}); {OTHERWISE}"
    return f"Numba says {first.partition(' Raised from')[0].rstrip('.:')!r}; {OTHERWISE}"
