"""The command scope: real tools in fresh processes, and what they show on a terminal."""

import json
import os
import pty
import select
import subprocess
import sys

import pytest

from support import ROOT, read_csv, rows_of, smoke_run

SMALL = {
    "recode": {"column": 40_000, "map": 4000, "skew": "0,1.1"},
    "tfidf": {"corpus": "100kB", "stem": "on,off"},
    "ssi": {"documents": 100, "words": 200},
    "segment": {"corpus": "300kB", "words": 2000, "match": "longest,full", "count": "none,fused"},
    "xml": {"size": "100kB", "print": "summary,records", "sink": "file,null"},
}


@pytest.mark.parametrize("backend", ["seq,omp", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("workload", SMALL)
def test_each_tool_is_verified_and_has_a_ceiling_and_phases(breakeven, tmp_path, workload, backend):
    settings = {"scope": "command", "variant": "tuned", "backend": backend, **SMALL[workload]}
    breakeven.ok(*smoke_run(workload, **settings), "--repetitions", 1)
    rows = rows_of(tmp_path)
    assert {row["status"] for row in rows} == {"ok"}
    ceilings = json.loads((tmp_path / "out/run.json").read_text())["ceilings"]
    for row in rows:
        # A fast host reads so small an input in less time than one launch takes.
        is_tiny = backend == "cuda" and float(row["bytes"]) / ceilings["file_read_all"] < ceilings["launch_latency"]
        assert row["binding_ceiling"].startswith(("file_", "launch_latency") if is_tiny else "file_")
        assert 0 < float(row["ceiling_share"]) < 1
    assert all(float(row["peak_memory_bytes"]) > 1e6 and float(row["output_bytes"]) > 0 for row in rows)
    phases = read_csv(tmp_path / f"out/{workload}/phases.csv")
    assert {phase["case"] for phase in phases if phase["phase"].startswith("read")} == {row["case"] for row in rows}


@pytest.mark.parametrize("backend", ["omp", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_timeline_shows_the_steps_around_the_engine(breakeven, tmp_path, backend):
    breakeven.ok(
        "profile", f"tfidf:{backend}:tuned:command:generated:corpus=1MiB", "--tool", "timeline", "--out", "out"
    )
    [path] = (tmp_path / "out").glob("*.json")
    events = json.loads(path.read_text())["traceEvents"]
    assert {"repetition", "read input", "write output", "sync output"} <= {event.get("name") for event in events}
    assert any(event.get("cat") == "kernel" for event in events) == (backend == "cuda")


@pytest.mark.parametrize(
    ("workload", "settings", "spoil", "note"),
    [
        ("xml", {"variant": "lxml", "print": "records"}, '"$@" | sed 2s/e/E/5', "record 2 is not expat's"),
        ("xml", {"variant": "lxml", "print": "records", "sink": "null"}, '"$@" | sed 2d', "records, not"),
        ("tfidf", {"variant": "sklearn"}, '"$@" && sed -i 3d "$5/terms.txt"', "terms.txt does not list"),
        ("tfidf", {"variant": "sklearn"}, '"$@" && truncate -s 5000 "$5/tfidf.npz"', "tfidf.npz"),
    ],
)
def test_a_command_that_writes_something_else_is_wrong(breakeven, tmp_path, workload, settings, spoil, note):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\n[ "$1" = -c ] && exit\nset -- "{sys.executable}" "$@"\n{spoil}\n')
    python.chmod(0o755)
    breakeven.exits(3, *smoke_run(workload, scope="command", **settings), env={"BREAKEVEN_PYTHON": str(python)})
    [row] = rows_of(tmp_path)
    assert (row["status"], row["median_s"]) == ("wrong", "")
    assert note in row["note"]


def test_a_command_is_measured_only_when_it_is_asked_for(breakeven):
    assert ":command:" not in breakeven.ok("run", "recode", "--dry-run").stdout
    assert ":duckdb:command:" in breakeven.ok("run", "recode", "--dry-run", "--set", "variant=duckdb").stdout


def test_only_the_large_scale_goes_beyond_a_gibibyte(breakeven):
    experiment = ROOT / "experiments/tfidf/command.toml"
    assert "corpus=16GB" not in breakeven.ok("run", experiment, "--scale", "paper", "--dry-run").stdout
    planned = breakeven.ok("reproduce", "tfidf", "--scale", "large", "--dry-run").stdout
    assert "corpus=16GB" in planned
    assert ":paper:" not in planned


def test_the_paper_scale_runs_an_optional_experiment_only_by_name(breakeven):
    def planned(study, scale):
        return breakeven.ok("reproduce", study, "--scale", scale, "--dry-run").stdout.splitlines()

    assert "tfidf-command" not in planned("tfidf", "paper")
    assert "tfidf-headline" in planned("tfidf", "paper")
    assert "tfidf-command" in planned("tfidf/command", "paper")
    assert "tfidf-command" in planned("tfidf", "quick")


@pytest.mark.parametrize(
    "command", [["tfidf", "-", "--lines", "--out", "out"], ["recode", "-", "--out", "out"], ["xml"]]
)
def test_a_long_job_shows_its_progress_on_a_terminal(breakeven, command):
    screen, terminal = pty.openpty()
    with breakeven.start(*command, stdin=subprocess.PIPE, stderr=terminal, env={"TERM": "xterm"}) as process:
        process.stdin.write("<r>one line\n")
        process.stdin.flush()
        shown = b""
        while b"s so far" not in shown:
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 1000)
        process.communicate("and another</r>\n")
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 0
    assert b"Read 12 B" in shown
