"""The types through which tasks, systems, metrics and the runner know each other."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")

Candidates = list[str]
"""A system's answers for one example, best first."""

Statistics = Sequence[float]
"""What a metric needs to know about one example to aggregate any sample of them."""


OUTCOMES = ("success", "failure", "error", "timeout")
EXTERNAL = "evaluate:"
"""Starts the name of a metric from the `evaluate` library."""
EQUIVALENCE_VERSION = 1
"""Of its inputs and of all its rules."""
RESAMPLES = 1000
DEFAULT_SEED = 42
DEFAULT_SPLIT = "test"
DEFAULT_CORPUS = "codesearchnet"


class HarnessError(Exception):
    """A fault that the user can mend. The message names the cause and, where there is one, the remedy."""


def one_line(message: object) -> str:
    """For quoting a library's or a program's message in one of ours."""
    return " ".join(str(message).split())


def canonical(text: str) -> str:
    """One form for all texts that Unicode calls equal, such as é as one character or as two."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def known(name: str, names: Collection[str], kind: str) -> str:
    """Returns `name` if it is one of `names`, and otherwise refuses it with the nearest one."""
    if name in names:
        return name
    hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name.lower(), names, n=1))
    raise HarnessError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def listed(given: Any) -> list[Any]:
    """Where several are expected, one name, path or number is not its own letters or digits."""
    return [] if given is None else [given] if isinstance(given, str | int | PathLike) else list(given)


def language_title(language: str) -> str:
    return {"javascript": "JavaScript", "php": "PHP", "cpp": "C++", "csharp": "C#"}.get(language, language.title())


def languages_in(task: str) -> tuple[str, str | None]:
    """The language and the target that a built-in task's name gives."""
    language, _, target = task.removesuffix("-summ").partition("-to-")
    return language, target or None


def fingerprint(values: Iterable[Any]) -> str:
    """The SHA-256 of a sequence of JSON values."""
    digest, encode = hashlib.sha256(), json.JSONEncoder(sort_keys=True).encode
    for value in values:
        digest.update(encode(value).encode() + b"\n")
    return digest.hexdigest()


class Example(NamedTuple):
    id: str
    source: str
    reference: str


class Prediction(NamedTuple):
    candidates: Candidates
    details: Mapping[str, Any] = {}
    """More fields for the example's row in the run, as JSON values."""


@dataclass(frozen=True)
class Task:
    name: str
    language: str
    description: str
    metrics: tuple[str, ...]
    target: str | None = None
    """The language to translate into; None for summarization."""
    has_train_split: bool = True


@dataclass(frozen=True)
class ExecutionOptions:
    cache_dir: Path
    workers: int | None = None
    sandboxed: bool = True


class Evidence(NamedTuple):
    """What the benchmark shows of a function's inputs."""

    scripts: Mapping[str, str] = {}
    """By language."""
    java: str | None = None
    """For a Python function, the same problem's in Java, which has types."""


@dataclass(frozen=True)
class Split:
    language: str
    name: str
    examples: Sequence[Example] = field(repr=False)
    origin: str
    official: bool
    """Whether these are the examples of the whole official split."""
    removed: int = 0
    """How many training examples were left out because an evaluation split has them too."""
    notes: tuple[str, ...] = ()
    """What a reader of any score on these examples must be told."""
    other_references: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """By id, for the examples that have several."""
    scripts: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Test scripts, by id, for the examples that have one."""
    evidence: Mapping[str, Evidence] = field(default_factory=dict, repr=False)
    whole: "Split | None" = field(default=None, repr=False)
    """The split that this one is a part of."""
    digest: str | None = None
    """The fingerprint, where it is known without reading the examples."""
    most_pieces: int | None = None
    """Longer functions are not trained on."""

    @cached_property
    def fingerprint(self) -> str:
        batches = (list(self.examples[first : first + 1000]) for first in range(0, len(self.examples), 1000))
        return self.digest or fingerprint(batches)

    def part(self, examples: Sequence[Example], note: str) -> "Split":
        if len(examples) == len(self.examples):
            return self
        return replace(self, examples=examples, official=False, notes=(*self.notes, note), whole=self.whole or self)

    def references_of(self, example: Example) -> tuple[str, ...]:
        return example.reference, *self.other_references.get(example.id, ())

    def scripted(self) -> list[Example]:
        return [example for example in self.examples if example.id in self.scripts]


class Corpus(Protocol):
    """All that a system may learn from. It has no way to ask for test references."""

    def train(self, language: str) -> Split: ...

    def valid(self, language: str) -> Split: ...

    def documented(self, language: str, name: str, decontaminate: bool) -> Split:
        """The train or valid functions, tokenized as translation's are, and their summaries."""

    def monolingual(self, language: str, corpus: str, decontaminate: bool) -> Split:
        """Tokenized standalone functions."""

    def parallel(self, source: str, target: str) -> Split:
        """The valid split of a translation task, for choosing a checkpoint."""

    def solved(self, task: Task, name: str) -> Split:
        """The task's own train or valid split, to show a model or to search."""


@dataclass(frozen=True)
class Team:
    """The processes that do one command together, each on its own device."""

    rank: int = 0
    size: int = 1
    gathered: Callable[[Any], list[Any]] = lambda value: [value]
    """Waits until every process has given a value, and gives each of them all the values."""

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.rank :: self.size]

    def joined(self, own: Iterable[T]) -> list[T]:
        return [item for part in self.gathered(list(own)) for item in part]

    def told(self, value: T) -> T:
        """The leader's value."""
        return self.gathered(value)[0]


ALONE = Team()


@dataclass(frozen=True, eq=False)
class Stage:
    """A piece of work that fills a folder, and is done once for each key."""

    name: str
    settings: Mapping[str, Any]
    """Everything but the parents that affects the folder's content, as JSON values."""
    build: Callable[["Workspace"], Mapping[str, Any] | None]
    """Fills the workspace's folder. What it returns is stored as the stage's report."""
    parents: tuple["Stage", ...] = ()
    operations: float = 0
    """Roughly how many floating-point operations the stage takes."""
    on_device: bool = False
    """Whether it runs a model: it wants a GPU, and a team builds it together."""
    private: bool = False
    """Whether its settings may hold a key, and so are not stored."""

    @cached_property
    def key(self) -> str:
        return fingerprint([self.settings, *(parent.key for parent in self.parents)])[:20]

    def lineage(self) -> list["Stage"]:
        """This stage's ancestors and then itself, each once, parents first."""
        stages = [*(stage for parent in self.parents for stage in parent.lineage()), self]
        return list({stage.key: stage for stage in stages}.values())


@dataclass(frozen=True)
class Workspace:
    name: str
    folder: Path
    """Holds whatever an interrupted attempt at the same stage left."""
    need: Callable[[Stage], Path]
    """Gives another stage's folder, building it first if it is not cached."""
    team: Team = ALONE
    reuse: bool = False
    """Whether the user vouches that a system's earlier answers still stand."""

    @property
    def cache(self) -> Path:
        """For what outlives one stage."""
        return self.folder.parents[1]


@dataclass(frozen=True)
class Plan:
    """How a system will do one task."""

    model: Stage | None
    predict: Callable[[Workspace, Sequence[str]], Iterator[tuple[int, Prediction]]]
    """Each source's index and prediction, in any order."""
    decoding: Mapping[str, Any]
    """Everything but the model that affects `predict`."""
    warning: Callable[[Sequence[Stage]], str | None] = lambda pending: None
    """What the user should know before these stages start."""
    sampled: bool = False
    """Whether an example's candidates are independent samples, rather than ranked."""
    notes: Sequence[str] = ()
    opaque: bool = False
    """Whether the system can change with no sign of it in `decoding`, as a program, a plug-in or an endpoint can."""
    prompt: str | None = None
    """The template that a model is asked with."""
    heading: str = "Plan"
    """Printed above the stages."""
    on_device: bool = True
    """Whether `predict` runs a model in this process."""
    training_data: Sequence[Mapping[str, Any]] = ()
    """The records of what a model that was trained elsewhere has learned from."""


class System(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, Any]: ...

    @property
    def notes(self) -> Sequence[str]:
        """How this system departs from the one that its name stands for."""

    def plan(self, task: Task, corpus: Corpus) -> Plan: ...
