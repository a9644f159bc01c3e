"""Reading the harness's own JSON records, each of which states the version of its format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from harness.core import HarnessError

M = TypeVar("M", bound=BaseModel)


def check_format(record: Mapping[str, Any], path: Path, newest: int) -> None:
    if record.get("format", newest) > newest:
        raise HarnessError(f"{path} has format {record['format']}, which needs a newer harness.")


def read_record(path: Path, newest: int, remedy: str = "") -> dict[str, Any]:
    try:
        record = dict(json.loads(path.read_bytes()))
        check_format(record, path, newest)
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise _damaged(path, f"cannot read {path.name} ({error})", remedy) from None
    return record


def read_model(kind: type[M], path: Path, newest: int, remedy: str = "") -> M:
    """Returns a validated record. If it has a field `path`, that is set to the file's folder."""
    try:
        return kind.model_validate(read_record(path, newest, remedy) | {"path": path.parent})
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(path, f"{fault['loc'][0]} in {path.name}: {fault['msg']}", remedy) from None


def _damaged(path: Path, cause: str, remedy: str) -> HarnessError:
    return HarnessError(f"{path.parent} is damaged: {cause}. {remedy}".strip())
