"""The claims of one run or several, as LaTeX that needs no package."""

from __future__ import annotations

from .results import ResultError, Run, line_up
from .statements import Judgement, judge_claim

SYMBOLS = {"µ": "mu", "≥": "geq", "≤": "leq", "≈": "approx", "\N{MULTIPLICATION SIGN}": "times", "±": "pm", "→": "to"}
LATEX_LETTERS = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {symbol: f"$\\{name}$" for symbol, name in SYMBOLS.items()}
    | {chr(code): " " for code in (*range(32), 127)}
)
# As shares of the line. The spaces between the columns take the rest.
WIDTHS = {"Claim": 0.36, "Paper": 0.12, "Ours": 0.25, "Verdict": 0.21}
WIDTHS_WITH_RUNS = {"Claim": 0.27, "Paper": 0.11, "Run": 0.13, "Ours": 0.22, "Verdict": 0.19}


def latex(text: str) -> str:
    return text.translate(LATEX_LETTERS)


def tabular(rows: list[dict[str, str]], widths: dict[str, float], top: str = "") -> str:
    """Each claim has a tabular of its own, because a page cannot break inside one."""
    columns = r"@{\hspace{0.02\linewidth}}".join(rf"p{{{width}\linewidth}}" for width in widths.values())
    lines = [" & ".join(rf"\raggedright {row.get(name, '')}" for name in widths) + r" \tabularnewline" for row in rows]
    return "\n".join([rf"\noindent\begin{{tabular}}{{@{{}}{columns}@{{}}}}{top}", *lines, r"\hline\end{tabular}\par"])


def cells_of(judged: Judgement | None, notes: list[str]) -> dict[str, str]:
    """Adds what the verdict needs beside it to `notes`, and refers to that by number."""
    if judged is None:
        return {"Verdict": "not in this run"}
    notes += [remark for remark in judged.remarks if remark not in notes]
    numbers = ",".join(str(notes.index(remark) + 1) for remark in judged.remarks)
    interval = rf" \par {{\scriptsize {latex(judged.interval)}}}" if judged.interval else ""
    return {"Ours": latex(judged.value) + interval, "Verdict": judged.verdict + f"$^{{{numbers}}}$" * bool(numbers)}


def workload_table(title: str, labels: list[str], claims: list[list[Judgement | None]]) -> str:
    widths = WIDTHS_WITH_RUNS if len(labels) > 1 else WIDTHS
    parts = [r"{\small\lineskip=0pt", rf"\noindent\textbf{{{latex(title)}}}\par\nobreak\smallskip"]
    parts.append(tabular([{name: name for name in widths}], widths, r"\hline") + r"\nobreak")
    notes: list[str] = []
    for judged in claims:
        rows = [{"Run": latex(label), **cells_of(each, notes)} for label, each in zip(labels, judged, strict=True)]
        first = next(filter(None, judged))
        rows[0] |= {"Claim": latex(first.statement["text"]), "Paper": latex(first.paper)}
        parts.append(tabular(rows, widths))
    parts += [rf"{{\scriptsize\noindent$^{{{i}}}$ {latex(note)}\par}}" for i, note in enumerate(notes, 1)]
    return "\n".join([*parts, r"}\bigskip", ""])


def claim_tables(runs: dict[str, Run]) -> str:
    judged = [
        [judge_claim(each, c) for each in run.experiments for c in each.record["claims"]] for run in runs.values()
    ]
    by_title: dict[str, list[list[Judgement | None]]] = {}
    for row in line_up(judged, lambda each: (each.experiment.name, each.statement["id"])):
        by_title.setdefault(next(filter(None, row)).experiment.workload["title"], []).append(row)
    if not by_title:
        raise ResultError("no experiment of these runs has a claim")
    return "\n".join(workload_table(title, list(runs), claims) for title, claims in by_title.items())
