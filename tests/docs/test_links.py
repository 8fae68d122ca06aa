"""The manual's links lead somewhere, and the files that it names exist."""

import re
from pathlib import Path

import pytest

from support import ROOT

MANUAL = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md"]
# A path in backticks is one of the project's if it starts with one of these.
SOURCE_FOLDERS = r"\.ci|calibration|cmake|datasets|docs|examples|experiments|harness|impls|plots|results|tests"


def name_of(page: Path) -> str:
    return str(page.relative_to(ROOT))


def prose_of(page: Path) -> str:
    """The page without its blocks of code."""
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from headings: in lower case, without punctuation, and numbered where they repeat."""
    anchors: set[str] = set()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE):
        plain = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchor, repeats = plain, 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        anchors.add(anchor)
    return anchors


def broken_links(page: Path) -> list[str]:
    def resolves(link: str) -> bool:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    outside_code = re.sub(r"`[^`]*`", "", prose_of(page))
    return [link for link in re.findall(r"\]\(([^)]*)\)", outside_code) if "://" not in link and not resolves(link)]


def missing_sources(page: Path) -> list[str]:
    """A word in capitals, as in `impls/NAME`, stands for any name."""
    paths = re.findall(rf"`((?:{SOURCE_FOLDERS})/[\w./*-]*)`", prose_of(page))
    return [path for path in paths if not any(ROOT.glob(re.sub(r"\b[A-Z]{2,}\b", "*", path)))]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page: Path) -> None:
    assert broken_links(page) == []


# The changelog is left out, since it has to name files that have moved.
@pytest.mark.parametrize("page", MANUAL, ids=name_of)
def test_named_sources_exist(page: Path) -> None:
    assert missing_sources(page) == []


def test_faults_are_found(tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text(
        "# What's `new`?\n"
        "# What's `new`?\n"
        "[a](#whats-new) [b](page.md#whats-new-1) [c](https://example.org) `array[0](call)` `impls/NAME/core`\n"
        "[d](gone.md) [e](#comment) `impls/NAME/gone.cpp`\n"
        "```sh\n# comment\n```\n"
    )
    assert broken_links(page) == ["gone.md", "#comment"]
    assert missing_sources(page) == ["impls/NAME/gone.cpp"]
