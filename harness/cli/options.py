"""Options that several commands share."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from harness.core import HarnessError

Task = Annotated[str, Option(help="A task from `harness list`, such as ruby-summ, or your own file or folder.")]
Split = Annotated[str, Option(help="test or valid.")]
System = Annotated[
    str, Option(help="One from `harness list`, such as advfusion or hf:NAME; file.py:function; or an exported folder.")
]
Preset = Annotated[str, Option(help="paper, small or tiny.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting; see `harness list SYSTEM`.")
]
Limit = Annotated[int | None, Option(metavar="N", help="Score only the first N examples.")]
Metrics = Annotated[str, Option(help="Ours or evaluate:NAME, separated by commas. By default, all of the task's.")]
Sample = Annotated[int | None, Option(metavar="N", help="Score a random N examples, the same for every system.")]
Ids = Annotated[Path | None, Option(metavar="FILE", help="Score the examples with these ids, given one a line.")]
Reuse = Annotated[bool, Option("--reuse", help="Take a plug-in's, program's or endpoint's earlier answers as current.")]
Workers = Annotated[int | None, Option(help="Candidates executed at once. By default, one a core.")]
NoSandbox = Annotated[bool, Option("--no-sandbox", help="Run generated code with your own rights.")]
Json = Annotated[bool, Option("--json", help="Print each run as one line of JSON instead of a leaderboard.")]
DataDir = Annotated[Path | None, Option(envvar="HARNESS_DATA_DIR", help="Read data from here instead of the hub.")]
RunsDir = Annotated[Path, Option(help="Where runs are stored.")]
CacheDir = Annotated[Path | None, Option(envvar="HARNESS_CACHE_DIR", help="Where data and trained stages are kept.")]


class Command(TyperCommand):
    """Refuses an option that takes one value and is given two, of which the parser would keep only the last."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
        for option in self.params:
            values = {value for word, value in pairwise(words) if word in option.opts and word.startswith("--")}
            if len(values) > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise HarnessError(f"{option.opts[0]} takes one value, and is given {len(values)}.")
        return super().parse_args(context, arguments)


def listed(names: str) -> list[str]:
    return [name for part in names.split(",") if (name := part.strip())]


def pairs(texts: list[str] | None) -> list[tuple[str, str]]:
    parts = [text.partition("=") for text in texts or []]
    if lacking := [key for key, equals, _ in parts if not equals]:
        raise HarnessError(f"Write {lacking[0]!r} as KEY=VALUE.")
    return [(key.strip(), value.strip()) for key, _, value in parts]


def mapping(texts: list[str] | None) -> dict[str, str]:
    values = dict(pairs(texts))
    if repeated := [key for key, value in pairs(texts) if values[key] != value]:
        raise HarnessError(f"{repeated[0]} is given two values.")
    return values
