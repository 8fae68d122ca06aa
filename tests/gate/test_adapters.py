"""`ab --adapter`. Where a verdict on speed is expected, the benchmarks set their own times."""

import json
import os
import random
import resource
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from folders import commit
from support import SAMPLE_BENCHMARKS, SAMPLE_SECONDS, processes_in, wait_until

BENCH = shlex.quote(str(SAMPLE_BENCHMARKS))
CHANGING = "changing/manual_time"


def ab(program, code, adapter, *arguments, **options):
    done = program.exits(code, "ab", "--adapter", adapter, "--format", "json", *arguments, **options)
    return {row["case"]: row for row in json.loads(done.stdout)["cases"]}


def side(adapter, fate):
    return f"{BENCH} {fate}" + " --benchmark_out={}" * (adapter == "json")


@pytest.mark.parametrize("adapter", ["gbench", "json"])
def test_a_slowdown_in_one_benchmark_is_found_and_kept(breakeven, adapter):
    found = ab(breakeven, 1, adapter, side(adapter, "steady"), side(adapter, "slower"), "--out", "out")
    assert {name: row["base_s"] for name, row in found.items()} == pytest.approx(SAMPLE_SECONDS)
    assert (found[CHANGING]["verdict"], found[CHANGING]["ratio"]) == ("slower", pytest.approx(1.2))
    assert {(row["verdict"], row["new_units"]) for name, row in found.items() if name != CHANGING} == {("same", 6)}
    again = breakeven.exits(1, "compare", "out/base", "out/new", "--format", "json")
    assert json.loads(again.stdout)["cases"] == list(found.values())
    assert "Added" in breakeven.ok("history", "add", "out", "--store", "h").stdout
    assert "another program's benchmarks" in breakeven.refusal("report", "out/new")


def test_only_undecided_benchmarks_run_again_and_both_sides_do_the_same_work(breakeven, tmp_path):
    arguments = side("gbench", "steady"), side("gbench", "slower"), "--", "--benchmark_filter=changing|/5/"
    found = ab(breakeven, 1, "gbench", *arguments, env={"RUNS": "runs"})
    runs = [line for line in (tmp_path / "runs").read_text().splitlines() if "--benchmark_repetitions=3" in line]
    assert found.keys() == {CHANGING, "family/5/manual_time"}
    for name, row in found.items():
        own = [line for line in runs if f"=^{name}$" in line]
        assert len(own) == 2 * row["new_units"]
        assert len({line.partition("--benchmark_min_time=")[2] for line in own}) == 1
    assert [line.split()[0] for line in own[:4]] == ["steady", "slower", "slower", "steady"]


def test_each_sides_program_is_read_from_the_disk_again_between_rounds(breakeven, tmp_path):
    def bytes_read():
        return 512 * sum(resource.getrusage(who).ru_inblock for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    size = SAMPLE_BENCHMARKS.stat().st_size
    with Path(shutil.copy(SAMPLE_BENCHMARKS, tmp_path / "probe")).open("rb") as probe:
        os.fdatasync(probe)
        os.posix_fadvise(probe.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        before = bytes_read()
        if len(probe.read()) > bytes_read() - before:
            pytest.skip("this file system keeps its files in memory")
    sides = [f"env {shutil.copy(SAMPLE_BENCHMARKS, tmp_path / name)} steady" for name in ("base", "new")]
    before = bytes_read()
    rounds = ab(breakeven, 0, "gbench", *sides, "--", "--benchmark_filter=changing")[CHANGING]["new_units"]
    assert bytes_read() - before >= 2 * size * (rounds - 1) > 0


@pytest.mark.parametrize(
    ("fate", "verdict", "note"),
    [
        ("errs", "failed", "no input"),
        ("crashes", "failed", "signal 6"),
        ("leaves", "failed", "cut short"),
        ("vanishes", "vanished", "does not have it"),
    ],
)
def test_a_benchmark_that_breaks_never_passes_and_spoils_no_other(breakeven, fate, verdict, note):
    found = ab(breakeven, 3, "gbench", side("gbench", "steady"), side("gbench", fate))
    broken = found.pop(CHANGING)
    assert broken["verdict"] == verdict
    assert note in broken["note"]
    assert {row["verdict"] for row in found.values()} == {"same"}


@pytest.mark.parametrize("fate", ["errs", "crashes", "vanishes"])
def test_a_benchmark_that_breaks_in_a_later_round_fails(breakeven, fate):
    script = f'echo >>count; [ $(wc -l <count) = 3 ] && f={fate}; exec {BENCH} "$f" --benchmark_out="$0"'
    found = ab(breakeven, 3, "json", side("json", "steady"), shlex.join(["sh", "-c", script, "{}"]))
    assert found[CHANGING]["verdict"] == "failed"


def test_revisions_are_built_and_driven_as_the_policy_says(breakeven, tmp_path):
    policy = 'adapter = "gbench"\n[build]\ncommand = "cp script bench && chmod +x bench"\nbinary = "bench"\n'
    commit(tmp_path, {"breakeven.toml": policy, "script": f'#!/bin/sh\nexec {BENCH} steady "$@"\n'})
    commit(tmp_path, {"script": f'#!/bin/sh\nexec {BENCH} slower "$@"\n'})
    assert "1 slower, 5 same" in breakeven.exits(1, "ab", "HEAD~", "HEAD").stdout
    accepted = '[[accepted]]\ncases = "changing*"\nup_to = "25%"\nreason = "It checks more"\n'
    commit(tmp_path, {"breakeven.toml": policy + accepted})
    assert "accepted: It checks more" in breakeven.ok("ab", "HEAD~2", "HEAD").stdout


def test_a_revisions_script_reads_its_own_files(breakeven, tmp_path):
    policy = 'adapter = "command"\n[build]\ncommand = "chmod +x bench"\nbinary = "bench"\n'
    commit(tmp_path, {"breakeven.toml": policy, "bench": "#!/bin/sh\ncat data\n", "data": "old"})
    commit(tmp_path, {"data": "new"})
    assert "1 wrong" in breakeven.exits(3, "ab", "HEAD~", "HEAD", "--budget", "0").stdout


@pytest.mark.parametrize(
    ("new", "flags", "code", "verdict", "note"),
    [
        ("printf 'a\\nb'", [], 4, "undecided", "peak memory at most"),
        ("printf 'a\\nc'", [], 3, "wrong", "in line 2"),
        ("printf 'a\\nb\\n'", [], 3, "wrong", "in line 2"),
        ("printf c", ["--ignore-output"], 4, "undecided", "peak memory"),
        ("sh -c 'echo no such thing >&2; exit 7'", [], 3, "failed", "exited with code 7: no such thing"),
        ("sleep 100", ["--timeout", "0.3"], 3, "failed", "took longer than 300 ms"),
    ],
)
def test_a_commands_output_and_ending_count(breakeven, new, flags, code, verdict, note):
    [row] = ab(breakeven, code, "command", "printf 'a\\nb'", new, "--budget", "0", *flags).values()
    assert row["verdict"] == verdict
    assert note in row["note"]


def test_a_commands_time_and_memory_are_its_own_and_prepare_comes_before_each_run(breakeven, tmp_path):
    hungry = shlex.join([sys.executable, "-c", "import os, time; os.remove('f'); b'x' * 2**29; time.sleep(0.2)"])
    [row] = ab(breakeven, 4, "command", "rm f", hungry, "--prepare", "touch f", "--budget", "0").values()
    assert row["new_s"] > 0.2
    assert 512 < float(row["note"].split()[2]) < 600


def test_a_command_is_split_as_a_shell_would(breakeven, tmp_path):
    draw = random.Random(1)
    words = ["".join(draw.choices("a \t'\"\\$|*~é#", k=draw.randrange(6))) for _ in range(200)]
    escaped = ["".join(f"\\{c}" for c in word) or "''" for word in words]
    quoted = ['"' + "".join("\\" * (c in '\\"$') + c for c in word) + '"' for word in words]
    (tmp_path / "expected").write_text("".join(f"[{word}]" for word in words * 3))
    command = f"printf [%s] {shlex.join(words)}  {' '.join(escaped)}\n{' '.join(quoted)} "
    [row] = ab(breakeven, 4, "command", "cat expected", command, "--budget", "0").values()
    assert row["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gbnch", "true", "true"], "did you mean 'gbench'?"),
        (["gbench", "true", "true"], "lists no benchmark"),
        (["gbench", BENCH, "false"], "cannot list its benchmarks"),
        (["gbench", BENCH, BENCH, "--prepare", "true"], "takes no --prepare"),
        (["breakeven", BENCH, BENCH, "--ignore-output"], "takes no --ignore-output"),
        (["command", "true", "true", "--shard=0/2"], "takes no --shard"),
        (["command", "sleep", "1", "sleep", "2"], "put each command in quotes"),
        (["command", "true", "echo a > f"], "no shell reads it"),
        (["command", "true", "echo 'a"], "a quote is not closed"),
        (["command", "true", " "], "the command is empty"),
        (["command", "true", "./absent a"], "there is no program './absent'"),
        (["command", "date +%N", "true"], "give --ignore-output"),
        (["command", "true", "true", "--prepare", "false"], "--prepare: it exited with code 1"),
        (["json", "true", "true"], "has no {}"),
    ],
)
def test_a_mistake_is_refused(breakeven, arguments, message):
    assert message in breakeven.refusal("ab", "--adapter", *arguments)


def test_an_interrupt_keeps_the_finished_rounds_and_leaves_no_process(breakeven, tmp_path):
    stalling = "sh -c 'echo >>count; [ $(wc -l <count) -lt 4 ] || { touch stalled; sleep 100; }'"
    with breakeven.start("ab", "--adapter", "command", "true", stalling, "--out", "out") as process:
        wait_until((tmp_path / "stalled").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
    assert processes_in(tmp_path) == []
    assert "2 pairs" in breakeven.exits(4, "compare", "out/base", "out/new").stdout
