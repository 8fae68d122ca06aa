"""Cases beside rivals for their core. Other load on the machine only adds to what these tests plant."""

import contextlib
import json
import os
import subprocess

import pytest

from support import NO_GPU, read_csv, rows_of, sets, smoke_run

CORES = sorted(os.sched_getaffinity(0))
# A repetition must outlast several time slices, or it may fit between the rivals' turns.
LONG = {"variant": "paper", "scope": "resident", "column": "128MiB", "map": "32MiB"}


def confined_to(cores):
    return {"preexec_fn": lambda: os.sched_setaffinity(0, cores)}


@contextlib.contextmanager
def rivals_on(core):
    """Two, so that the scheduler cannot let a case off lightly."""
    rivals = [subprocess.Popen(["sh", "-c", "while :; do :; done"], **confined_to({core})) for _ in range(2)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def assert_disturbed(tmp_path, output):
    [row] = rows_of(tmp_path)
    assert (row["status"], row["disturbed"]) == ("ok", "1")
    samples = read_csv(next(tmp_path.glob("out/*/samples.csv")))
    assert len(samples) == int(row["repetitions"])
    assert samples[0]["process"] == "0"
    assert all(0 <= float(sample["lost_s"]) <= float(sample["seconds"]) for sample in samples)
    assert "1 disturbed by other work" in output.stdout


@pytest.mark.parametrize(
    "settings",
    [LONG, LONG | {"variant": "tuned", "scope": "cold", "backend": "omp"}, LONG | {"backend": "omp", "threads": 3}],
    ids=["warm", "cold", "more threads than cores"],
)
def test_a_case_that_waits_for_its_core_is_marked(breakeven, tmp_path, settings):
    with rivals_on(CORES[0]):
        output = breakeven.ok(*smoke_run("recode", **{"backend": "seq"} | settings), **confined_to(CORES[:1]))
    assert_disturbed(tmp_path, output)


@pytest.mark.skipif(len(CORES) < 2, reason="it needs two cores")
def test_a_wait_of_the_second_thread_alone_is_seen(breakeven, tmp_path):
    places = {"OMP_PLACES": f"{{{CORES[0]}}},{{{CORES[1]}}}", "OMP_NUM_THREADS": "2"}
    with rivals_on(CORES[1]):
        output = breakeven.ok(*smoke_run("recode", backend="omp", **LONG), env=places)
    assert_disturbed(tmp_path, output)


def test_a_disturbed_case_gets_its_attempts(faulty, tmp_path):
    fixed = '{ backend = "seq", variant = "plain", size = 120000000 }'
    (tmp_path / "e.toml").write_text(f'workload = "faulty"\nfixed = {fixed}\nmeasure.attempts = 3\n')
    with rivals_on(CORES[0]):
        output = faulty.ok(
            *smoke_run("e.toml"), "--repetitions", 5, env={"FAULTY_LOG": "log"}, **confined_to(CORES[:1])
        )
    assert_disturbed(tmp_path, output)
    # One run verifies, and one or more time the phases.
    assert (tmp_path / "log").read_text().count("\n") >= 1 + 3 * 5 + 1
    assert rows_of(tmp_path)[0]["repetitions"] == "5"


def test_a_peer_that_is_short_of_cores_is_marked(faulty, tmp_path):
    with rivals_on(CORES[0]):
        output = faulty.ok(*smoke_run("faulty", variant="script", size=100_000), **confined_to(CORES[:1]))
    assert_disturbed(tmp_path, output)


def test_threads_that_outnumber_the_cores_do_not_disturb_each_other(breakeven, tmp_path):
    """Eight threads on one core wait for seven eighths of the time. Beside three busy processes, they lose 3/11."""
    breakeven.ok(*smoke_run("recode", backend="omp", threads=8, **LONG), "--repetitions", 5, **confined_to(CORES[:1]))
    samples = read_csv(tmp_path / "out/recode/samples.csv")
    assert min(float(sample["lost_s"]) / float(sample["seconds"]) for sample in samples) < 0.7


def test_advise_names_the_sizes_that_it_leaves_out(breakeven):
    command = ("advise", "recode", *sets(scope="resident", map="8MiB"), "--json", "--budget")
    with rivals_on(CORES[0]):
        for budget in (8, 32):  # a busy machine or a sanitizer needs more to reach sizes that outlast a time slice
            done = breakeven.run(*command, budget, env=NO_GPU, **confined_to(CORES[:1]))
            if done.stdout and (resident := json.loads(done.stdout)["scopes"][0])["disturbed"]:
                break
        else:
            pytest.fail(done.stdout + done.stderr)
    assert not {point["size"] for point in resident["points"]} & set(resident["disturbed"])
    assert done.returncode == (0 if resident["points"] else 4)
