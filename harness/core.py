"""The types through which tasks, systems, metrics and the runner know each other."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from harness.judging.differential.source import SourceFunction
    from harness.judging.pool import WorkerPool
    from harness.judging.verdict import Verdict
    from harness.support.process_group import ProcessGroup
    from harness_tasks.data_files import DataFiles


Candidates = list[str]
"""A system's answers for one example, best first."""

Statistics = Sequence[float]
"""What a metric needs to know about one example to aggregate any sample of them."""


DEFAULT_SEED = 42
DEFAULT_SPLIT = "test"
EVALUATION_SPLITS = ("test", "valid")
DEFAULT_CORPUS = "codesearchnet"


class HarnessError(Exception):
    """A fault that the user can mend. The message names the cause and, where there is one, the remedy."""


def fingerprint(values: Iterable[Any]) -> str:
    """The SHA-256 of a sequence of JSON values."""
    digest, encode = hashlib.sha256(), json.JSONEncoder(sort_keys=True).encode
    for value in values:
        digest.update(encode(value).encode() + b"\n")
    return digest.hexdigest()


class Example(NamedTuple):
    """A function and its summary or translation. The code of a translation task is plain, not tokenized."""

    id: str
    source: str
    reference: str


class Declaration(NamedTuple):
    """The start of the translation that a benchmark asks for. A reply may continue it, or be the whole."""

    name: str
    text: str


class Turn(NamedTuple):
    reply: str
    feedback: str


class Conversation(NamedTuple):
    """A source, and each wrong translation of it so far."""

    source: str
    turns: Sequence[Turn] = ()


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
    other_metrics: tuple[str, ...] = ()
    """Those that can be asked for, beside the default ones."""
    template: str | None = None
    """How its benchmark asks a model for a translation."""
    whole_programs: bool = False
    origin: str | None = None
    """For a user's own task, what finds it again."""


@dataclass(frozen=True)
class ExecutionOptions:
    cache_dir: Path
    workers: int | None = None
    sandboxed: bool = True
    keeps_verdicts: bool = True
    """Whether each candidate's verdict is cached. A training loop would fill a disk with them."""


class Tests(Protocol):
    """The tests of one example."""

    @property
    def signature(self) -> str:
        """Names the kind of test in a score's signature."""

    @property
    def content(self) -> str:
        """The tests as text. Two scores are comparable only if this is the same for each example."""

    def prepare(self, pool: "WorkerPool") -> None:
        """Runs whatever holds the answers, before the methods below are used. This pool never runs a candidate."""
        return

    def run(self, code: str, pool: "WorkerPool") -> "Verdict": ...

    def judge(self, code: str, pool: "WorkerPool") -> "Verdict":
        """Returns the verdict that counts. A benchmark may have a rule that spares running the code."""
        return self.run(code, pool)

    def is_passed_by_a_constant(self, pool: "WorkerPool") -> bool:
        """Whether a candidate that always gives the first input's answer is known to pass."""
        return False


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
    tokenized: Mapping[Example, Example] = field(default_factory=dict, repr=False)
    """Each example in TransCoder's one-line format, if it came in that. Runs store and fingerprint that form."""
    tests: Mapping[str, Tests] = field(default_factory=dict, repr=False)
    """By id, for the examples that have any."""
    tested_by_target: Mapping[str, Collection[str]] = field(default_factory=dict, repr=False)
    """The ids that have tests in each target language, where the benchmark's tasks share their examples."""
    source_functions: Mapping[str, "SourceFunction"] = field(default_factory=dict, repr=False)
    """By id, for the examples whose source can be run and compared with a translation."""
    declarations: Mapping[str, Declaration] = field(default_factory=dict, repr=False)
    """By id."""
    whole: "Split | None" = field(default=None, repr=False)
    """The split that this one is a part of."""
    has_all_that_are_scored: bool = False
    """Whether it is a part only for lack of the examples that the chosen metrics leave out anyway."""
    digest: str | None = None
    """The fingerprint, where it is known without reading the examples."""
    most_pieces: int | None = None
    """Functions with more subword tokens are not trained on."""

    @cached_property
    def fingerprint(self) -> str:
        examples = self.as_stored().examples
        batches = (list(examples[first : first + 1000]) for first in range(0, len(examples), 1000))
        return self.digest or fingerprint(batches)

    def stored(self, example: Example) -> Example:
        """Returns the example in the form that runs store."""
        return self.tokenized[example] if self.tokenized else example

    def as_stored(self) -> "Split":
        return replace(self, examples=list(map(self.stored, self.examples)), tokenized={}) if self.tokenized else self

    def part(self, examples: Sequence[Example], note: str) -> "Split":
        if len(examples) == len(self.examples):
            return self
        return replace(self, examples=examples, official=False, notes=(*self.notes, note), whole=self.whole or self)

    def references_of(self, example: Example) -> tuple[str, ...]:
        """Returns all of an example's references, as they are stored."""
        return self.stored(example).reference, *self.other_references.get(example.id, ())

    def tested(self) -> list[Example]:
        return [example for example in self.examples if example.id in self.tests]


class Benchmark(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    def tasks(self) -> Sequence[Task]: ...

    def load(self, task: Task, split: str, files: "DataFiles") -> Split: ...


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

    def declarations(self, task: Task) -> Mapping[str, str]:
        """The start of each translation that the task asks for, by its source."""


@dataclass(frozen=True, eq=False)
class Stage:
    """A token of work that fills a folder, and is done once for each key."""

    name: str
    settings: Mapping[str, Any]
    """Everything but the parents that affects the folder's content, as JSON values."""
    build: Callable[["StageContext"], Mapping[str, Any] | None]
    """Fills the context's folder. What it returns is stored as the stage's report."""
    parents: tuple["Stage", ...] = ()
    operations: float = 0
    """Roughly how many floating-point operations the stage takes."""
    on_device: bool = False
    """Whether it runs a model: it wants a GPU, and all processes build it together."""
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
class StageContext:
    """What a stage's `build` is given."""

    name: str
    folder: Path
    """Holds whatever an interrupted attempt at the same stage left."""
    need: Callable[[Stage], Path]
    """Gives another stage's folder, building it first if it is not cached."""
    processes: "ProcessGroup"
    reuse: bool = False
    """Whether the user vouches that a system's earlier answers still stand."""

    @property
    def cache(self) -> Path:
        """The cache's folder, for what outlives one stage."""
        return self.folder.parents[1]


@dataclass(frozen=True)
class Plan:
    """How a system will do one task."""

    model: Stage | None
    predict: Callable[[StageContext, Sequence[str]], Iterator[tuple[int, Prediction]]]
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
    reads_tokens: bool = False
    """Whether `predict` wants the code of a translation task in TransCoder's one-line format."""
    backbone: Stage | None = None
    """The pretrained model that `model` adapts."""
    training_data: Sequence[Mapping[str, Any]] = ()
    """The records of what a model that was trained elsewhere has learned from."""
    repairs: int = 0
    """How many times a wrong translation is sent back."""
    repair: Callable[[StageContext, Sequence[Conversation]], Iterator[tuple[int, Prediction]]] | None = None


class System(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> Mapping[str, Any]: ...

    @property
    def notes(self) -> Sequence[str]:
        """How this system departs from the one that its name stands for."""

    def plan(self, task: Task, corpus: Corpus) -> Plan: ...
