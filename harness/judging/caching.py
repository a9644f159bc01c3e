"""Keeps what running programs has shown, for as long as the same code and toolchain would show the same."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from harness.cache.results import CachedResult
from harness.judging.pool import WorkerPool
from harness.support.files import source_digest

_CODE = [Path(__file__).parents[1] / name for name in ("judging", "languages", "sandbox")]


def cached(pool: WorkerPool, kind: str, key: Sequence[Any], compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """A result is not kept if a program behind it met the wall limit: that may have been the machine's fault."""
    if kind in ("verdicts", "findings") and not pool.options.keeps_verdicts:
        return compute()
    setting = source_digest(*_CODE), pool.toolchain.version, astuple(pool.limits), pool.options.sandboxed
    entry = CachedResult.of(pool.options.cache_dir / kind, [setting, *key])
    if (stored := entry.read()) is not None:
        return stored
    stalls = pool.thread.stalls
    value = json.loads(json.dumps(compute()))  # As it would be read back.
    if pool.thread.stalls == stalls:
        entry.write(value)
    return value
