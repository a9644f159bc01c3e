"""Writing a figure to the file that a user names."""

from pathlib import Path

from matplotlib.figure import Figure

from harness.support.files import replacing
from harness.support.text import one_of


def picture_format(path: Path) -> str:
    return one_of(path.suffix.lower(), (".png", ".svg", ".pdf"), "picture format")[1:]


def save_figure(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        figure.savefig(file, format=picture_format(path), dpi=160)
