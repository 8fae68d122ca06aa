"""The command, on this machine's CPU against a made-up GPU that is either absurdly fast or absurdly slow."""

import json
import math
import random
import re

import pytest

from gate.folders import write_run
from support import NO_GPU, ROOT, read_csv, rows_of, sets

FAST, SLOW = 1e-12, 1e3
GPU = {"name": "Some GPU", "free_bytes": 2**33}
UNDECIDED = 4
ONE_THREAD = NO_GPU | {"OMP_NUM_THREADS": "1"}
BRIEF = ["--budget", "12"]


def write_reference(folder, workload, seconds_by_case, bus=1e20, disk=1e20):
    cases = {name: [[seconds]] for name, seconds in seconds_by_case.items()}
    machine = {"cpu": "Some CPU", "threads": 2, "gpu": GPU}
    ceilings = dict.fromkeys(("host_to_device", "device_to_host", "both_ways"), bus) | {"file_write": disk}
    write_run(folder, cases, case=lambda name: f"{workload}:cuda:tuned:{name}", machine=machine, ceilings=ceilings)


def advise(breakeven, *arguments):
    """One thread is seldom disturbed, even on a busy machine. If it is at every size, there is no answer to test."""
    done = breakeven.run("advise", *arguments, env=ONE_THREAD)
    if done.returncode == UNDECIDED:
        pytest.skip("this machine is too busy")
    assert done.returncode == 0, done.stderr
    return done.stdout


def by_contest(advice):
    return {(each["scope"], each["host_memory"]): each for each in advice["scopes"]}


@pytest.fixture
def reference(tmp_path):
    seconds = {}
    for size, pageable in (("4KiB", SLOW), ("16KiB", SLOW), ("17KiB", FAST), ("1GiB", FAST)):
        seconds[f"resident:generated:column={size}"] = FAST
        seconds[f"end-to-end:generated:column={size}"] = SLOW
        seconds[f"end-to-end:generated:column={size}:host_memory=pageable"] = pageable
    write_reference(tmp_path / "theirs", "recode", seconds)
    return ["--reference", "theirs"]


@pytest.fixture
def column(tmp_path):
    draw = random.Random(1)
    (tmp_path / "my; orders.csv").write_text("city\n" + "".join(f"c{draw.randrange(99)}\n" for _ in range(40_000)))
    return ["--input", "my; orders.csv"]


def test_each_scope_gets_its_own_answer(breakeven, reference, column):
    advice = json.loads(advise(breakeven, "recode", *column, *reference, *BRIEF, "--json"))
    assert (advice["version"], advice["estimated"], advice["input"]) == (1, True, "my; orders.csv")
    assert advice["reference_machine"]["gpu"] == GPU
    scopes = by_contest(advice)
    assert [each["gpu_wins"] for each in scopes.values()] == ["always", "never", "from", *["not measured"] * 3]
    pageable = scopes["end-to-end", "pageable"]
    assert pageable["low"] < 17 * 1024
    assert 16 * 1024 < pageable["high"] <= 32 * 1024
    assert pageable["low"] <= pageable["size"] <= pageable["high"]
    assert scopes["resident", None]["points"][0]["size"] == 4096

    criteria = {each["name"]: each for each in advice["criteria"]}
    for name in ("simd", "transfer", "memory"):
        assert criteria[name]["met"] is (None if criteria[name]["disturbed"] else True)
    if (memory := criteria["memory"])["met"]:
        assert memory["value"] == pytest.approx(2 * memory["size"] / GPU["free_bytes"], rel=0.2)


def test_an_estimate_says_that_it_is_one(breakeven, reference):
    text = advise(breakeven, "recode", *reference, "--budget", "5", *sets(scope="resident"))
    assert "This is an estimate" in text
    assert "Some GPU" in text
    assert "always, from 4.00 KiB" in text
    assert text.count("?") == 5


def test_an_estimate_of_a_command_writes_the_output_that_the_reference_discarded(breakeven, tmp_path):
    seconds = {f"command:mediawiki:size={size}:sink=null": 0.25 for size in ("4KiB", "1GiB")}
    write_reference(tmp_path / "theirs", "bzip2", seconds, disk=1e8)
    command = ["bzip2", "--reference", "theirs", "--budget", "15", "--size", "1GB", "--json", *sets(scope="command")]
    gpu = json.loads(advise(breakeven, *command))["recommendation"]["gpu"]
    assert gpu["seconds"]["value"] == pytest.approx(0.25 + 1e9 / 1e8, rel=0.05)


def test_an_estimate_never_beats_the_bus(breakeven, tmp_path):
    seconds = {f"end-to-end:generated:column={size}": FAST for size in ("4KiB", "1GiB")}
    write_reference(tmp_path / "theirs", "recode", seconds, bus=1e3)
    command = ["recode", "--reference", "theirs", "--budget", "4", "--json", *sets(scope="end-to-end")]
    advice = json.loads(advise(breakeven, *command))
    pinned = by_contest(advice)["end-to-end", "pinned"]
    assert pinned["gpu_wins"] == "never"
    assert pinned["points"][0]["gpu"]["median_s"] == pytest.approx(4096 / 1e3)
    transfer = {each["name"]: each for each in advice["criteria"]}["transfer"]
    assert transfer["met"] is (None if transfer["disturbed"] else False)


def test_an_estimate_takes_the_sweep_that_reaches_the_size(breakeven, tmp_path):
    seconds = {f"resident:generated:column={size}": SLOW for size in ("64GiB", "128GiB")}
    seconds |= {f"resident:generated:column={size}:map=8MiB": FAST for size in ("4KiB", "1GiB")}
    write_reference(tmp_path / "theirs", "recode", seconds)
    command = ["recode", "--reference", "theirs", "--budget", "4", *sets(scope="resident")]
    assert "always, from" in advise(breakeven, *command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recode", *sets(column="1MiB")], "advise chooses the sizes itself"),
        (["recode", *sets(map="1KiB,1MiB")], "one input at a time"),
        (["recode", *sets(backend="seq")], "no cuda case of recode is selected"),
        (["recode", *sets(scope="cold")], "none of the selected scopes"),
        (["recode", "--input", "absent.csv"], "absent.csv"),
        (["recode", "--budget", "0"], "--budget"),
        (["recode", "--column", "city"], "--set field=city"),
        (["xml"], "nothing to estimate from"),
        (["recod"], "did you mean 'recode'"),
    ],
)
def test_refusals(breakeven, reference, arguments, message):
    assert message in breakeven.refusal("advise", *arguments, *reference, env=NO_GPU)


def test_a_wrong_column_is_refused_as_the_tool_would(breakeven, reference, column):
    refusal = breakeven.refusal("advise", "recode", *column, *reference, *sets(field="cty"), env=NO_GPU)
    assert "unknown column 'cty'; did you mean 'city'?" in refusal


def test_an_input_is_measured_though_its_start_has_no_terms(breakeven, tmp_path):
    (tmp_path / "t.txt").write_text("the of and\n" * 30_000 + "kernel launch\n" * 1000)
    chosen = ["tfidf", "--input", "t.txt", *sets(split="lines", scope="resident")]
    head = breakeven.refusal("run", *chosen, *sets(head="256KiB", backend="seq"), "--scale", "smoke", "--no-report")
    assert "no terms in the first 256 KiB" in head
    advice = json.loads(advise(breakeven, *chosen, *BRIEF, "--json"))
    assert by_contest(advice)["resident", None]["points"][0]["size"] > 256 * 1024


def test_the_search_ends_with_an_input_that_cannot_be_learnt(breakeven, tmp_path):
    draw = random.Random(1)
    (tmp_path / "c.txt").write_text("".join(f"kernel{draw.choice('bcdfg')} launch\n" for _ in range(200)))
    (tmp_path / "l.tsv").write_text("".join(f"{draw.randint(1, 200)}\t{draw.randint(1, 200)}\n" for _ in range(999)))
    chosen = sets(split="lines", links="l.tsv", most_epochs="3")
    refusal = breakeven.refusal("advise", "ssi", "--input", "c.txt", *chosen, env=NO_GPU)
    assert "with the whole input, 200 documents: did not reach its target by epoch 3" in refusal
    assert "--budget" not in refusal


def test_a_gpu_can_be_required(breakeven, reference):
    assert breakeven.exits(3, "advise", "recode", *reference, "--require", "cuda", env=NO_GPU).stdout == ""


@pytest.mark.parametrize(
    ("workload", "name", "text", "head", "bytes_"),
    [
        ("recode", "c.csv", "city\n" + "a\nb\n" * 9000, "4KiB", 4096),
        ("tfidf", "t.txt", "one two\n" * 9000, "700", 700),
        ("xml", "d.xml", "<a>" + "<b>text</b>" * 9000 + "</a>", "1103", 1107),
    ],
    ids=["recode", "tfidf", "xml"],
)
def test_a_head_is_the_start_of_the_input(breakeven, tmp_path, workload, name, text, head, bytes_):
    (tmp_path / name).write_text(text)
    chosen = sets(head=head, backend="seq", variant="tuned", scope="resident")
    breakeven.ok("run", workload, "--input", name, "--scale", "smoke", "--out", "out", *chosen)
    [row] = rows_of(tmp_path)
    assert row["status"] == "ok"
    assert int(row["bytes"]) == pytest.approx(bytes_, rel=0.15)


def test_a_head_of_a_table_that_was_not_split_gets_a_note(breakeven, tmp_path):
    (tmp_path / "t.csv").write_text("one,two\n" * 9000)
    chosen = sets(head="700", backend="seq", variant="tuned", scope="resident")
    done = breakeven.ok("run", "tfidf", "--input", "t.csv", "--scale", "smoke", "--no-report", *chosen)
    assert "it is one document" in done.stderr


def test_a_tool_says_that_it_leaves_a_named_gpu_unused(breakeven, tmp_path):
    (tmp_path / "d.xml").write_text("<a/>")
    assert "--device is not used" in breakeven.ok("xml", "d.xml", "--device", "1").stderr
    assert "--device" not in breakeven.ok("xml", "d.xml").stderr


@pytest.mark.parametrize("workload", ["recode", "tfidf", "ssi", "segment", "xml"])
def test_the_shipped_run_serves_every_workload(breakeven, workload):
    for budget in (6, 24, 96):  # a busy machine or a sanitizer needs more
        done = breakeven.run("advise", workload, "--budget", budget, "--json", env=ONE_THREAD)
        if "raise --budget" not in done.stderr:
            break
    assert done.returncode in (0, UNDECIDED), done.stderr
    advice = json.loads(done.stdout)
    stored = {row["case"] for path in ROOT.glob("results/*/*/results.csv") for row in read_csv(path)}
    taken = {point["gpu"]["case"] for scope in advice["scopes"] for point in scope["points"]}
    assert taken or any(scope["disturbed"] for scope in advice["scopes"])
    assert taken <= stored


@pytest.mark.gpu
def test_with_a_gpu_both_sides_are_measured(breakeven, column):
    advice = json.loads(breakeven.ok("advise", "recode", *column, "--budget", "30", "--json").stdout)
    assert not advice["estimated"]
    points = by_contest(advice)["end-to-end", "pageable"]["points"]
    assert points
    assert all(":cuda:tuned:end-to-end:input" in point["gpu"]["case"] for point in points)
    assert all("host_memory=pageable" in point["gpu"]["case"] for point in points)
    assert all(each["met"] is not None or each["disturbed"] for each in advice["criteria"][1:])


@pytest.mark.parametrize("workload", ["recode", "tfidf", "segment", "xml"])
def test_a_tool_takes_the_gpu_only_where_it_wins_in_a_fresh_process(breakeven, workload):
    help_text = " ".join(breakeven.ok(workload, "--help").stdout.split())
    default = re.search(r"--backend NAME .*?\(default: (.*?)\)", help_text)[1]
    threshold = int(re.search(r"cuda from (\d+)GiB", default)[1]) * 2**30 if "cuda" in default else math.inf
    rows = [row for path in ROOT.glob(f"results/commands*/{workload}-command/results.csv") for row in read_csv(path)]
    seconds = {row["case"]: float(row["median_s"]) for row in rows}
    on_gpu = [row for row in rows if row["backend"] == "cuda"]
    assert len(on_gpu) > 1
    for row in on_gpu:
        lead = seconds[row["case"].replace(":cuda:", ":omp:")] - seconds[row["case"]]
        # A run keeps the driver awake, which spares each of its commands this long.
        assert (lead > 0.14) == (int(row["bytes"]) >= threshold), row["case"]
