"""A folder of outputs: a file for each example, or a file or folder for each split."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from harness.core import HarnessError
from harness.predictions.entries import Entry
from harness.support.rows import CHARACTERS_FOR_A_LINE, SPLITS, limited_lines

MOST_FILES = 2**16

_LITTER = ("thumbs.db", "desktop.ini")
_REFERENCES = re.compile(r"(?<![a-z])(?:gold|refs?|references?|src|sources?|ids)(?![a-z])")
_NOT_OUTPUTS = (".log", ".bin", ".pt", ".safetensors")
_MOST_BESIDE_SPLITS = 40


def listed(folder: Path) -> list[Path]:
    paths = sorted(islice(folder.iterdir(), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise HarnessError(f"{folder} is past the limit of {MOST_FILES:,} files.")
    return [path for path in paths if not path.name.startswith(".") and path.name.lower() not in _LITTER]


def part_for(folder: Path, split: str, as_references: bool) -> Path | None:
    """The file or folder that is named after the split, if the folder is divided so."""
    paths = listed(folder)
    named = {path: own for path in paths if (own := _split_of(path)) and path.suffix not in _NOT_OUTPUTS}
    if not named or len(paths) > _MOST_BESIDE_SPLITS or any(re.search(r"_[2-9]\.", path.name) for path in named):
        return None
    if (folder / "test_1.output").exists():  # CodeXGLUE's scripts number the files that they decode, valid first.
        named = {
            path: "valid" if path.stem == "test_0" else "test" for path in named if path.stem in ("test_0", "test_1")
        }
    fitting = [path for path, own in named.items() if own == split]
    found = [path for path in fitting if bool(_REFERENCES.search(path.name.lower())) == as_references]
    found = found or (fitting if as_references else [])
    if len(found) != 1:
        held = ", ".join(path.name for path in found or named)
        count = "several files" if found else "nothing"
        raise HarnessError(f"{folder} has {count} for the {split} split: it holds {held}. Name one file.")
    return found[0]


def _split_of(path: Path) -> str | None:
    splits = {SPLITS[word] for word in re.findall("[a-z]+", path.name.lower()) if word in SPLITS}
    return splits.pop() if len(splits) == 1 and not path.stem.isupper() else None


def example_files(folder: Path, most: int) -> Iterator[Entry]:
    size = 0
    for file in filter(Path.is_file, listed(folder)):
        text = "".join(limited_lines(file, most))
        size += max(len(text), CHARACTERS_FOR_A_LINE * text.count("\n"))
        if size > most:
            raise HarnessError(f"The files of {folder} are together past the limit on the size of one file.")
        yield Entry(Path(re.sub(r"(?i)\.gz$", "", file.name)).stem, [text], str(file))
