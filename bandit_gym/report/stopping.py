"""What a reader must know beside the table of a race that stops when sure."""

from bandit_gym.catalog import declarations
from bandit_gym.inference.intervals import is_above
from bandit_gym.race.results.tables import Tables
from bandit_gym.report.text import one_line


def stopping_notes(tables: Tables) -> list[str]:
    experiment, notes = tables.experiment, []
    if not (delta := experiment["delta"]):
        return []
    for row in tables.summary.to_dict("records"):
        name, runs = one_line(row["agent"], 200), row["runs"]
        wrong, capped = (round(row[each] * runs) for each in ("wrong", "capped"))
        if is_above(row["wrong"], runs, delta):
            notes.append(
                f"{name} is wrong in {wrong:,} of {runs:,} runs: more than delta={delta:g} allows,"
                " beyond chance. It ranks below the agents that keep delta, whatever its pulls."
            )
        if capped:
            notes.append(
                f"{name} reached the cap of {experiment['horizon']:,} pulls in {capped:,} of"
                f" {runs:,} runs. Those count at the cap, so its true mean is higher, and they do"
                " not count as wrong."
            )
    for agent in experiment["agents"]:
        declared = declarations().get(str(agent["text"]).partition("(")[0].strip())
        if declared and not getattr(declared.cls, "has_proof", True):
            notes.append(
                f"{one_line(agent['label'], 200)} stops by a rule of its own that has no proof."
            )
    if experiment["threshold"] == "heuristic":
        notes.append("The heuristic threshold has no proof: it does not guarantee delta.")
    return notes
