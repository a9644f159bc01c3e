"""Reads a checkpoint in the format of PyTorch before 1.6, and runs none of it.

From 2.16, torch reads that format only by running its pickle. The file is five pickles (a magic number, a version,
facts about the machine, the content, and the storages' keys), and then each storage's length and bytes.
"""

import pickle
from collections import OrderedDict
from collections.abc import Collection
from pathlib import Path
from typing import Any, BinaryIO

import torch

_MAGIC = pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2)[2:]
_STORAGES = {
    f"torch.{name}Storage": dtype
    for name, dtype in {
        "Float": torch.float32,
        "Half": torch.float16,
        "BFloat16": torch.bfloat16,
        "Double": torch.float64,
        "Long": torch.int64,
        "Int": torch.int32,
        "Short": torch.int16,
        "Char": torch.int8,
        "Byte": torch.uint8,
        "Bool": torch.bool,
    }.items()
}
_PLAIN_DATA = ("_codecs.encode", "__builtin__.set", "collections.Counter", "torch.Size", "torch.device")
"""Harmless, but no part of any weights."""


class Inert:
    """Takes the place of a pickled class or function."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: object) -> None: ...


class _StoredTensor(Inert):
    """Its arguments are a storage's key, an offset, a shape and strides."""


def is_legacy(path: Path) -> bool:
    with path.open("rb") as file:
        return _MAGIC in file.read(32)


def read_legacy(path: Path, inert: Collection[str] = ()) -> Any:
    """The content, with the tensors of its dictionaries. It may name only torch's own functions, and those `inert`."""
    with path.open("rb") as file:
        shapes: dict[str, tuple[torch.dtype, int]] = {}
        _, _, _, content, keys = (_Unpickler(file, shapes, inert).load() for _ in range(5))
        if sum(8 + shapes[key][0].itemsize * abs(shapes[key][1]) for key in keys) > path.stat().st_size - file.tell():
            raise EOFError(f"{path.name} is cut short")
        storages = {key: _storage(file, *shapes[key]) for key in keys}
    waiting, seen = [content], {id(content)}
    while waiting:
        for name, value in (mapping := waiting.pop()).items():
            if isinstance(value, _StoredTensor):
                key, offset, shape, strides = value.arguments[:4]
                mapping[name] = storages[key].as_strided(shape, strides, offset)  # It checks the bounds.
            elif isinstance(value, dict) and id(value) not in seen:
                seen.add(id(value))
                waiting.append(value)
    return content


def _storage(file: BinaryIO, dtype: torch.dtype, length: int) -> torch.Tensor:
    if int.from_bytes(file.read(8), "little") != length:
        raise ValueError("a storage has another length than its tensors expect")
    storage = torch.empty(length, dtype=dtype)
    file.readinto(storage.view(torch.uint8).numpy())  # type: ignore[attr-defined]
    return storage


class _Unpickler(pickle.Unpickler):
    """Builds plain data alone. No real tensor exists until the pickle has ended."""

    def __init__(self, file: BinaryIO, shapes: dict[str, tuple[torch.dtype, int]], inert: Collection[str]) -> None:
        super().__init__(file, encoding="utf-8")
        self._shapes = shapes
        self._allowed: dict[str, Any] = {
            **dict.fromkeys([*_PLAIN_DATA, *inert], Inert),
            **_STORAGES,
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor_v2": _StoredTensor,
            "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
        }

    def find_class(self, module: str, name: str) -> Any:
        if (found := self._allowed.get(f"{module}.{name}")) is None:
            called = name if module in ("builtins", "__builtin__") else f"{module}.{name}"
            raise pickle.UnpicklingError(f"Unsupported GLOBAL {called} in the checkpoint")  # As torch words it.
        return found

    def persistent_load(self, storage: Any) -> str:
        _, dtype, key, _, length, view = storage
        if view is not None:
            raise pickle.UnpicklingError("a storage is a view of another, which no PyTorch since 0.4 writes")
        self._shapes[key] = dtype, length
        return key
