"""Makes a run the checkout's reference run, and writes its tables into the README."""

from __future__ import annotations

import argparse
import gzip
import re
import shutil
import sys
import tempfile
from pathlib import Path

from .cautions import find_cautions
from .command import exit_code_of
from .files import write_bytes
from .headline import headline_tables
from .pages import render
from .report import write_report
from .results import ResultError, read_run

REFERENCE = Path("results/reference")
SECOND = Path("results/second")  # the headlines again, from another machine
MOST_BYTES = 15_000_000
KEPT_SUFFIXES = (".csv", ".gz", ".json", ".md", ".svg")  # `breakeven report` draws the rest again
HEADLINE_PLACE = re.compile(r"(?<=<!-- headline -->\n).*?(?=<!-- /headline -->)", re.DOTALL)


def stage(run_folder: Path, staged: Path) -> None:
    shutil.copytree(run_folder, staged, ignore=shutil.ignore_patterns(".*", "figures"))
    for timeline in list(staged.glob("timelines/*.json")):
        Path(f"{timeline}.gz").write_bytes(gzip.compress(timeline.read_bytes(), mtime=0))
        timeline.unlink()
    write_report(read_run(staged), staged)
    for file in staged.rglob("*.*"):
        if file.is_file() and file.suffix not in KEPT_SUFFIXES:
            file.unlink()
    size = sum(file.stat().st_size for file in staged.rglob("*") if file.is_file())
    if size > MOST_BYTES:
        raise ResultError(f"{run_folder}: it would take {size:,} bytes, and a reference run may take {MOST_BYTES:,}")


def with_tables(readme: str, checkout: Path) -> str:
    """The tables span both machines."""
    runs = [read_run(checkout / folder) for folder in (REFERENCE, SECOND) if (checkout / folder).exists()]
    headlines = render("headline.md", tables=headline_tables(runs)).decode()
    return HEADLINE_PLACE.sub(lambda _: headlines, readme)


def publish(run_folder: Path, checkout: Path, despite_cautions: bool = False, place: Path = REFERENCE) -> None:
    readme = checkout / "README.md"
    text = readme.read_text(encoding="utf-8")
    if not HEADLINE_PLACE.search(text):
        raise ResultError(f"{readme}: it lacks the lines <!-- headline --> and <!-- /headline -->")
    if place != REFERENCE and not (checkout / REFERENCE / "run.json").exists():
        raise ResultError(f"{checkout / REFERENCE}: publish the reference run first")
    if (doubts := [caution.text for caution in find_cautions(read_run(run_folder))]) and not despite_cautions:
        raise ResultError(f"{run_folder}: {' '.join(doubts)} To publish it anyway, add --despite-cautions")
    reference = checkout / place
    reference.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".publish-", dir=checkout) as work:
        stage(run_folder, Path(work, "new"))
        if reference.exists():
            reference.rename(Path(work, "old"))
        Path(work, "new").rename(reference)
    write_bytes(readme, with_tables(text, checkout).encode())


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.publish", description=__doc__)
    parser.add_argument("run", type=Path, help="a folder of results")
    parser.add_argument("--checkout", type=Path, default=Path(), help="where README.md and results/ are")
    parser.add_argument("--despite-cautions", action="store_true", help="take a run whose report opens with cautions")
    parser.add_argument("--second", action="store_true", help="keep it beside the reference run, as another machine's")
    arguments = parser.parse_args()
    publish(arguments.run, arguments.checkout, arguments.despite_cautions, SECOND if arguments.second else REFERENCE)


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
