from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from harness.cli import options


def apply(
    file: Annotated[Path, Argument(help="A source file.")],
    system: options.System,
    to: Annotated[str | None, Option(metavar="LANGUAGE", help="Translate into this language.")] = None,
    language: Annotated[str | None, Option(help="The file's. By default, what its name shows.")] = None,
    settings: options.Settings = None,
    json: Annotated[bool, Option("--json", help="Print each function's answer as one line of JSON.")] = False,
    data_dir: options.DataDir = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Summarize or translate each function of your own file. Exits 1 if an answer is not whole."""
    import harness
    from harness.support.terminal import log, plain

    chosen = options.mapping(settings)
    answers = harness.apply(
        system, file, language=language, to=to, settings=chosen, data_dir=data_dir, cache_dir=cache_dir
    )
    for answer in answers:
        if answer.problem:
            log(f"{file}:{answer.line}: {answer.function}: {answer.problem}. {answer.text[:200]}".strip(), "red")
        if json:
            print(dumps(answer._asdict()))
        elif answer.problem:
            continue
        elif answer.target:
            print(*map(plain, answer.text.rstrip().expandtabs(4).split("\n")), "", sep="\n")
        else:
            print(plain(f"{file}:{answer.line}: {answer.function}: {answer.text}"))
    raise Exit(int(any(answer.problem for answer in answers)))
