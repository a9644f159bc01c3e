"""A six-language sample for the demo: a few operations, each applied to many kinds of record."""

import tomllib
from importlib.resources import files
from string import Template


def pairs(language: str, split: str) -> list[tuple[str, str]]:
    """Every operation and every noun is in train, but no combination of the two is in more than one split."""
    sample = tomllib.loads(files(__package__).joinpath("summaries.toml").read_text(encoding="utf-8"))
    return [
        (Template(operation[language]).safe_substitute(noun=noun), Template(operation["summary"]).substitute(noun=noun))
        for row, operation in enumerate(sample["operations"])
        for column, noun in enumerate(sample["nouns"])
        if {0: "test", 1: "valid"}.get((row + column) % 6, "train") == split
    ]
