"""Monolingual corpora. Their modules are slow to load, so each function imports its own."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.support.text import as_list

if TYPE_CHECKING:
    from harness_tasks.corpora.imported import ImportedCorpus


def import_corpus(
    paths: Sequence[Location],
    *,
    name: str | None = None,
    language: str | None = None,
    most_pieces: int = 256,
    cache_dir: Location | None = None,
) -> "ImportedCorpus":
    """Stores the standalone functions of these files and folders, for the setting `corpus`."""
    from harness_tasks.corpora import imported

    sources = [as_path(path).resolve() for path in as_list(paths)]
    name = name or re.sub(r"[^\w-]+", "-", sources[0].name.partition(".")[0])
    return imported.import_corpus(sources, name, language, most_pieces, cache_folder(cache_dir))


def corpora(cache_dir: Location | None = None) -> list["ImportedCorpus"]:
    from harness_tasks.corpora.imported import ImportedCorpus, imported_corpora

    return list(map(ImportedCorpus.load, imported_corpora(cache_folder(cache_dir)).values()))


def contamination(
    corpus: Location, *, data_dir: Location | None = None, cache_dir: Location | None = None
) -> dict[str, int]:
    """How many of a corpus's functions match a valid or test function, in each language."""
    from harness_tasks.corpora.documents import LANGUAGES
    from harness_tasks.corpora.functions import Functions

    functions = Functions(data_source(data_dir), cache_folder(cache_dir))
    return {each: functions.decontaminated(functions.monolingual(each, str(corpus))).removed for each in LANGUAGES}
