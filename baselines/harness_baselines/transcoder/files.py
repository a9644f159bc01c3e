"""A model's files: the user's own, or released ones that are downloaded once."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.core import HarnessError, Stage, StageContext
from harness.support.files import file_digest, replacing
from harness.support.terminal import log
from harness.support.text import one_line

_ELSEWHERE = "the model and its fastBPE codes elsewhere and pass --set checkpoint=FILE --set codes=FILE."


class File(NamedTuple):
    identity: str
    """Changes with the file."""
    path: Callable[[StageContext], Path]
    stage: Stage | None = None


def given(name: str) -> File:
    path = Path(name).expanduser()
    if not path.is_file():
        raise HarnessError(f"There is no file {path}.")
    try:
        return File(file_digest(path), lambda context: path)
    except OSError as error:
        raise HarnessError(f"Cannot read {path}: {error.strerror}.") from None


def released(url: str, read: Callable[[Path], object]) -> File:
    """No checksum is known, so a download is used only if `read` accepts it."""
    name = url.rpartition("/")[2]

    def download(context: StageContext) -> dict[str, str]:
        import pooch

        path = context.folder / name
        with suppress(OSError, HarnessError):  # The fault may have been the reader's, and be mended by now.
            read(path)
            return {"sha256": file_digest(path)}
        log(f"Downloading {url}")
        try:
            with replacing(path) as file:
                pooch.HTTPDownloader(chunk_size=2**20)(url, file, None)
        except OSError as error:
            raise HarnessError(
                f"Cannot download {url} ({one_line(error)[:200]}). Connect to the network, or download {_ELSEWHERE}"
            ) from error
        try:
            read(path)
        except HarnessError as error:
            raise HarnessError(f"{error} The download is kept. Try again, or download {_ELSEWHERE}") from error
        return {"sha256": file_digest(path)}

    stage = Stage(f"download {name}", {"url": url}, download)
    return File(url, lambda context: context.need(stage) / name, stage)
