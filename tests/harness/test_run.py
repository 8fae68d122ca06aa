"""The measuring loop and the result files, as a script sees them."""

import getpass
import json
import os
import pty
import shutil
import socket
import statistics

import pytest

from support import NO_GPU, Program, read_csv, rows_of, sets, smoke_run

CONTRACT = (
    "case,workload,backend,variant,scope,dataset,status,repetitions,median_s,ci_low_s,ci_high_s,bytes,items,"
    "ceiling_share,note,"
)
PLAIN = smoke_run("faulty", backend="seq", variant="plain")


def record_of(folder):
    return json.loads((folder / "run.json").read_text())


def test_a_row_sums_up_its_samples(faulty, tmp_path):
    faulty.ok(*PLAIN, *sets(delay=0.003), "--repetitions", 9)
    folder = tmp_path / "out/faulty"
    assert (folder / "results.csv").read_text().startswith(CONTRACT)
    [row], samples = read_csv(folder / "results.csv"), read_csv(folder / "samples.csv")
    assert list(samples[0]) == ["case", "process", "round", "seconds", "lost_s"]
    assert [int(sample["round"]) for sample in samples] == list(range(9))
    seconds = sorted(float(sample["seconds"]) for sample in samples)
    assert seconds[0] >= 0.003
    assert [float(row[key]) for key in ("ci_low_s", "median_s", "ci_high_s")] == [seconds[1], seconds[4], seconds[7]]
    floor = 400 / record_of(tmp_path / "out")["ceilings"]["host_read_one"]
    assert float(row["ceiling_share"]) == pytest.approx(floor / statistics.median(seconds), rel=1e-3)
    [phase] = read_csv(folder / "phases.csv")
    assert (phase["phase"], phase["clock"], phase["calls"]) == ("doubling", "host", "1")


@pytest.mark.parametrize(("scale", "tries_again"), [("smoke", False), ("paper", True)])
def test_a_long_run_measures_a_ceiling_again_if_a_case_passes_it(faulty, tmp_path, scale, tries_again):
    arguments = ("run", "faulty", "--scale", scale, "--out", "out", *sets(backend="seq", variant="plain", delay=0.003))
    faulty.ok(*arguments)
    record = record_of(tmp_path / "out")
    record["ceilings"] |= {"host_read_one": 1.0, "host_copy_all": 1e15}
    (tmp_path / "out/run.json").write_text(json.dumps(record))
    (tmp_path / "out/faulty/results.csv").unlink()
    faulty.ok(*arguments)
    [row], ceilings = read_csv(tmp_path / "out/faulty/results.csv"), record_of(tmp_path / "out")["ceilings"]
    assert (ceilings["host_read_one"] > 1e8) == tries_again == (row["note"] == "")
    assert ceilings["host_copy_all"] == 1e15
    floor = int(row["bytes"]) / ceilings["host_read_one"]
    assert float(row["ceiling_share"]) == pytest.approx(floor / float(row["median_s"]), rel=2e-3)


def test_cases_interleave_in_an_order_that_the_seed_fixes(faulty, tmp_path):
    def order(seed, name):
        arguments = sets(backend="seq", variant="plain", tag="a,b,c,d", delay=0.003)
        log = {"FAULTY_LOG": str(tmp_path / name)}
        faulty.ok("run", "faulty", "--scale", "smoke", "--repetitions", 5, "--seed", seed, *arguments, env=log)
        return (tmp_path / name).read_text().split()[:20]  # how often phases are timed depends on the clock

    first = order(1, "first")
    assert all(sorted(first[start : start + 4]) == list("abcd") for start in range(0, 20, 4))
    assert order(1, "again") == first != order(2, "other")
    assert len(list((tmp_path / "runs").iterdir())) == 3


def test_processes_are_fresh_and_spread_over_the_run(faulty, tmp_path):
    log = tmp_path / "log"
    options = (*sets(size="10,20", fault="none,element"), "--processes", 3, "--repetitions", 2)
    faulty.exits(3, *PLAIN, *options, env={"FAULTY_PROCESS_LOG": str(log)})
    assert len(set(log.read_text().splitlines())) == 2 * 3
    rows = read_csv(tmp_path / "out/faulty/results.csv")
    # A wrong case ends in the first pass over the groups, and the others in the last.
    assert [(row["size"], row["repetitions"]) for row in rows] == [("10", "0"), ("20", "0"), ("10", "6"), ("20", "6")]
    samples = [row for row in read_csv(tmp_path / "out/faulty/samples.csv") if row["case"] == rows[-1]["case"]]
    assert [(row["process"], row["round"]) for row in samples] == list(zip("001122", "012345", strict=True))


def test_training_is_timed_to_its_target(faulty, tmp_path):
    (tmp_path / "train.toml").write_text(
        'workload = "faulty"\nfixed.variant = "trainer"\naxes.fault = ["none", "stall", "diverge"]\n'
        "measure.training_budget = 1\n"
    )
    faulty.ok(*smoke_run("train.toml"), "--repetitions", 2)
    rows = {row["fault"]: row for row in read_csv(tmp_path / "out/train/results.csv")}
    assert {row["status"] for row in rows.values()} == {"ok"}
    assert rows["none"]["items"] == "500"
    assert float(rows["none"]["median_s"]) >= 5 * 0.002
    assert (rows["diverge"]["median_s"], rows["diverge"]["note"], rows["diverge"]["items"]) == ("", "diverged", "300")
    assert (rows["stall"]["median_s"], rows["stall"]["note"]) == (
        "",
        "did not reach its target within its budget of 1 s",
    )
    assert 0 < float(rows["stall"]["items_per_s"]) <= 100 / 0.002

    curve = [point for point in read_csv(tmp_path / "out/train/quality.csv") if point["case"] == rows["none"]["case"]]
    assert [float(point["quality"]) for point in curve] == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 1 / 5] * 2)
    faulty.ok("report", "out")


def test_a_peer_may_train_too(faulty, tmp_path):
    faulty.exits(3, *smoke_run("faulty", variant="training-script", fault="none,stall,element"), "--repetitions", 2)
    rows = {row["fault"]: row for row in read_csv(tmp_path / "out/faulty/results.csv")}
    seen = {
        fault: [row[key] for key in ("status", "median_s", "items_per_s", "repetitions")] for fault, row in rows.items()
    }
    assert seen == {
        "none": ["ok", "0.5", "400", "2"],
        "stall": ["ok", "", "400", "0"],
        "element": ["wrong", "", "", "0"],
    }
    curve = [point for point in read_csv(tmp_path / "out/faulty/quality.csv") if point["case"] == rows["none"]["case"]]
    assert [(point["seconds"], point["quality"]) for point in curve] == [("0.25", "0.4"), ("0.5", "0.1")]


def test_the_record_names_no_host_user_or_path(breakeven, tmp_path):
    column = tmp_path / "my data.txt"
    column.write_text("b\na\nb\n")
    breakeven.ok("run", "recode", "--scale", "smoke", *sets(backend="seq"), "--input", column, f"--out={tmp_path}/out")
    record = record_of(tmp_path / "out")
    assert record["format_version"] == 1
    assert record["commands"][0][-3:] == ["--input", "my data.txt", "--out=out"]
    assert list(record["data"]) == ["recode:input/my%20data.txt"]
    assert record["ceilings"]["host_copy_all"] > 0
    assert record["build"]["libraries"]["highway"]
    for path in (tmp_path / "out").rglob("*.*"):
        for secret in (str(tmp_path), f'"{socket.gethostname()}"', f"/{getpass.getuser()}", '"/'):
            assert secret not in path.read_text()


def test_a_folder_takes_more_experiments_but_no_changed_one(faulty, tmp_path):
    faulty.ok(*PLAIN)
    faulty.ok(*PLAIN, *sets(tag="x"), "--name", "second")
    assert [entry["name"] for entry in record_of(tmp_path / "out")["experiments"]] == ["faulty", "second"]
    before = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}

    assert "'faulty' has changed" in faulty.refusal(*PLAIN, *sets(tag="x"))
    assert "'faulty' has changed" in faulty.refusal(*PLAIN, "--repetitions", 7)
    assert "the seed 1" in faulty.refusal(*PLAIN, "--seed", 2)
    rebuilt = shutil.copy(faulty.path, tmp_path / "rebuilt")
    with rebuilt.open("ab") as file:
        file.write(b"another build")
    assert "another build" in Program(rebuilt, tmp_path).refusal(*PLAIN)
    assert {path: path.read_bytes() for path in before} == before

    assert "faulty:generated has changed" in faulty.refusal(*PLAIN, "--name", "third", env={"FAULTY_CHECKSUM": "1"})
    record = record_of(tmp_path / "out")
    record["machine"]["cpu"] = "another"
    (tmp_path / "out/run.json").write_text(json.dumps(record))
    assert "another machine" in faulty.refusal(*PLAIN)


def test_resuming_keeps_a_wrong_case(faulty):
    for _ in range(2):
        assert "0 ok, 1 wrong" in faulty.exits(3, *PLAIN, *sets(fault="element")).stdout


def test_a_strangers_files_are_not_overwritten(faulty, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.md").write_text("mine")
    assert "report.md would be overwritten" in faulty.refusal(*PLAIN)
    (tmp_path / "out/run.json").write_text("[1]")
    assert "run.json: it is damaged" in faulty.refusal(*PLAIN)


def test_a_case_id_runs_that_case(breakeven, tmp_path):
    case = "recode:omp:tuned:files:generated:column=12kB:map=1KiB:bits=9:threads=3"
    assert case in breakeven.ok("run", case, "--scale", "smoke", "--out", "out").stdout
    [[row]] = [read_csv(path) for path in tmp_path.glob("out/*/results.csv")]
    assert (row["case"], row["status"], row["items"], row["bytes"]) == (case, "ok", "3000", "3376")


def test_threads_follow_the_affinity_mask(breakeven):
    one_core = {min(os.sched_getaffinity(0))}
    printed = breakeven.ok(
        "machine", "--json", "--scale", "smoke", preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    )
    assert json.loads(printed.stdout)["machine"]["threads"] == 1


def test_progress_goes_to_standard_error_and_suits_it(faulty):
    printed = faulty.ok(*PLAIN, *sets(tag="a,b"))
    assert "[1/2, " in printed.stderr
    assert "\x1b" not in printed.stderr
    assert "left]" not in printed.stdout

    screen, terminal = pty.openpty()
    faulty.ok(*PLAIN, "--name", "again", stderr=terminal, env={"TERM": "xterm"})
    assert b"\r\x1b[K[1/1, 0 s left] faulty:seq" in os.read(screen, 10_000)


def test_list_says_what_cannot_run(faulty):
    [listing] = json.loads(faulty.ok("list", "--json", env=NO_GPU).stdout)["workloads"]
    assert [variant["available"] for variant in listing["variants"]] == [True, False, True, True, True, False]
    assert "[cannot run here: no Python with no_such_module" in faulty.ok("list").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reprodce"], "did you mean 'reproduce'?"),
        (["run"], "required"),
        (["run", "recod"], "did you mean 'recode'?"),
        (["run", "missing.toml"], "missing.toml: cannot open"),
        (["run", "recode", "--dryrun"], "did you mean '--dry-run'?"),
        (["run", "recode", "--scale", "qick"], "did you mean 'quick'?"),
        (["run", "recode", "--set", "mpa=1"], "did you mean 'map'?"),
        (["run", "recode", "--set", "map"], "expected KEY=VALUE"),
        (["run", "recode", "--set", "map=big"], "map takes a size"),
        (["run", "recode", *sets(backend="seq", variant="cupy")], "no case has this combination"),
        (["run", "recode", "--set", "dataset=input"], "needs --input"),
        (["run", "recode", "--input", "missing.txt"], "missing.txt: no such file"),
        (["run", "recode", "--repetitions", "0"], "--repetitions takes a whole number"),
        (["run", "recode", "--require", "gpu"], "did you mean 'cuda'?"),
        (["reproduce", "recode-figur"], "did you mean 'recode-figure'?"),
        (["report", "."], "no run.json"),
        (["report", __file__], "it is a file; name the folder of a run"),
        (["machine", "now"], "unexpected argument 'now'"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(breakeven, tmp_path, arguments, message):
    assert message in breakeven.refusal(*arguments)
    assert not list(tmp_path.iterdir())


def test_the_headlines_need_only_the_cases_of_their_claims(breakeven):
    listed = breakeven.ok("reproduce", "segment", "--headline", "--dry-run").stdout.splitlines()
    assert [line for line in listed if line.startswith("segment")] == ["segment-figure-4a", "segment-headline"]
    claimed = [line.split()[0] for line in listed[1 : listed.index("segment-headline")]]
    assert claimed == [f"segment:{backend}:paper-terms:end-to-end:chinese-laws" for backend in ("seq", "cuda")]


def test_the_whole_experiment_goes_on_from_its_headline(breakeven, tmp_path):
    command = ("reproduce", "segment/figure-4a", "--scale", "smoke", "--no-report", "--out", "out")
    breakeven.ok(*command, "--headline")
    assert len(read_csv(tmp_path / "out/segment-figure-4a/results.csv")) == 2
    assert "Resuming: " in breakeven.ok(*command).stderr
    assert len(read_csv(tmp_path / "out/segment-figure-4a/results.csv")) > 2
    assert "has changed" in breakeven.refusal(*command, "--headline")


def test_small_headlines_claim_neither_real_input_nor_a_lack_of_a_paper(breakeven, tmp_path):
    done = breakeven.ok("reproduce", "xml", "--headline", "--scale", "smoke", "--out", "out")
    assert "left out xml-figure-12" in done.stderr
    assert "| XML parsing |  | not measured | Generated wiki XML, 260 kB |" in (tmp_path / "out/report.md").read_text()


@pytest.mark.gpu
def test_a_gpus_energy_counter_agrees_with_its_power_sensor(breakeven, tmp_path):
    case = "recode:cuda:tuned:end-to-end:generated:column=256MiB"
    breakeven.ok("run", case, "--energy", "--out", "out", "--no-report")
    [row] = rows_of(tmp_path)
    assert float(row["gpu_counter_watts"]) == pytest.approx(float(row["gpu_sensor_watts"]), rel=0.15)
    assert 10 < float(row["gpu_joules"]) / float(row["median_s"]) < 2000
