"""Where a benchmark finds its files."""

from dataclasses import dataclass
from pathlib import Path

from harness.core import HarnessError
from harness.support.terminal import log
from harness.support.text import one_line
from harness_tasks.sources import Folder, Source


@dataclass(frozen=True)
class DataFiles:
    source: Source
    cache_dir: Path

    def locate(self, folder: str, name: str, url: str, sha256: str) -> Path:
        """Returns a file from the user's data folder or, if there is none, from the cache, downloading it once."""
        if not isinstance(self.source, Folder):
            return self._download(folder, name, url, sha256)
        for path in (self.source.path / folder / name, self.source.path / name):
            if path.exists():
                return path
        raise HarnessError(f"{self.source.path} has no {folder}/{name}. Without --data-dir, it is downloaded.")

    def origin(self, folder: str) -> str:
        """Says where a benchmark's files are."""
        return str((self.source.path if isinstance(self.source, Folder) else self.cache_dir) / folder)

    def _download(self, folder: str, name: str, url: str, sha256: str) -> Path:
        import pooch

        if not (self.cache_dir / folder / name).exists():
            log(f"Downloading {url}")
        pooch.get_logger().setLevel("WARNING")
        try:
            return Path(pooch.retrieve(url, f"sha256:{sha256}", fname=name, path=self.cache_dir / folder))
        except (OSError, ValueError) as error:
            raise HarnessError(
                f"Cannot download {url} ({one_line(error)[:200]}). Connect to the network, or download it "
                f"elsewhere and pass --data-dir with the file as {folder}/{name}."
            ) from error
