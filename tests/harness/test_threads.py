"""What "all threads" means under an affinity mask and OpenMP's variables."""

import json
import os

import pytest

from support import rows_of, sets, smoke_run

CORES = sorted(os.sched_getaffinity(0))
VARIABLES = ("OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND")
BINDINGS = [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}, {"OMP_PLACES": "threads", "OMP_PROC_BIND": "spread"}]


@pytest.fixture(autouse=True)
def unbound(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def machine_under(breakeven, tmp_path, variables):
    """Also checks that an omp case is given as many threads as the record says."""
    chosen = smoke_run("recode", backend="omp", variant="tuned", scope="resident", column="4KiB")
    breakeven.ok(*chosen, env=variables)
    machine = json.loads((tmp_path / "out/run.json").read_text())["machine"]
    assert [int(row["threads"]) for row in rows_of(tmp_path)] == [machine["threads"]]
    assert machine["openmp"] == dict.fromkeys(VARIABLES) | variables
    return machine


@pytest.mark.parametrize("binding", BINDINGS)
def test_binding_costs_no_core(breakeven, tmp_path, binding):
    unbound = json.loads(breakeven.ok("machine", "--json", "--scale", "smoke").stdout)["machine"]["threads"]
    machine = machine_under(breakeven, tmp_path, binding)
    assert (machine["threads"], machine["cores"]) == (unbound, unbound)


def test_places_that_leave_cores_out_are_kept_to(breakeven, tmp_path):
    assert machine_under(breakeven, tmp_path, {"OMP_PLACES": f"{{{CORES[-1]}}}"})["threads"] == 1


@pytest.mark.parametrize(("value", "threads"), [("1", 1), ("1,4", 1), (str(len(CORES) + 1), len(CORES) + 1)])
def test_the_number_of_threads_is_honoured(breakeven, tmp_path, value, threads):
    machine = machine_under(breakeven, tmp_path, {"OMP_NUM_THREADS": value, "OMP_PROC_BIND": "true"})
    assert machine["threads"] == threads
    assert (f"threads shared {machine['cores']} cores" in rows_of(tmp_path)[0]["note"]) == (threads > 1)


def test_more_threads_than_the_limit_are_refused(breakeven, tmp_path):
    (tmp_path / "a.txt").write_text("some words\n")
    message = breakeven.refusal("tfidf", "a.txt", "--out", "out", env={"OMP_NUM_THREADS": "4097"})
    assert "OMP_NUM_THREADS asks for 4097 threads" in message


def test_runs_with_other_numbers_of_threads_are_told_apart(faulty):
    for name, threads in (("base", len(CORES)), ("new", len(CORES) + 1)):
        chosen = sets(backend="seq", variant="plain")
        faulty.ok("run", "faulty", *chosen, "--scale", "smoke", "--out", name, env={"OMP_NUM_THREADS": str(threads)})
    assert f"with OpenMP set to {len(CORES) + 1} threads" in faulty.refusal("compare", "base", "new")


def test_a_peer_gets_every_core_back(faulty, tmp_path):
    faulty.ok(*smoke_run("faulty", variant="script"), env={"OMP_PROC_BIND": "true", "FAULTY_CORES_LOG": "cores"})
    assert int((tmp_path / "cores").read_text()) == len(CORES)


def test_ranks_get_every_core_back_and_are_not_pinned_again(breakeven, tmp_path):
    launcher = tmp_path / "launch"
    launcher.write_text('#!/bin/sh\necho "$OMP_PROC_BIND $(nproc)"\nexit 1\n')
    launcher.chmod(0o755)
    chosen = smoke_run("xml", backend="mpi", variant="tuned", scope="files", size="64KiB")
    breakeven.run(*chosen, env={"OMP_PLACES": "cores", "BREAKEVEN_MPIRUN": str(launcher)})
    [row] = rows_of(tmp_path)
    if row["status"] == "skipped":
        pytest.skip(row["note"])
    assert row["note"].endswith(f": false {len(CORES)}")
