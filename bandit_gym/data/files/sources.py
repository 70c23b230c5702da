"""A file's bytes, unpacked, and the formats that a library reads as a whole."""

import bz2
import gzip
import io
import json
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from bandit_gym.data.files.limits import LIMITS, refuse_large_table, refuse_past_limit
from bandit_gym.data.files.names import quoted, some
from bandit_gym.errors import InputError, did_you_mean

STANDARD_INPUT = "-"
JSON, JSON_LINES = re.compile(r'\s*(\[\s*[\[\]{]|\{\s*")'), re.compile(r"\s*\{.*\}\s*(\n|$)")
UNPACKERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\(\xb5/\xfd": lambda file: _arrow("zstd").CompressedInputStream(file, "zstd"),
    rb"PK\x03\x04": lambda file: _only_member(zipfile.ZipFile(file)),
}
DAMAGED = OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error


def is_table(data: object) -> bool:
    """Whether it is a table of pandas, Polars or Arrow, and not one of their single columns."""
    return hasattr(type(data), "columns") and hasattr(data, "__arrow_c_stream__")


def is_table_path(text: str) -> bool:
    """For an argument that may also be a name."""
    suffixes = r"csv|tsv|txt|xls[xmb]?|ods|parquet|jsonl?|ndjson|gz|bz2|xz|zst|zip"
    return text == STANDARD_INPUT or bool(re.search(rf"\.({suffixes})$", text, re.IGNORECASE))


def content_of(path: Path) -> tuple[str, bytes]:
    """What to call the file, and its unpacked bytes."""
    is_piped = str(path) == STANDARD_INPUT
    source = "standard input" if is_piped else path.name
    content = _piped(sys.stdin) if is_piped else _file_bytes(path)
    for start, unpacker in UNPACKERS.items():
        try:
            if re.match(start, content) and (file := unpacker(io.BytesIO(content))):
                content = _within_limit(f"{source}, unpacked,", file)
        except DAMAGED as error:
            raise InputError(
                f"{source} cannot be opened as a workbook or archive ({error})."
            ) from None
    return source, content


def read_parquet(source: str, content: bytes) -> pd.DataFrame:
    arrow, parquet = _arrow("Parquet"), import_module("pyarrow.parquet")
    try:
        about = parquet.read_metadata(io.BytesIO(content))
        refuse_large_table(source, about.num_rows, about.num_columns)
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        refuse_past_limit(f"{source}, unpacked,", size, "bytes", "Save a part of it.")
        # As categories, so that a long text which repeats is not unpacked for each row.
        table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=range(about.num_columns))
        return frame_of(source, table.read())
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"{source} cannot be opened as Parquet ({error}).") from None


def read_json(source: str, text: str) -> pd.DataFrame:
    """A list of rows, an object of columns, or a row on each line."""
    is_lines = bool(JSON_LINES.match(text)) and "\n" in text.strip()
    refuse_large_table(source, text.count("{"), 1)
    try:
        lines = filter(str.strip, io.StringIO(text))
        rows = list(map(json.loads, lines)) if is_lines else json.loads(text)
        frame = pd.DataFrame(rows, dtype=object).infer_objects()
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{source} is no list of rows in JSON ({error}).") from None
    is_numbered = all(str(label).isdigit() for label in frame.index[:100])
    return frame.reset_index(drop=True) if is_numbered else frame


def frame_of(source: str, table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    refuse_large_table(source, *table.shape)
    return pd.DataFrame(_arrow("A Polars table").table(table).to_pandas(integer_object_nulls=True))


def _arrow(what: str) -> Any:
    try:
        return import_module("pyarrow")
    except ImportError:
        raise InputError(f"{what} needs the package pyarrow: pip install pyarrow") from None


@lru_cache(maxsize=1)
def _piped(stream: Any) -> bytes:
    """Kept, since a sweep reads its table several times."""
    if stream is None or stream.isatty():
        raise InputError("'-' reads the table from standard input, and nothing is piped into it.")
    return _within_limit("standard input", stream.buffer)


def _file_bytes(path: Path) -> bytes:
    try:
        path = path.expanduser() if path.parts[:1] == ("~",) else path
        if path.is_dir():
            raise InputError(f"{path} is a folder; give a table in it.")
        if not path.exists():
            nearest = did_you_mean(path.name, [each.name for each in path.parent.glob("*.*")])
            raise InputError(f"there is no file {str(path)!r}{nearest}")
        refuse_past_limit(path.name, path.stat().st_size, "bytes", "Save a part of it.")
        with path.open("rb") as file:
            return _within_limit(path.name, file)
    except OSError as error:
        raise InputError(f"cannot read {quoted(str(path))}: {error.strerror}.") from None


def _within_limit(subject: str, file: Any) -> bytes:
    content, most = io.BytesIO(), LIMITS["bytes"]
    while content.write(file.read(1 << 20)):
        if content.tell() > most:
            raise InputError(
                f"{subject} has too many bytes; the limit is {most:,}. Save a part of it."
            )
    return content.getvalue()


def _only_member(archive: zipfile.ZipFile) -> Any:
    """None for a workbook, which is an archive too."""
    names = [each for each in archive.namelist() if not re.search(r"/$|^__MACOSX/", each)]
    size = sum(each.file_size for each in archive.infolist())
    refuse_past_limit("the archive, unpacked,", size, "bytes", "Save a part of it.")
    if {"[Content_Types].xml", "content.xml"} & set(names):
        return None
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it must hold one table, and holds {some(names) or 'nothing'}")
    return archive.open(names[0])
