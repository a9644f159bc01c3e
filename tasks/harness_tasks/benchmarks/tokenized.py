"""From examples in TransCoder's one-line format to examples of plain code."""

from dataclasses import replace
from pathlib import Path

from harness import languages
from harness.cache.results import CachedResult
from harness.core import Example, Split, Task
from harness.languages.forms import as_plain
from harness.support.files import source_digest


def detokenized(task: Task, split: Split, cache_dir: Path | None = None) -> Split:
    """Returns the split with plain code. That takes half a second for a thousand examples, so it can be cached."""
    assert task.target
    key = [source_digest(Path(languages.__file__).parent), task.language, task.target, split.fingerprint]
    entry = CachedResult.of(cache_dir / "plain-code", key) if cache_dir else None
    if not (rows := entry and entry.read()):
        rows = [(id, as_plain(task.language, code), as_plain(task.target, other)) for id, code, other in split.examples]
        if entry:
            entry.write(rows)
    examples = [Example(*row) for row in rows]
    return replace(split, examples=examples, tokenized=dict(zip(examples, split.examples, strict=True)))
