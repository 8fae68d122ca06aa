"""The built-in timeline, from `profile` and from `run`."""

import csv
import json
import shutil
import subprocess

import pytest

from support import RANK_ENVIRONMENT, read_csv, rows_of, sets, smoke_run
from traces import Trace, bounds, only_trace

CASE = "faulty:seq:plain:end-to-end:generated"
WORKLOADS = ("recode", "tfidf", "ssi", "segment", "xml")


def profile(target, **settings):
    return ["profile", target, "--scale", "smoke", "--out", "out", *sets(**settings)]


def test_one_repetition_is_captured_after_its_warm_up(faulty, tmp_path):
    printed = faulty.ok(*profile(f"{CASE}:delay=0.02"), env={"FAULTY_LOG": "steps"}).stdout
    trace = only_trace(tmp_path / "out")
    [repetition], [phase] = trace.named("repetition"), trace.named("doubling")
    assert len((tmp_path / "steps").read_text().splitlines()) > 1
    assert bounds(repetition)[0] <= bounds(phase)[0] < bounds(phase)[1] <= bounds(repetition)[1]
    assert phase["dur"] >= 20_000
    assert trace.about == {
        "case": f"{CASE}:delay=0.02",
        "verified": True,
        "note": "",
        "cautions": [],
        "format_version": 1,
    }
    assert "verified" in printed
    assert "doubling" in printed


def test_a_selection_of_several_cases_lists_them(faulty):
    message = faulty.refusal(*profile("faulty", backend="seq", variant="plain", tag="a,b"))
    assert f"  {CASE}:tag=a\n  {CASE}:tag=b\n" in message


@pytest.mark.parametrize("where", [[], ["--in-process"]])
@pytest.mark.parametrize("fault", ["element", "stale"])
def test_a_wrong_case_leaves_no_profile(faulty, tmp_path, fault, where):
    ended = faulty.exits(3, *profile(f"{CASE}:fault={fault}"), *where)
    assert "is wrong: element" in ended.stderr
    assert not ended.stdout
    assert not (tmp_path / "out").exists()


def test_an_unverified_profile_says_so_everywhere(faulty, tmp_path):
    assert "UNVERIFIED" in faulty.ok(*profile(f"{CASE}:fault=element"), "--no-verify").stdout
    [path] = tmp_path.glob("out/*-unverified.json")
    assert Trace(path).about["verified"] is False


@pytest.mark.parametrize(("fault", "reason"), [("crash", "signal 11"), ("hang", "timed out"), ("throw", "planted")])
def test_a_failure_is_told(faulty, fault, reason):
    assert reason in faulty.exits(3, *profile(f"{CASE}:fault={fault}"), "--timeout", "1").stderr


def test_in_process_runs_the_case_where_a_debugger_sees_it(faulty, tmp_path):
    with faulty.start(*profile(CASE), "--in-process", env={"FAULTY_PROCESS_LOG": "steps"}) as process:
        process.communicate()
    assert {line.split()[1] for line in (tmp_path / "steps").read_text().splitlines()} == {str(process.pid)}


def test_training_is_verified_to_its_end_outside_the_capture(faulty, tmp_path):
    trainer = "faulty:seq:trainer:end-to-end:generated"
    assert "epoch 4" in faulty.exits(3, *profile(f"{trainer}:fault=element")).stderr
    assert "diverged" in faulty.ok(*profile(f"{trainer}:fault=diverge")).stdout
    assert len(only_trace(tmp_path / "out").slices) == 1


def test_a_second_profile_keeps_the_first(faulty, tmp_path):
    for _ in range(2):
        faulty.ok(*profile(CASE))
    assert len(list(tmp_path.glob("out/*.json"))) == 2


def test_a_case_that_cannot_run_here_is_refused(faulty):
    assert "no_such_module" in faulty.refusal(*profile("faulty", variant="absent"))


def test_a_python_peer_has_its_time_and_a_caution(faulty, tmp_path):
    assert "reports only its time" in faulty.ok(*profile("faulty", variant="script")).stdout
    assert [event["name"] for event in only_trace(tmp_path / "out").slices] == ["repetition"]


@pytest.mark.parametrize("workload", WORKLOADS)
def test_each_workload_has_nested_phases_on_all_its_threads(breakeven, tmp_path, workload):
    larger = {"xml": {"size": "4MB"}, "segment": {"corpus": "2MiB"}}.get(workload, {})
    breakeven.ok(*profile(workload, backend="omp", variant="tuned", scope="resident", threads=2, **larger))
    trace = only_trace(tmp_path / "out")
    trace.check_nesting()
    assert sorted(trace.tracks.values()) == ["helper 1", "main"]
    assert {event["name"] for event in trace.slices} > {"repetition"}


@pytest.mark.parametrize(
    ("backend", "variant"),
    [("seq", "paper"), ("seq", "tuned"), pytest.param("cuda", "paper", marks=pytest.mark.gpu)],
)
def test_the_steps_of_training_are_numbered(breakeven, tmp_path, backend, variant):
    batches = {"relaxation": 10} if variant == "tuned" else {}
    breakeven.ok(*profile("ssi", backend=backend, variant=variant, scope="end-to-end", epochs=0.01, **batches))
    numbers = sorted(event["args"]["batch"] for event in only_trace(tmp_path / "out").named("forward"))
    assert numbers == list(range(numbers[0], numbers[0] + (10 if batches else 100)))


@pytest.mark.parametrize(
    ("workload", "phase"), [("recode", "process references"), ("tfidf", "set up"), ("segment", "load dictionary")]
)
def test_a_cold_case_is_recorded_in_its_fresh_process(breakeven, tmp_path, workload, phase):
    breakeven.ok(*profile(workload, backend="seq", variant="tuned", scope="cold"))
    assert only_trace(tmp_path / "out").named(phase)


def test_a_variant_without_phases_says_so(breakeven):
    assert "marks no phases" in breakeven.ok(*profile("xml:seq:expat:resident:mediawiki")).stdout


def test_only_axes_that_were_set_can_be_unused(breakeven):
    case = "recode:omp:tuned:resident:generated"
    assert "warning" not in breakeven.ok(*profile(case, backend="seq")).stderr
    assert "'threads' applies to none" in breakeven.ok(*profile(case, backend="seq", threads=2)).stderr


def test_ranks_are_processes_on_one_clock(breakeven, tmp_path):
    case = profile("xml", backend="mpi", variant="paper", scope="files", ranks_on="cpu")
    if "skipped:" in breakeven.ok("run", *case[1:], "--dry-run").stdout:
        pytest.skip("there is no MPI")
    breakeven.ok(*case, env=RANK_ENVIRONMENT)
    trace = only_trace(tmp_path / "out")
    trace.check_nesting()
    assert list(trace.processes.values()) == ["rank 0", "rank 1", "rank 2"]
    handed_out, parsed = (sorted(map(bounds, trace.named(name))) for name in ("task management", "tags parsing"))
    assert len(handed_out) == len(parsed) > 0
    assert all(sent[0] < received[0] for sent, received in zip(handed_out, parsed, strict=True))
    read = sorted(event["args"]["batch"] for event in trace.named("read"))
    assert read == sorted(event["args"]["batch"] for event in trace.named("tags parsing"))
    assert read[-1] > 0


def test_run_adds_a_timeline_for_each_ok_case_from_another_process(faulty, tmp_path):
    command = [*smoke_run("faulty", backend="seq", variant="plain", fault="none,element"), "--repetitions", "2"]
    faulty.exits(3, *command)
    samples = read_csv(tmp_path / "out/faulty/samples.csv")
    assert not (tmp_path / "out/timelines").exists()

    faulty.exits(3, *command, "--timeline")
    files = json.loads((tmp_path / "out/run.json").read_text())["timelines"]
    assert list(files) == [row["case"] for row in rows_of(tmp_path) if row["status"] == "ok"] == [CASE]
    assert Trace(tmp_path / "out/timelines" / files[CASE]).about["case"] == CASE
    assert read_csv(tmp_path / "out/faulty/samples.csv") == samples

    faulty.exits(3, *command, "--timeline", env={"FAULTY_LOG": "steps"})
    assert not (tmp_path / "steps").exists()


def test_a_wrong_extra_repetition_fails_the_run_and_spares_the_others(faulty, tmp_path):
    command = smoke_run("faulty", backend="seq", variant="plain", tag="a,b")
    faulty.ok(*command)
    for fault in ("element", "crash"):
        assert "timeline's repetition" in faulty.exits(3, *command, "--timeline", env={"FAULTY_FAULT": fault}).stderr
        assert only_trace(tmp_path / "out/timelines").about["case"] == f"{CASE}:tag=b"
        shutil.rmtree(tmp_path / "out/timelines")


def test_a_figure_of_timelines_is_recorded_merged_and_drawn(faulty, tmp_path):
    (tmp_path / "stages.toml").write_text(
        'workload = "faulty"\nfixed = { backend = "seq", variant = "plain" }\naxes = { size = [10, 20] }\n'
        "figure = { timeline = true }\n"
    )
    for shard in range(2):
        faulty.ok("run", "stages.toml", "--scale", "smoke", "--shard", f"{shard}/2", "--out", f"parts/{shard}")
    faulty.ok("merge", "parts", "--out", "out")
    assert len(list(tmp_path.glob("out/timelines/*.json"))) == 2
    assert {path.name for path in tmp_path.glob("out/figures/*.svg")} == {"stages-timeline.svg"}
    assert "figures/stages-timeline.svg" in (tmp_path / "out/report.md").read_text()


@pytest.mark.skipif(
    not shutil.which("trace_processor_shell"), reason="Perfetto's trace_processor_shell is not on the PATH"
)
def test_perfetto_reads_every_slice(breakeven, tmp_path):
    breakeven.ok(*profile("tfidf", backend="omp", variant="paper", scope="resident"))
    [path] = tmp_path.glob("out/*.json")
    (tmp_path / "query").write_text(
        "SELECT (SELECT count(*) FROM slice), (SELECT sum(value) FROM stats WHERE severity != 'info')"
    )
    command = ["trace_processor_shell", "-q", tmp_path / "query", path]
    answer = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert list(csv.reader(answer.split()))[-1] == [str(len(Trace(path).slices)), "0"]


@pytest.mark.gpu
@pytest.mark.parametrize("workload", WORKLOADS)
def test_each_kernel_has_a_name_a_stream_and_an_arrow(breakeven, tmp_path, workload):
    breakeven.ok(*profile(workload, backend="cuda", variant="tuned", scope="end-to-end"))
    trace = only_trace(tmp_path / "out")
    trace.check_nesting()
    assert not trace.about["cautions"]
    heads = {(event["tid"], event["ts"]) for event in trace.events if event["ph"] == "f"}
    assert trace.of_kind("kernel")
    for kernel in trace.of_kind("kernel"):
        assert kernel["name"].isidentifier()
        assert not kernel["name"].startswith("_Z")
        assert "unnamed" not in trace.tracks[kernel["tid"]]
        assert (kernel["tid"], kernel["ts"]) in heads


@pytest.mark.gpu
@pytest.mark.parametrize(("workload", "axis"), [("tfidf", "corpus"), ("segment", "corpus"), ("xml", "size")])
def test_each_batch_has_its_number_from_upload_to_kernel(breakeven, tmp_path, workload, axis):
    breakeven.ok(*profile(workload, backend="cuda", variant="tuned", scope="end-to-end", **{axis: "20MB"}))
    trace = only_trace(tmp_path / "out")
    uploads, kernels = (
        {event["args"]["batch"] for event in events}
        for events in (trace.named("host to device"), trace.of_kind("kernel"))
    )
    assert len(kernels) > 1
    assert uploads == kernels == set(range(len(kernels)))


@pytest.mark.gpu
def test_the_copies_add_up_to_the_input(breakeven, tmp_path):
    breakeven.ok(*profile("recode", backend="cuda", variant="paper", scope="end-to-end", column="1MiB", map="1KiB"))
    trace = only_trace(tmp_path / "out")
    assert sum(copy["args"]["bytes"] for copy in trace.named("host to device")) == 2**20 + 2**10
    # The copies are on several streams, so on a busy GPU they start in any order.
    assert sorted(copy["args"]["batch"] for copy in trace.named("device to host")) == list(range(8))


@pytest.mark.gpu
def test_a_resident_capture_holds_no_flush_poison_or_check(breakeven, tmp_path):
    breakeven.ok(*profile("recode", backend="cuda", variant="paper", scope="resident"))
    trace = only_trace(tmp_path / "out")
    assert len(trace.of_kind("kernel")) == 1
    assert not trace.of_kind("copy") + trace.of_kind("fill")
