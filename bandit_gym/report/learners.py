"""Which of a race's agents are the built-in RL learners, and what a reader must know of them."""

from bandit_gym.catalog import declarations
from bandit_gym.race.plan.entrants import default_names
from bandit_gym.race.plan.sweep import changes_task
from bandit_gym.race.results.tables import Tables
from bandit_gym.report.text import listed


def learner_labels(tables: Tables) -> set[str]:
    names = {name for name, each in declarations().items() if hasattr(each.cls, "learn")}
    agents = tables.experiment["agents"]
    return {each["label"] for each in agents if (each["text"] or "").partition("(")[0] in names}


def preset_notes(tables: Tables) -> list[str]:
    """For the learners whose presets no argument has changed."""
    names, played = default_names(learners=True), set(tables.summary["agent"])
    tuned = [
        each
        for each in tables.experiment["agents"]
        if each["text"] in names and each["label"] in played
        if all(map(changes_task, each["swept"]))
    ]
    if not tuned:
        return []
    are, have = ("are", "have") if len(tuned) > 1 else ("is", "has")
    return [
        f"{listed([each['label'] for each in tuned])} {are} tuned for bandits, and {have} no hidden"
        " layer. For the settings of stable-baselines3 itself, race"
        f""" "{tuned[0]["text"]}(preset='library')"."""
    ]
