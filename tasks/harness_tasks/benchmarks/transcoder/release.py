"""TransCoder's released files: the parallel functions, and the archive of test scripts."""

import hashlib
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from harness.core import HarnessError
from harness.support.rows import limited_lines
from harness_tasks.data_files import DataFiles

LANGUAGES = ("java", "python", "cpp")
_LARGEST_FILE = 2**26

# TransCoder's evaluation set, from two mirrors at fixed commits: each file's address and SHA-256.
SCRIPTS_ARCHIVE = "transcoder_evaluation_gfg.zip"
_GITHUB = "https://raw.githubusercontent.com"
_FUNCTIONS = "PootieT/explain-then-translate/e70aa9145abb8f6626841e1df684ca76c8bf83f0/CodeGenMirror/data"
TRANSCODER_FILES = {
    SCRIPTS_ARCHIVE: (
        f"{_GITHUB}/wasiahmad/SumGenToBT/a119128cdfba9b3d32f34043a9c27978eb8749f8/data/{SCRIPTS_ARCHIVE}",
        "a4e55b8a65a7765979ebaaa165e6597030c1fa57b37c04b1d01a665310465cd2",
    )
} | {
    name: (f"{_GITHUB}/{_FUNCTIONS}/transcoder_test_set/{name}", digest)
    for name, digest in {
        "transcoder_test.cpp.tok": "cf47142642a882196bbce4b636e6a21bb3bcbef824cb972cb44d60b49b3a2fee",
        "transcoder_test.java.tok": "f0520472aab6c18c4c421d844774268b911c6b58299cfc5efd26f6e25a82dd92",
        "transcoder_test.python.tok": "df0c32a2d03fff8c33cfa459f3d67ea2a6caa388cf3a71122aaf8e442c597a72",
        "transcoder_valid.cpp.tok": "904e9f8d0fff17350733a5926acf8de73b1b462f3553003a1f11e5fc37b02eb4",
        "transcoder_valid.java.tok": "e776a04a74b15cd6fd5eb18e63ca5097a55eecba27b006b3bcbab2ce8175e53e",
        "transcoder_valid.python.tok": "55b3edb9b0966f73abd979fdef65d59dfffb6fba9623ce8432dd049e90d05375",
    }.items()
}


def locate(name: str, files: DataFiles) -> Path:
    return files.locate("transcoder", name, *TRANSCODER_FILES[name])


def read_functions(path: Path) -> tuple[dict[str, str], str]:
    """Returns the functions by id, and the file's digest without a byte-order mark, CRLF or empty rows."""
    functions, digest = {}, hashlib.sha256()
    for number, line in enumerate(limited_lines(path, _LARGEST_FILE), 1):
        if line.isspace():
            continue
        id, bar, code = (part.strip() for part in line.partition("|"))
        if not bar or not id:
            raise HarnessError(f"{path}, line {number}: expected an id, a bar and a function.")
        if id in functions:
            raise HarnessError(f"{path}, line {number}: the id {id[:120]!r} is repeated.")
        functions[id] = code
        digest.update(line.rstrip("\n").encode() + b"\n")
    if not functions:
        raise HarnessError(f"{path} holds no functions.")
    return functions, digest.hexdigest()


def read_scripts(archive: Path, ids: Collection[str]) -> dict[str, dict[str, str]]:
    """Returns the scripts by language and id."""
    scripts: dict[str, dict[str, str]] = {language: {} for language in LANGUAGES}
    try:
        with zipfile.ZipFile(archive) as files:
            if sum(member.file_size for member in files.infolist()) > _LARGEST_FILE:
                raise ValueError(f"it unpacks past the limit of {_LARGEST_FILE:,} bytes")
            for member in files.infolist():
                path = PurePosixPath(member.filename)
                if path.parent.name in scripts and path.stem in ids:
                    scripts[path.parent.name][path.stem] = script = (
                        files.read(member).decode("utf-8-sig").replace("\r\n", "\n")
                    )
                    if "TOFILL" not in script:
                        raise ValueError(f"{path} has no TOFILL line")
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError) as error:
        raise HarnessError(f"Cannot read {archive}: {error}.") from error
    return scripts
