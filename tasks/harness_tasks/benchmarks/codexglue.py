"""CodeXGLUE's code-to-text tasks (Lu et al., 2021). A split is prepared once, and recognised if it is official."""

import hashlib
from collections.abc import Sequence

from harness.cache.stages import StageCache
from harness.core import EVALUATION_SPLITS, Example, HarnessError, Split, Stage, StageContext, Task
from harness.languages import language_title
from harness.support.terminal import log
from harness.support.text import one_of
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import LANGUAGES, Source

OFFICIAL_TRAIN_ROWS = {
    "ruby": 24_927,
    "javascript": 58_025,
    "go": 167_288,
    "python": 251_820,
    "java": 164_923,
    "php": 241_241,
}
# Rows, and the SHA-256 of the references joined by newlines, of CodeXGLUE's code-to-text splits.
OFFICIAL_SPLITS = {
    ("ruby", "valid"): (1_400, "42eda5c95a0ca1c29d5e566caa751bb2f5d609afba7dded5ec6f87eba095953f"),
    ("ruby", "test"): (1_261, "63b830f02e458a0208c395f3d4150cdd319d9e10f7d6c5d27728134e104e324d"),
    ("javascript", "valid"): (3_885, "2c170ca0f43718369ea58c44a63d2311ab558a985cf0850045d6ece6d45c28cc"),
    ("javascript", "test"): (3_291, "1c82eccbd7b74177e50256d37575a0d34cc3023eaf41bb748461c6f0a10c6bc7"),
    ("go", "valid"): (7_325, "9acd4ccf259409c492c15917ee3a0d03604f16b6eeab807de45bcb33dcd5ec79"),
    ("go", "test"): (8_122, "2f9367e73661ce1cce335aaffb507817b67930ebfe921ab054be9a5ce07d6f1b"),
    ("python", "valid"): (13_914, "3541ad96efbb36b31341428ca8b546d483c10bc3657fcb18e7da0fd644633364"),
    ("python", "test"): (14_918, "ffc035939a9a99feb34f844c3a1f936864e808f8afa0b55b2f5c7700b6cf96cc"),
    ("java", "valid"): (5_183, "819d549e7f51c11eed3825294a9d84b0bd2f2a3b700951757b1e79fc696d5b0f"),
    ("java", "test"): (10_955, "1f28d732cab5449721c5eaf064a6f079aa48fa7571231f2fea64045b2729dd4f"),
    ("php", "valid"): (12_982, "31a7859f605a6548678343c7ae52b7845c35ce565c60083115e750993dd982c4"),
    ("php", "test"): (14_014, "daa54dad0d1f1145101b405a4e4308cb9dac40efad85336b6810cf635febb4b7"),
}


class CodeXGlue:
    name = "codexglue"
    description = "CodeXGLUE's CodeSearchNet: functions with their summaries"

    def tasks(self) -> list[Task]:
        return [
            Task(f"{language}-summ", language, f"Summarize a {language_title(language)} function", ("smoothed_bleu",))
            for language in LANGUAGES
        ]

    def load(self, task: Task, split: str, files: DataFiles) -> Split:
        return Summaries(files.source, StageCache(files.cache_dir)).split(task.language, split)


class Summaries:
    """A source's splits."""

    def __init__(self, source: Source, cache: StageCache) -> None:
        self._source = source
        self._cache = cache
        self._splits: dict[tuple[str, str], Split] = {}

    def train(self, language: str) -> Split:
        return self.split(language, "train")

    def valid(self, language: str) -> Split:
        return self.split(language, "valid")

    def split(self, language: str, name: str) -> Split:
        if (language, name) not in self._splits:
            examples = self._examples(one_of(language, LANGUAGES, "language"), name)
            if not examples:
                raise no_examples(self._source, language, name)
            self._splits[language, name] = (
                self._decontaminated(language, examples)
                if name == "train"
                else evaluation_split(language, name, examples, self._source.origin, self._source.notes)
            )
        return self._splits[language, name]

    def _examples(self, language: str, name: str) -> list[Example]:
        identity = self._source.identity(language, name)
        if identity is None:
            return []

        def prepare(context: StageContext) -> None:
            log(f"Reading {language} {name} from {self._source.origin}", "dim")
            with (context.folder / "pairs.tsv").open("w", encoding="utf-8") as file:
                file.writelines(f"{code}\t{summary}\n" for code, summary in self._source.read(language, name))

        folder = self._cache.need(Stage(f"{language} {name} text", {"text": 1, "source": identity}, prepare))
        with (folder / "pairs.tsv").open(encoding="utf-8") as file:
            return [Example(str(row), *line[:-1].split("\t")) for row, line in enumerate(file)]

    def _decontaminated(self, language: str, examples: Sequence[Example]) -> Split:
        held_out = [example for name in EVALUATION_SPLITS for example in self._examples(language, name)]
        official = len(examples) == OFFICIAL_TRAIN_ROWS[language]
        return decontaminated(language, examples, held_out, self._source.origin, official)


def decontaminated(
    language: str, train: Sequence[Example], held_out: Sequence[Example], origin: str, official: bool = False
) -> Split:
    sources = {example.source for example in held_out}
    kept = [example for example in train if example.source not in sources]
    if not kept:
        raise HarnessError(f"Every {language} training function is also in the valid or test split.")
    return Split(language, "train", kept, origin, official, removed=len(train) - len(kept))


def no_examples(source: Source, language: str, name: str) -> HarnessError:
    return HarnessError(
        f"{source.origin} has no {language} {name} examples. Expected codexglue/{language}/{name}"
        f".jsonl or shards such as codesearchnet/{language}_{name}_0.jsonl, plain or gzipped."
    )


def evaluation_split(
    language: str, name: str, examples: Sequence[Example], origin: str, notes: tuple[str, ...] = ()
) -> Split:
    """Refuses examples that are recognisably another official split: their score would carry the wrong label."""
    text = "\n".join(example.reference for example in examples)
    facts = len(examples), hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    for other, official in OFFICIAL_SPLITS.items():
        if facts == official and other != (language, name):
            raise HarnessError(f"{origin} gives the official {' '.join(other)} split as {language} {name}.")
    return Split(language, name, examples, origin, facts == OFFICIAL_SPLITS.get((language, name)), notes=notes)
