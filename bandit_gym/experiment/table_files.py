"""The tables as files, and back."""

import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bandit_gym.errors import InputError
from bandit_gym.experiment.manifest import FORMAT
from bandit_gym.experiment.sweep import is_numeric
from bandit_gym.experiment.tables import TABLE_NAMES, Tables
from bandit_gym.files import write_whole

MANIFEST, RECORD, WINNERS = "experiment.json", "record.npz", "winners.csv"
TEXT_COLUMNS = ("agent", "name")
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
NEEDS_APOSTROPHE = re.compile(r"(?!-\d+(\.\d+)?\Z)[=+\-@\t\r']")


def write_manifest(experiment: dict[str, Any], folder: Path) -> None:
    text = json.dumps(experiment, indent=2, ensure_ascii=False) + "\n"
    write_whole(folder / MANIFEST, text.encode())


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} holds no results: it has no {MANIFEST}")
    try:
        experiment: dict[str, Any] = json.loads(path.read_bytes())
        is_later = experiment["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is not bandit-gym's: {error!r}") from None
    if is_later:
        raise InputError(
            f"{folder} has format version {experiment['format']}, and this bandit-gym reads up to"
            f" version {FORMAT}; upgrade bandit-gym"
        )
    return experiment


def write_tables(tables: Tables, folder: Path) -> None:
    for name in TABLE_NAMES:
        write_csv(getattr(tables, name), folder / f"{name}.csv")
    if tables.winners is not None:
        write_csv(tables.winners, folder / WINNERS)
    if tables.actions:
        arrays: dict[str, Any] = {}
        for place, agent in enumerate(tables.experiment["agents"]):
            if (label := agent["name"]) in tables.actions:
                arrays[f"actions_{place}"] = tables.actions[label]
                arrays[f"rewards_{place}"] = tables.rewards[label]
        write_arrays(arrays, folder / RECORD)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    def guard(text: object) -> object:
        return f"'{text}" if isinstance(text, str) and NEEDS_APOSTROPHE.match(text) else text

    texts = frame.select_dtypes(exclude=["number", "bool"])
    guarded = {
        str(name): column.map({text: guard(text) for text in column.unique()})
        for name, column in texts.items()
    }
    # With CRLF line ends, as the CSV standard has them, a lone CR in a name gets its quotes.
    write_whole(path, frame.assign(**guarded).to_csv(index=False, lineterminator="\r\n").encode())


def write_arrays(arrays: dict[str, Any], path: Path) -> None:
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    write_whole(path, packed.getvalue())


def read_arrays(path: Path) -> dict[str, Any] | None:
    """The arrays in a file, or None if it is missing or fails its checksums."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as packed:
            return dict(packed)
    except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return None


def read_tables(folder: Path) -> Tables:
    experiment = read_manifest(folder)
    texts = [
        *TEXT_COLUMNS,
        *(name for name, values in experiment["sweep"].items() if not is_numeric(values)),
    ]
    frames = {name: read_csv(folder / f"{name}.csv", texts) for name in TABLE_NAMES}
    winners = read_csv(folder / WINNERS, texts) if (folder / WINNERS).exists() else None
    arrays = read_arrays(folder / RECORD) if experiment["record"] else {}
    if arrays is None:
        raise InputError(f"{folder / RECORD} is missing or damaged")
    labels = [agent["name"] for agent in experiment["agents"]]
    actions, rewards = (
        {label: arrays[key] for at, label in enumerate(labels) if (key := f"{kind}_{at}") in arrays}
        for kind in ("actions", "rewards")
    )
    return Tables(experiment, **frames, actions=actions, rewards=rewards, winners=winners)


def read_csv(path: Path, texts: list[str]) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"{path} is missing; if the race was cut short, run its command again")
    converters = dict.fromkeys(texts, lambda text: text.removeprefix("'"))
    try:
        frame = pd.read_csv(path, converters=converters, keep_default_na=False)
        for name in frame.select_dtypes(exclude="number").columns.difference(texts):
            frame[name] = frame[name].replace("", "nan").astype(float)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    return frame
