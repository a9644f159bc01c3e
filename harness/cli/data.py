from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from harness.cli import options

app = Typer(help="Import and list monolingual corpora for back-translation.", no_args_is_help=True)


@app.command("import", cls=options.Command)
def import_(
    paths: Annotated[list[Path], Argument(help="Project CodeNet, BigQuery exports, JSON Lines, or source folders.")],
    name: Annotated[str | None, Option(help="For --set corpus=NAME. By default, the first path's.")] = None,
    language: Annotated[str | None, Option(help="java or python, for rows that name neither.")] = None,
    most_pieces: Annotated[int, Option(min=1, max=510, help="Longer functions are not trained on.")] = 256,
    data_dir: options.DataDir = None,
    cache_dir: options.CacheDir = None,
) -> None:
    """Store the standalone Java and Python functions of these files, each once."""
    import harness
    from harness.api.data import contamination
    from harness.support.terminal import log, stdout
    from harness_leaderboard.reports.terminal import render_counts

    corpus = harness.import_corpus(paths, name=name, language=language, most_pieces=most_pieces, cache_dir=cache_dir)
    log(f"Stored {corpus.path}. Train on it with --set corpus={corpus.path.name}")
    counts = {language: dict(own) for language, own in corpus.counts.items()}
    try:
        for each, removed in contamination(corpus.path, data_dir=data_dir, cache_dir=cache_dir).items():
            counts[each]["of those, left out as valid or test"] = removed
    except harness.HarnessError as error:
        log(f"Training will check it against the valid and test functions. {error}", "yellow")
    stdout.print(render_counts("", counts))
    if corpus.other_languages:
        log(f"Ignored {corpus.other_languages:,} rows in other languages, or that name none (see --language).")


@app.command("list", cls=options.Command)
def list_(cache_dir: options.CacheDir = None) -> None:
    """List the corpora that --set corpus= takes, with their functions."""
    from harness.api.data import corpora as imported_corpora
    from harness.core import DEFAULT_CORPUS
    from harness.support.terminal import log, stdout
    from harness_leaderboard.reports.terminal import render_counts

    log(f"The default, {DEFAULT_CORPUS}, is the standalone functions of the java-summ and python-summ train splits.")
    if corpora := imported_corpora(cache_dir):
        stored = {each: {own.path.name: own.counts[each]["stored"] for own in corpora} for each in corpora[0].counts}
        stdout.print(render_counts("Corpus", stored))
