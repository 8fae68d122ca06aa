"""A full disk, a stop or other work spoils no case for good."""

import json
import os
import resource
import signal
import time

import pytest

from support import processes_in, read_csv, rows_of, sets, smoke_run, wait_until

PLAIN = smoke_run("faulty", backend="seq", variant="plain", tag="a,b")
STOP_SECONDS = 3


def by_tag(tmp_path):
    return {row["tag"]: row for row in rows_of(tmp_path)}


def test_resuming_measures_a_failed_case_again(faulty, tmp_path):
    faulty.exits(3, *PLAIN, env={"FAULTY_FAULT": "crash"})
    before = by_tag(tmp_path)
    assert (before["a"]["status"], before["b"]["status"]) == ("failed", "ok")
    assert "2 ok, 0 wrong, 0 failed" in faulty.ok(*PLAIN).stdout
    assert [row["tag"] for row in rows_of(tmp_path)] == ["b", "a"]


def test_resuming_measures_a_disturbed_case_again(faulty, tmp_path):
    faulty.ok(*PLAIN, "--repetitions", 3)
    results = tmp_path / "out/faulty/results.csv"
    header, first, second = results.read_bytes().splitlines(keepends=True)
    from_the_end = len(header.split(b",disturbed,")[1].split(b",")) + 1

    def with_mark(line, mark):
        start, _, *rest = line.rsplit(b",", from_the_end)
        return b",".join([start, mark, *rest])

    results.write_bytes(header + with_mark(first, b"1") + with_mark(second, b"0"))
    marked, unmarked = rows_of(tmp_path)
    faulty.ok(*PLAIN, "--repetitions", 3)
    kept, again = rows_of(tmp_path)
    assert (kept, again["case"]) == (unmarked, marked["case"])
    assert len(read_csv(tmp_path / "out/faulty/samples.csv")) == 6


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        ("breakeven", smoke_run("recode", backend="seq", variant="tuned", scope="files", column="4MiB")),
        ("faulty", smoke_run("faulty", variant="script", size=100_000)),
    ],
    ids=["the worker's input", "a peer's output"],
)
def test_a_file_that_cannot_be_written_is_no_fault_of_the_case(request, tmp_path, program, arguments):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    program = request.getfixturevalue(program)
    assert "File too large" in program.refusal(*arguments, preexec_fn=limit_files)
    assert rows_of(tmp_path) == []
    assert "1 ok" in program.ok(*arguments).stdout


def stopped_for_a_while(faulty, tmp_path, arguments, with_workers):
    """Stops the program in a timed repetition, and returns its output once it has gone on and ended well."""
    log = tmp_path / "log"
    with faulty.start(*arguments, env={"FAULTY_LOG": str(log)}) as run:
        wait_until(lambda: log.exists() and log.read_text().count("\n") >= 2)
        stopped = {run.pid} | {int(each.name) for each in processes_in(tmp_path) if with_workers}
        for each in stopped:
            os.kill(each, signal.SIGSTOP)
        time.sleep(STOP_SECONDS)
        for each in stopped:
            os.kill(each, signal.SIGCONT)
        stdout, stderr = run.communicate()
    assert run.returncode == 0, stdout + stderr
    return stdout


@pytest.mark.parametrize("with_workers", [False, True], ids=["as by Ctrl-Z", "as by a scheduler"])
def test_a_stop_counts_neither_toward_the_time_out_nor_in_a_sample(faulty, tmp_path, with_workers):
    arguments = smoke_run("faulty", backend="seq", variant="plain", delay=0.1)
    stopped_for_a_while(faulty, tmp_path, [*arguments, "--repetitions", 4, "--timeout", STOP_SECONDS], with_workers)
    seconds = [float(sample["seconds"]) for sample in read_csv(tmp_path / "out/faulty/samples.csv")]
    assert len(seconds) == 4
    assert max(seconds) < STOP_SECONDS


def test_a_stop_is_in_no_time_of_google_benchmark(faulty, tmp_path):
    flags = ("--benchmark_min_time=0.01", "--benchmark_repetitions=4", "--benchmark_format=json")
    arguments = ("bench", "faulty", *sets(backend="seq", variant="plain", delay=0.1), *flags)
    rows = json.loads(stopped_for_a_while(faulty, tmp_path, arguments, with_workers=False))["benchmarks"]
    assert max(row["real_time"] for row in rows if row["run_type"] == "iteration") < STOP_SECONDS * 1e6
