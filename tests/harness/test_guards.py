"""Planted faults: each gets the right status and exit code, and the rest of the run survives."""

import json
import os
import resource
import signal
import subprocess

import pytest

from support import NO_GPU, processes_in, read_csv, smoke_run, wait_until


def plain(**settings):
    return smoke_run("faulty", **{"backend": "seq", "variant": "plain", **settings})


def table(tmp_path, name="results"):
    return read_csv(tmp_path / f"out/faulty/{name}.csv")


def assert_only_the_fault_suffered(tmp_path, fault, status, note):
    rows = table(tmp_path)
    assert sorted((row["fault"], row["tag"]) for row in rows) == sorted((f, t) for f in ("none", fault) for t in "ab")
    sampled = {sample["case"] for sample in table(tmp_path, "samples")}
    for row in rows:
        if row["fault"] == "none":
            assert (row["status"], row["repetitions"], row["case"] in sampled) == ("ok", "4", True)
        else:
            assert (row["status"], row["median_s"], row["case"] in sampled) == (status, "", False)
            assert note in row["note"]


@pytest.mark.parametrize(
    ("variant", "fault", "status", "note"),
    [
        ("plain", "element", "wrong", "element 7"),
        ("plain", "unwritten", "wrong", "element 99"),
        ("plain", "stale", "wrong", "element 99"),
        ("plain", "crash", "failed", "signal 11"),
        ("plain", "hang", "failed", "timed out after 3 s"),
        ("plain", "throw", "failed", "planted"),
        ("plain", "memory", "failed", "out of host memory"),
        ("script", "element", "wrong", "element 7"),
        ("script", "unwritten", "wrong", "no output"),
        ("script", "stale", "wrong", "element 99"),
        ("script", "throw", "failed", "ValueError: planted in the peer"),
        ("script", "hang", "failed", "timed out"),
        ("trainer", "element", "wrong", "epoch 4"),
    ],
)
def test_a_fault_ends_its_case_alone(faulty, tmp_path, variant, fault, status, note):
    faulty.exits(3, *plain(variant=variant, fault=f"none,{fault}", tag="a,b"), "--timeout", 3, "--repetitions", 4)
    assert_only_the_fault_suffered(tmp_path, fault, status, note)
    assert not processes_in(tmp_path)


@pytest.mark.gpu
def test_a_cuda_fault_ends_its_case_alone(faulty, tmp_path):
    faulty.exits(3, *plain(backend="cuda", fault="none,device", tag="a,b"), "--repetitions", 4)
    assert_only_the_fault_suffered(tmp_path, "device", "failed", "illegal memory access")


@pytest.mark.parametrize(("load", "note"), [("crash", "signal 11"), ("hang", "timed out")])
def test_a_fault_in_loading_ends_its_group_alone(faulty, tmp_path, load, note):
    faulty.exits(3, *plain(load=f"{load},none", tag="a,b"), "--timeout", 1)
    rows = table(tmp_path)
    assert [row["status"] for row in rows] == ["failed", "failed", "ok", "ok"]
    assert note in rows[0]["note"]


def test_bad_input_is_a_usage_error(faulty):
    assert "numbers.txt:3: planted" in faulty.refusal(*plain(load="bad"))


def test_a_note_is_one_line_with_no_formula_and_no_path(faulty, tmp_path):
    faulty.exits(3, *plain(fault="throw"))
    assert table(tmp_path)[0]["note"] == '\'=planted, in "file.txt" <b>second line</b>'


def test_what_cannot_run_is_skipped_with_its_reason(faulty, tmp_path):
    faulty.ok(*smoke_run("faulty", variant="plain,absent", size="100,100T"), env=NO_GPU)
    rows = {(row["backend"], row["variant"], row["size"]): row for row in table(tmp_path)}
    assert [key for key, row in rows.items() if row["status"] != "skipped"] == [("seq", "plain", "100")]
    assert rows["seq", "plain", "100000000000000"]["note"].startswith("needs 364 TiB of host memory")
    assert "no_such_module" in rows["seq", "absent", "100"]["note"]
    assert rows["cuda", "plain", "100"]["note"]


def test_require_cuda_turns_a_missing_gpu_into_a_failure(faulty):
    assert "--require cuda" in faulty.exits(3, *plain(backend="seq,cuda"), "--require", "cuda", env=NO_GPU).stderr


def assert_resumes(faulty, tmp_path, arguments, cases, was_killed=False):
    before = [row for row in table(tmp_path) if row["disturbed"] != "1"]
    assert 0 < len(table(tmp_path)) < cases
    json.loads((tmp_path / "out/run.json").read_text())
    assert ("Resuming" in faulty.ok(*arguments).stderr) == bool(before)
    rows, samples = table(tmp_path), table(tmp_path, "samples")
    assert rows[: len(before)] == before
    assert len({row["case"] for row in rows}) == len(rows) == cases
    assert len(samples) == sum(int(row["repetitions"]) for row in rows)
    assert len(table(tmp_path, "phases")) == cases
    # A run that is killed while it writes a file cannot remove the hidden draft.
    assert sorted(path.name for path in (tmp_path / "out").glob("[!.]*" if was_killed else "*")) == [
        "faulty",
        "run.json",
    ]


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_run_leaves_valid_files_and_resumes(faulty, tmp_path, stop, code):
    arguments = plain(size="10,11,12,13,14,15", delay=0.1)
    results = tmp_path / "out/faulty/results.csv"
    with faulty.start(*arguments, start_new_session=True) as run:
        wait_until(lambda: results.exists() and results.read_text().count("\n") > 1)
        assert "another run is writing" in faulty.refusal(*arguments)
        os.killpg(run.pid, stop)
        stderr = run.communicate()[1]
    assert run.returncode == code
    assert ("to resume" in stderr) == (stop != signal.SIGKILL)
    assert_resumes(faulty, tmp_path, arguments, 6, was_killed=stop == signal.SIGKILL)


def test_a_hanging_peer_dies_with_a_killed_supervisor(faulty, tmp_path):
    with faulty.start(*plain(variant="script", fault="hang")) as run:
        wait_until(lambda: list(tmp_path.glob("out/.scratch/*/*/log")))
        run.kill()
    wait_until(lambda: not processes_in(tmp_path), 10)


def test_samples_without_their_row_are_dropped_on_resuming(faulty, tmp_path):
    arguments = plain(tag="a,b,c")
    faulty.ok(*arguments)
    results = tmp_path / "out/faulty/results.csv"
    lines = results.read_bytes().splitlines(keepends=True)
    results.write_bytes(b"".join(lines[:2]))
    assert_resumes(faulty, tmp_path, arguments, 3)


MANY_SAMPLES = [*plain(size=",".join(map(str, range(10, 30)))), "--repetitions", 100]


def test_a_file_that_cannot_grow_stops_the_run_and_loses_nothing(faulty, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    assert "samples.csv: cannot write" in faulty.refusal(*MANY_SAMPLES, preexec_fn=limit_files)
    table(tmp_path, "samples")
    assert_resumes(faulty, tmp_path, MANY_SAMPLES, 20)


def test_a_full_disk_stops_the_run_and_loses_nothing(faulty, tmp_path):
    (tmp_path / "out").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64k none out"
    if subprocess.run([*private, mount], cwd=tmp_path, capture_output=True, check=False).returncode != 0:
        pytest.skip("a small file system cannot be mounted here")
    script = f'{mount} && "$0" "$@"; code=$?; cp -r out kept; exit $code'
    assert "No space left on device" in faulty.refusal(*MANY_SAMPLES, prefix=[*private, script])
    (tmp_path / "kept").replace(tmp_path / "out")
    assert_resumes(faulty, tmp_path, MANY_SAMPLES, 20)
