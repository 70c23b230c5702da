"""What one cell can mean as a number."""

import math
import re

ANSWERS = {"yes": 1.0, "true": 1.0, "y": 1.0, "no": 0.0, "false": 0.0, "n": 0.0}
SIGNED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−–]?)\s*[$€£¥]?\s*(?P<late_sign>[-−]?)"
    r"(?P<digits>[\d.,](?:[\d.,'’\s]*[\d.,])?)(?:[eE](?P<power>[-+]?\d{1,3}))?"
    r"\s*(?P<unit>[%$€£¥]?)(?(open)\))"
)
DIGITS = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other}'’\s])(?:\d{{2,3}}(?P=gap))*\d{{3}})"
        rf"(?:[{mark}](?P<part>\d*))?"
    )
    for mark, other in (".,", ",.")
}


def readings(text: str) -> dict[str, float]:
    """The cell's value under each decimal mark that fits it: '1,5' has one, '1,500' two."""
    signed = SIGNED.fullmatch(text)
    if signed is None:
        return {}
    sign = "-" if signed["open"] or signed["late_sign"] or signed["sign"].strip("+") else ""
    power = int(signed["power"] or 0) - 2 * (signed["unit"] == "%")
    values = {}
    for mark, pattern in DIGITS.items():
        digits = pattern.fullmatch(signed["digits"])
        if digits and digits["gap"] and signed["power"]:
            continue  # No program groups thousands before an exponent.
        if digits and (digits["whole"] or digits["part"]):
            whole = digits["whole"].replace(digits["gap"] or "", "")
            value = float(f"{sign}{whole}.{digits['part'] or 0}e{power}")
            if math.isfinite(value):
                values[mark] = value
    return values


def readings_or_answer(text: str) -> dict[str, float]:
    """As `readings`, with yes and true as 1, and no and false as 0."""
    answer = ANSWERS.get(text.casefold())
    return readings(text) if answer is None else {".": answer, ",": answer}
