"""Result folders with chosen times, written from docs/formats.md."""

import csv
import json
import random
import subprocess

from support import read_csv

MACHINE = {"cpu": "Some CPU", "threads": 2, "gpu": None}


def case(tag):
    return f"w:seq:tuned:resident:generated:tag={tag}"


def times(seconds, processes=1, repetitions=9, noise=0.002, seed=0):
    draw = random.Random(f"{seconds} {seed}")
    return [[seconds * (1 + noise * draw.uniform(-1, 1)) for _ in range(repetitions)] for _ in range(processes)]


def write_run(folder, cases, phases=None, note="", share=1, case=case, **record):
    """`cases` gives each tag its seconds by process, a status, or None for a case that was planned and has no row."""
    tables = {
        "results": [["case", "status", "repetitions", "bytes", "items", "input_share", "note"]],
        "samples": [["case", "process", "round", "seconds"]],
        "phases": [["case", "phase", "clock", "seconds", "calls"]],
    }
    for tag, outcome in cases.items():
        if outcome is None:
            continue
        status, processes = (outcome, []) if isinstance(outcome, str) else ("ok", outcome)
        samples = [(process, seconds) for process, each in enumerate(processes) for seconds in each]
        tables["results"].append([case(tag), status, len(samples), 4000, 1000, share, note])
        tables["samples"] += [[case(tag), process, i, seconds] for i, (process, seconds) in enumerate(samples)]
        tables["phases"] += [[case(tag), phase, "host", seconds, 1] for phase, seconds in (phases or {}).items()]
    (folder / "e").mkdir(parents=True)
    for name, rows in tables.items():
        with (folder / f"e/{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    defaults = {
        "format_version": 1,
        "date": "2030-01-01T00:00:00Z",
        "commit": "",
        "dirty": False,
        "seed": 1,
        "commands": [],
        "build": {"checksum": "0123456789abcdef", "compiler": "GNU 12"},
        "machine": MACHINE,
        "data": {"w:generated": "aa"},
        "workloads": {"w": {"axes": [{"name": "tag", "shapes_input": False}]}},
        "experiments": [{"name": "e", "workload": "w", "series": [{"cases": [case(tag) for tag in cases]}]}],
    }
    (folder / "run.json").write_text(json.dumps(defaults | record))
    return folder


def disturb(folder, tag, processes, marked=False):
    """Adds the columns that tell of disturbance: these processes of one case lost half their time."""

    def add_column(name, column, value_for):
        path = folder / f"e/{name}.csv"
        rows = [row | {column: value_for(row)} for row in read_csv(path)]
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])

    def lost(row):
        return float(row["seconds"]) / 2 if row["case"] == case(tag) and int(row["process"]) in processes else 0

    add_column("samples", "lost_s", lost)
    add_column("results", "disturbed", lambda row: int(marked and row["case"] == case(tag)))


def write_pair(folder, base, new, **record):
    """As `ab` leaves them."""
    for side, cases in (("base", base), ("new", new)):
        write_run(folder / side, cases, pairing={"id": "1", "side": side}, **record)


def by_tag(output):
    return {row["case"].rpartition("tag=")[2]: row for row in json.loads(output.stdout)["cases"]}


def compared(program, code, *options):
    return by_tag(program.exits(code, "compare", "base", "new", "--format", "json", *options))


def verdicts(rows):
    return {tag: row["verdict"] for tag, row in rows.items()}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    command = ["git", *identity, "-c", "init.defaultBranch=main", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files, message="a change"):
    if not (folder / ".git").exists():
        git(folder, "init")
    for name, text in files.items():
        (folder / name).write_text(text)
        git(folder, "add", name)
    git(folder, "commit", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")
