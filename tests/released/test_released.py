"""What users stored with an earlier release still opens, and means the same.

Each release has a folder here, whose README.md lists its files, and beside it VERSION.toml, with what that release
printed for them. A new release adds those two. The files in the folders never change.
"""

import ctypes
import functools
import json
import os
import shutil
import struct
import tomllib
from pathlib import Path

import pytest

from support import BUILD, NO_GPU, Program, read_csv

HERE = Path(__file__).parent
VERSIONS = sorted(path.name for path in HERE.glob("[0-9]*") if path.is_dir())
# These describe the other files, and no command takes them.
NOT_INPUTS = {"README.md", "search.txt"}


class OpenedFiles:
    """Learns from inotify which files under a folder any process opens."""

    IN_OPEN = 0x20
    EVENT = struct.Struct("iIII")  # the watch, the kind, a cookie, and the size of the name that follows

    def __init__(self, folder):
        libc = ctypes.CDLL(None)
        self.descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        folders = [folder, *(path for path in folder.rglob("*") if path.is_dir())]
        self.folders = {libc.inotify_add_watch(self.descriptor, bytes(path), self.IN_OPEN): path for path in folders}
        assert -1 not in self.folders, "inotify cannot watch the folder"

    def finish(self):
        with os.fdopen(self.descriptor, "rb", buffering=0) as queue:
            events = b"".join(iter(lambda: queue.read(1 << 16), None))
        opened = set()
        while events:
            watch, _, _, size = self.EVENT.unpack_from(events)
            name, events = events[self.EVENT.size :][:size], events[self.EVENT.size + size :]
            opened.add(self.folders[watch] / name.rstrip(b"\0").decode())
        return opened


class Release:
    """Commands get a copy of the files, and the tests read the originals, so only a command can open a copy."""

    def __init__(self, version, folder):
        self.originals = HERE / version
        self.printed = tomllib.loads((HERE / f"{version}.toml").read_text(encoding="utf-8"))
        self.folder = Path(shutil.copytree(self.originals, folder / version))
        self.watcher = OpenedFiles(self.folder)
        # A command that several tests need runs once.
        self.run = functools.cache(self.run_afresh)

    def run_afresh(self, *arguments, code=0):
        return Program(BUILD / "breakeven", self.folder).exits(code, *arguments, env=NO_GPU)

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, code=code).stdout)

    def rows(self, pattern):
        return rows_in(self.originals, pattern)

    def edited(self, run, name, edit):
        """A copy of a result folder in which `edit` has rewritten the text of each table and of the record."""
        copy = shutil.copytree(self.originals / run, self.folder / name, dirs_exist_ok=True)
        for path in [*copy.glob("*/*.csv"), copy / "run.json"]:
            path.write_bytes(edit(path, path.read_bytes().decode()).encode())
        return name


@pytest.fixture(scope="module", params=VERSIONS)
def release(request, tmp_path_factory):
    return Release(request.param, tmp_path_factory.mktemp("released"))


def rows_in(folder, pattern):
    rows = [row for path in sorted(folder.glob(pattern)) for row in read_csv(path)]
    assert rows, f"{folder} has no rows in {pattern}"
    return rows


def column_by_case(rows, column):
    values = {}
    for row in rows:
        values.setdefault(row["case"], []).append(float(row[column]))
    return values


def hits_of(output):
    return [(name, float(score)) for _, name, score in (line.split("\t") for line in output.splitlines())]


def close_to(hits):
    return [(name, pytest.approx(score, rel=1e-5)) for name, score in hits]


def test_the_report_draws_the_stored_results(release):
    release.run("report", "run", "--out", "report")
    report = release.folder / "report"
    assert set(release.printed["report"]["lines"]) <= set((report / "report.md").read_text("utf-8").splitlines())

    points = [row for row in rows_in(report, "figures/*.csv") if row["case"]]
    speeds = column_by_case([row for row in points if row["measure"] == "throughput"], "y")
    assert speeds == {
        row["case"]: [pytest.approx(int(row["bytes"]) / float(row["median_s"]))]
        for row in release.rows("run/*/results.csv")
        if row["median_s"] and row["workload"] in ("recode", "segment")
    }
    curves = column_by_case([row for row in points if row["measure"] == "quality"], "y")
    assert curves == column_by_case(release.rows("run/*/quality.csv"), "quality")


def test_the_report_draws_the_timeline(release):
    release.run("report", "run", "--out", "report")
    [chart] = release.folder.glob("report/figures/*-timeline.svg")
    assert [stage for stage in release.printed["report"]["stages"] if stage not in chart.read_text("utf-8")] == []


def test_export_gives_every_sample(release):
    for run in ("run", "ab/base", "ab/new"):
        exported = release.json("export", run, "--format", "gbench")["benchmarks"]
        samples = [
            {"case": row["name"], "seconds": row["real_time"] / 1e9}
            for row in exported
            if row["run_type"] == "iteration"
        ]
        stored = column_by_case(release.rows(f"{run}/*/samples.csv"), "seconds")
        assert column_by_case(samples, "seconds") == {case: pytest.approx(times) for case, times in stored.items()}


def test_compare_reaches_the_same_verdict(release):
    [case] = release.json("compare", "ab/base", "ab/new", "--format", "json")["cases"]
    expected = release.printed["compare"]
    assert {key: case[key] for key in expected} == pytest.approx(expected)


def test_compare_names_a_stored_phase_that_grew(release):
    def slow_down(path, text):
        if path.name not in ("samples.csv", "phases.csv"):
            return text
        rows = [row | {"seconds": str(10 * float(row["seconds"]))} for row in read_csv(path)]
        return "".join(",".join(cells) + "\r\n" for cells in [rows[0].keys(), *(row.values() for row in rows)])

    slowed = release.edited("ab/new", "slowed", slow_down)
    [case] = release.json("compare", "ab/base", slowed, "--format", "json", code=1)["cases"]
    [phase] = release.rows("ab/base/*/phases.csv")
    assert (case["verdict"], case["phase"]) == ("slower", phase["phase"])


def test_the_policy_sets_thresholds_and_renames_cases(release):
    former = release.edited("run", "former", lambda _, text: text.replace("recode:omp:tuned", "recode:omp:simd"))
    # Three repetitions decide nothing, which this policy counts as a failure.
    comparison = release.json("compare", former, "run", "--policy", "policy.toml", "--format", "json", code=1)
    cases = [case for case in comparison["cases"] if case["verdict"] != "skipped"]
    assert len(cases) == len(column_by_case(release.rows("run/*/samples.csv"), "seconds"))
    for case in cases:
        assert case["verdict"] == "undecided"
        assert case["threshold"] == (0.1 if ":omp:" in case["case"] else 0.05)
        assert case["base_case"] == case["case"].replace("recode:omp:tuned", "recode:omp:simd")
    assert "xml:seq:tuned:*" in " ".join(comparison["cautions"]), "the acceptance, which matches no case, was not read"


def test_the_history_shows_the_runs_that_were_added(release):
    samples = column_by_case(release.rows("run/*/samples.csv"), "seconds")
    expected = {case: min(times) for case, times in samples.items()}
    # A trend of plain runs follows the fastest repetition. One of `ab` ends at the new side's time.
    expected[release.rows("ab/new/*/results.csv")[0]["case"]] = release.printed["compare"]["new_s"]
    # One run is too few for a verdict.
    for command, code in (("show", 0), ("check", 4)):
        trends = release.json("history", command, "--store", "history", "--format", "json", code=code)["trends"]
        assert [len(trend["points"]) for trend in trends] == [1] * len(expected)
        assert {trend["case"]: trend["points"][0]["value"] for trend in trends} == pytest.approx(expected)


def test_the_history_knows_a_run_that_is_added_again(release):
    store = shutil.copytree(release.originals / "history", release.folder / "longer", dirs_exist_ok=True)
    release.run("history", "add", "run", "ab", "--store", store)
    shown = [release.json("history", "show", "--store", name, "--format", "json") for name in ("history", store)]
    assert shown[0] == shown[1]
    assert len(list(store.glob("*/*"))) == len(list(release.originals.glob("history/*/*")))


def test_the_experiment_file_measures_the_same_cases_on_the_same_data(release):
    release.run("run", "skew.toml", "--scale", "smoke", "--repetitions", 1, "--no-report", "--out", "again")

    def cases_in(run):
        return {row["case"]: (row["status"], row["bytes"], row["items"]) for row in rows_in(run, "skew/results.csv")}

    def checksums_in(run):
        data = json.loads((run / "run.json").read_bytes())["data"]
        return {name: checksum for name, checksum in data.items() if name.startswith("recode:")}

    assert cases_in(release.folder / "again") == cases_in(release.originals / "run")
    assert checksums_in(release.folder / "again") == checksums_in(release.originals / "run")


def test_a_whole_run_of_another_build_is_neither_resumed_nor_merged(release):
    assert "another build" in release.run("run", "skew.toml", "--scale", "smoke", "--out", "run", code=2).stderr
    assert "not run with --shard" in release.run("merge", "run", "--out", "merged", code=2).stderr


def test_the_model_answers_the_same_queries(release):
    def search(query, top):
        return hits_of(release.run("ssi", "search", "--model", "model.safetensors", query, "--top", top).stdout)

    assert search("Straße", 5) == close_to(hits_of((release.originals / "search.txt").read_text()))
    for query, hits in release.printed["search"].items():
        assert search(query, 3) == close_to(hits.items()), query


def test_the_model_has_the_same_quality(release):
    report = release.json("ssi", "evaluate", "--model", "model.safetensors", "--json")
    for score, expected in release.printed["evaluate"].items():
        assert report[score] == pytest.approx(expected, abs=1e-3)


def test_the_documents_and_links_train_on_the_same_vectors_and_split(release):
    corpus = ("documents.txt", "--lines", "--links", "links.tsv")
    release.run("ssi", "train", *corpus, "--model", "again.safetensors", "--dimensions", 16, "--epochs", 1)
    stored, again = (
        release.json("ssi", "evaluate", "--model", model, "--json")
        for model in ("model.safetensors", "again.safetensors")
    )
    # The cosine depends on the vectors and the split alone.
    assert again["cosine"] == pytest.approx(stored["cosine"], abs=1e-3)
    assert (again["held_out_links"], again["queries"]) == (stored["held_out_links"], stored["queries"])


def test_no_file_goes_unopened(release):
    # The other tests' commands run here if they have not yet, so this test can be selected alone.
    for name, test in globals().items():
        if name.startswith("test_") and test is not test_no_file_goes_unopened:
            test(release)
    files = {path.relative_to(release.originals) for path in release.originals.rglob("*") if path.is_file()}
    opened = {path.relative_to(release.folder) for path in release.watcher.finish()}
    assert {str(path) for path in files - opened} == NOT_INPUTS
