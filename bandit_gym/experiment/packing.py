"""Pickling a job, with the user's code in it, for another process."""

import io
import marshal
from types import CodeType
from typing import Any

import cloudpickle


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # Cloudpickle alone drops the file's name, which tracebacks and warnings need.
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def pack(value: object) -> bytes:
    """Bytes that `pickle.loads` turns back into the value."""
    packed = io.BytesIO()
    Packer(packed).dump(value)
    return packed.getvalue()
