"""Makes a run the checkout's reference run, and writes its summary into the README."""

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
from .report import write_report
from .results import ResultError, read_run

REFERENCE = Path("results/reference")
MOST_BYTES = 10_000_000
KEPT_SUFFIXES = (".csv", ".gz", ".json", ".md", ".svg")  # `breakeven report` draws the rest again
SUMMARY_PLACE = re.compile(r"(?<=<!-- summary -->\n).*?(?=<!-- /summary -->)", re.DOTALL)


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


def publish(run_folder: Path, checkout: Path, despite_cautions: bool = False) -> None:
    readme = checkout / "README.md"
    text = readme.read_text(encoding="utf-8")
    if not SUMMARY_PLACE.search(text):
        raise ResultError(f"{readme}: it lacks the lines <!-- summary --> and <!-- /summary -->")
    if (doubts := [caution.text for caution in find_cautions(read_run(run_folder))]) and not despite_cautions:
        raise ResultError(f"{run_folder}: {' '.join(doubts)} To publish it anyway, add --despite-cautions")
    reference = checkout / REFERENCE
    reference.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".publish-", dir=checkout) as work:
        stage(run_folder, Path(work, "new"))
        if reference.exists():
            reference.rename(Path(work, "old"))
        Path(work, "new").rename(reference)
    summary = (reference / "summary.md").read_text(encoding="utf-8")
    write_bytes(readme, SUMMARY_PLACE.sub(lambda _: summary, text).encode())


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.publish", description=__doc__)
    parser.add_argument("run", type=Path, help="a folder of results")
    parser.add_argument("--checkout", type=Path, default=Path(), help="where README.md and results/ are")
    parser.add_argument("--despite-cautions", action="store_true", help="take a run whose report opens with cautions")
    arguments = parser.parse_args()
    publish(arguments.run, arguments.checkout, arguments.despite_cautions)


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
