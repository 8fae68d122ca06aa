"""The tutorial works as its page has it: its `sh` blocks run in order, and its `toml` blocks grow one experiment."""

import re
import shutil
import subprocess
from pathlib import Path

from support import BUILD, ROOT, read_csv

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
EXPERIMENT = "map-size.toml"


def follow_tutorial(clone: Path) -> str:
    """Returns all that the commands printed as results."""
    (clone / "run").symlink_to(BUILD / "breakeven")
    shutil.copytree(ROOT / "docs", clone / "docs")
    printed = ""
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL):
        if language == "toml":
            with (clone / EXPERIMENT).open("a", encoding="utf-8") as file:
                file.write(code)
        elif language == "sh":
            done = subprocess.run(["bash", "-ec", code], cwd=clone, capture_output=True, encoding="utf-8", timeout=300)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            printed += done.stdout
    return printed


def test_the_tutorial_leads_to_a_figure_and_a_verdict(tmp_path: Path) -> None:
    printed = follow_tutorial(tmp_path)

    # The page shows this output. Times differ, so only what stands before them is compared.
    [shown] = re.findall(r"^```text\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
    for line in shown.splitlines():
        assert re.sub(r"  ok .*", "  ok ", line) in printed

    named_files = re.findall(r"`(runs/[^`]+)`", PAGE)
    assert any(name.endswith(".svg") for name in named_files)
    assert [name for name in named_files if not (tmp_path / name).is_file()] == []

    cases = read_csv(tmp_path / "runs/maps/map-size/results.csv")
    assert len(cases) == 12
    assert [case["status"] for case in cases if case["backend"] != "cuda"] == ["ok"] * 8
    points = read_csv(tmp_path / "runs/maps/figures/map-size.csv")
    assert {"One core", "All cores"} <= {point["line"] for point in points}

    [target] = read_csv(tmp_path / "runs/maps/targets.csv")
    assert target["verdict"] in {"met", "missed", "inconclusive", "disturbed"}
    assert (tmp_path / "map-size.pdf").read_bytes().startswith(b"%PDF")
