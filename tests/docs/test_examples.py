"""The manual's examples print what their pages show.

An example is a block of code, and the `text` block after it is its output. Every `cpp` block must be one, and
CMakeLists.txt makes a program of it. On a workload's page, the `sh` examples run in order, in one empty folder.
"""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from support import BUILD, ROOT, Program

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WORKLOAD_PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if (ROOT / "impls" / page.stem).is_dir()]
# Training rounds differently with each set of vector instructions, so its decimals may differ by this share.
TOLERANCES = {"ssi": 0.02}


class Example(NamedTuple):
    code: str
    output: str | None


def examples_in(page: Path, language: str) -> list[Example]:
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [
        Example(code, next_text if next_kind == "text" else None)
        for (kind, code), (next_kind, next_text) in zip(blocks, [*blocks, ("", "")][1:], strict=True)
        if kind == language
    ]


def programs() -> dict[str, Example]:
    return {
        re.sub(r"\W", "_", f"{page.relative_to(ROOT).with_suffix('')}_{number}"): example
        for page in PAGES
        for number, example in enumerate(examples_in(page, "cpp"), start=1)
    }


def split_off_decimals(text: str) -> tuple[list[str], list[float]]:
    parts = re.split(r"(\d+\.\d+)", text)
    return parts[::2], [float(part) for part in parts[1::2]]


def run_in_shell(code: str, folder: Path) -> subprocess.CompletedProcess[str]:
    if not (folder / "run").exists():
        (folder / "run").symlink_to(BUILD / "breakeven")
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", code],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )


@pytest.mark.parametrize("name", programs())
def test_a_program_prints_what_its_page_shows(name: str, tmp_path: Path) -> None:
    example = programs()[name]
    program = BUILD / "tests/docs" / name
    assert example.output, "a text block with the program's output must follow it"
    assert program.with_suffix(".cpp").read_text(encoding="utf-8") == example.code, "the build is older than the page"
    assert Program(program, tmp_path).ok().stdout == example.output


@pytest.mark.parametrize("page", WORKLOAD_PAGES, ids=lambda page: page.stem)
def test_a_workloads_commands_print_what_its_page_shows(page: Path, tmp_path: Path) -> None:
    examples = examples_in(page, "sh")
    assert examples[0].output, "a workload's page opens with commands and their output"
    for code, output in examples:
        if output is None:
            continue
        done = run_in_shell(code, tmp_path)
        assert done.returncode == 0, done.stdout
        printed_text, printed_decimals = split_off_decimals(done.stdout)
        shown_text, shown_decimals = split_off_decimals(output)
        assert printed_text == shown_text, done.stdout
        assert printed_decimals == pytest.approx(shown_decimals, rel=TOLERANCES.get(page.stem, 0)), done.stdout


def test_the_readmes_commands_print_what_it_shows(tmp_path: Path) -> None:
    command, gate = (each for each in examples_in(ROOT / "README.md", "sh") if each.output)
    assert run_in_shell(command.code, tmp_path).stdout == command.output
    # The times are the machine's, so only the verdict is compared.
    done = run_in_shell(gate.code, tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, str(gate.output).splitlines()[-1])


def test_every_workload_has_a_page_with_a_program() -> None:
    workloads = {path.parent.name for path in ROOT.glob("impls/*/CMakeLists.txt")}
    assert {page.stem for page in WORKLOAD_PAGES if examples_in(page, "cpp")} == workloads
