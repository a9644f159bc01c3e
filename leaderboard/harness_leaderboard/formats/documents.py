"""Tables to paste into a document: Markdown, and LaTeX with booktabs."""

import re
from collections.abc import Sequence

from harness.support.terminal import plain
from harness_leaderboard.ranking.matrix import compacted
from harness_leaderboard.ranking.tables import LEGEND, Cell, ScoreTable

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    character: f"{{{character}}}" for character in "[]*-"
}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {
    "†": r"\dag{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
}
_ACCENTED = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"


def markdown(tables: Sequence[ScoreTable]) -> str:
    return "\n".join(map(_markdown, compacted(tables)))


def _markdown(table: ScoreTable) -> str:
    def escaped(content: str) -> str:
        marked = re.sub(r"[\\`*_\[\]|~$@#!]|:(?=\S)|(?<=www)\.", r"\\\g<0>", plain(content))
        return marked.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def score(cell: Cell | None) -> str:
        if cell is None:
            return ""
        parts = [f"**{cell.score:.2f}**" if cell.leads else f"{cell.score:.2f}"]
        parts += [] if cell.margin is None else [f"± {cell.margin:.2f}"]
        parts += [] if cell.spread is None else [f"(sd {cell.spread:.2f} of {len(cell.runs)})"]
        return " ".join(parts + ([f"({table.doubt_mark(cell.doubt)})"] if cell.doubt else []))

    several, costs = len(table.groups) > 1, table.has_costs
    titles = [
        escaped((f"{each.group}: " if several else "") + each.title + (f" ({each.size})" if each.size else ""))
        for each in table.columns
    ]
    titles += ["Trained", "Time"] * costs
    lines = [["System", *titles, "Source" if table.published else "Notes"], ["---", *["--:"] * len(titles), "---"]]
    for row in table.rows:
        scores = [score(row.cells.get(column)) for column in table.columns]
        lines.append([escaped(row.system), *scores, *[row.size, row.time] * costs, escaped("; ".join(row.notes))])
    title = escaped(table.title + ("" if several else f" ({table.columns[0].group})"))
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"### {title}\n\n{body}\n\n{escaped(_caption(table))}".rstrip() + "\n"


def latex(tables: Sequence[ScoreTable]) -> str:
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(map(_latex, compacted(tables)))


def _latex(table: ScoreTable) -> str:
    notes = {
        note: number
        for number, note in enumerate(dict.fromkeys(filter(None, ("; ".join(row.notes) for row in table.rows))), 1)
    }

    def score(cell: Cell | None) -> str:
        if cell is None:
            return "--"
        content = rf"\textbf{{{cell.score:.2f}}}" if cell.leads else f"{cell.score:.2f}"
        content += "" if cell.margin is None else rf"{{\tiny$\pm${cell.margin:.2f}}}"
        if cell.spread is not None:
            return rf"{content}{{\tiny\ (sd {cell.spread:.2f} of {len(cell.runs)})}}"
        return content + (rf"\rlap{{$^{table.doubt_mark(cell.doubt)}$}}" if cell.doubt else "")

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    costs, spans, rules, first = table.has_costs, [], [], 2
    for name, columns in table.groups.items():
        spans.append(rf"\multicolumn{{{len(columns)}}}{{c}}{{{_tex(name)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + len(columns) - 1}}}")
        first += len(columns)
    head = [line(["", *spans]), "".join(rules)]
    head.append(line(["System", *(_tex(each.title) for each in table.columns), *["Trained", "Time"] * costs]))
    head += [] if table.published else [line(["", *(rf"\tiny {_tex(each.size)}" for each in table.columns)])]
    body = []
    for row in table.rows:
        name = _tex(row.system) + (f"$^{{{notes['; '.join(row.notes)]}}}$" if row.notes else "")
        body.append(
            line([name, *(score(row.cells.get(each)) for each in table.columns), *[row.size, row.time] * costs])
        )
    caption = [_tex(f"{table.title}. {_caption(table)}"), *(f"$^{{{n}}}${_tex(note)}." for note, n in notes.items())]
    opening = [r"\begin{table*}", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"]
    opening += [rf"\begin{{tabular}}{{l{'r' * (len(table.columns) + 2 * costs)}}}", r"\toprule"]
    closing = [r"\bottomrule", r"\end{tabular}", rf"\caption[]{{{' '.join(caption)}}}", r"\end{table*}", ""]
    return "\n".join([*opening, *head, r"\midrule", *body, *closing])


def _tex(content: str) -> str:
    """A character that pdfLaTeX's fonts lack is spelled as its code point."""
    return "".join(
        _LATEX.get(character)
        or (character if character.isascii() or character in _ACCENTED else f"U+{ord(character):04X}")
        for character in plain(content)
    )


def _caption(table: ScoreTable) -> str:
    parts = [f"Notes: {'; '.join(table.notes)}."] if table.notes else []
    parts += [f"({table.doubt_mark(doubt)}) {doubt}" for doubt in table.doubts]
    return " ".join(parts + ([LEGEND.format(leading="One in bold")] if not table.published else []))
