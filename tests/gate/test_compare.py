import json

import pytest

from folders import MACHINE, case, compared, times, verdicts, write_pair, write_run
from support import ROOT

STEADY = times(1, processes=16)


def write(tmp_path, base, new, **new_record):
    write_run(tmp_path / "base", base)
    write_run(tmp_path / "new", new, **new_record)


@pytest.mark.parametrize(
    ("seconds", "verdict", "code"), [(1, "same", 0), (1.03, "same", 0), (1.1, "slower", 1), (0.9, "faster", 0)]
)
@pytest.mark.parametrize("writer", [write, write_pair])
def test_many_processes_decide(faulty, tmp_path, writer, seconds, verdict, code):
    writer(tmp_path, {"a": STEADY}, {"a": times(seconds, processes=16, seed=1)})
    row = compared(faulty, code)["a"]
    assert (row["verdict"], row["ratio"]) == (verdict, pytest.approx(seconds, rel=0.002))
    assert seconds * 0.99 < row["low"] < row["ratio"] < row["high"] < seconds * 1.01


@pytest.mark.parametrize("seconds", [0.1, 1, 1.3, 2, 10])
@pytest.mark.parametrize("repetitions", [2, 500])
def test_one_process_gives_its_ratio_and_decides_nothing(faulty, tmp_path, seconds, repetitions):
    write(tmp_path, {"a": times(1, repetitions=repetitions)}, {"a": times(seconds, repetitions=repetitions, seed=1)})
    row = compared(faulty, 4)["a"]
    assert (row["verdict"], row["ratio"]) == ("undecided", pytest.approx(seconds, rel=0.01))


@pytest.mark.parametrize(("cases", "needed"), [(1, 5), (10, 7), (100, 8)])
def test_it_says_how_many_processes_would_decide(faulty, tmp_path, cases, needed):
    """With n a side, the least p is 1 / (2n choose n): 1/70, 1/252, 1/924, 1/3432 and 1/12870 for 4 to 8."""
    for processes, code in ((1, 4), (needed - 1, 4), (needed, 1)):
        base = {str(tag): times(1, processes) for tag in range(cases)}
        write(tmp_path / str(processes), base, base | {"0": times(2, processes)})
        output = faulty.exits(code, "compare", f"{processes}/base", f"{processes}/new").stdout
        assert (f"'run --processes {needed}'" in output) == (code == 4)


@pytest.mark.parametrize(
    ("new", "verdict", "code"),
    [([[3, 3, 3]], "undecided", 4), ([[3, 3, 3]] * 3, "slower", 1), ([[1, 3, 3]] * 3, "undecided", 4)],
)
def test_too_few_pairs_for_the_test_prove_only_a_gross_change_in_three(faulty, tmp_path, new, verdict, code):
    write_pair(tmp_path, {"a": [[1, 1, 1]] * len(new)}, {"a": new})
    assert verdicts(compared(faulty, code)) == {"a": verdict}


@pytest.mark.parametrize(("seconds", "verdict", "code"), [(1.2, "undecided", 4), (2, "slower", 1)])
def test_all_cases_moving_together_may_be_the_machine(faulty, tmp_path, seconds, verdict, code):
    write(tmp_path, dict.fromkeys("abc", STEADY), dict.fromkeys("abc", times(seconds, processes=16)))
    assert verdicts(compared(faulty, code)) == dict.fromkeys("abc", verdict)


@pytest.mark.parametrize(
    ("base", "new", "verdict", "code"),
    [
        ([[1, 1.7, 1.7]] * 10, [[2, 2.1, 2.1]] * 10, "slower", 1),
        ([[2, 2.1, 2.1]] * 10, [[1, 1.7, 1.7]] * 10, "faster", 4),
        ([[1, 1.7, 1.7]] * 10, [[1.5, 2.1, 2.1]] * 10, "undecided", 4),
        ([[1, 1.7, 1.7]] + [[2, 2, 2]] * 9, [[2, 2.4, 2.4]] * 10, "undecided", 4),
    ],
    ids=["doubled", "halved", "too-small", "one-lucky-process"],
)
def test_the_fastest_repetitions_show_a_doubling_that_drift_hides(faulty, tmp_path, base, new, verdict, code):
    """The other case shows a machine whose speed changed by a fifth."""
    write(tmp_path, {"a": base, "b": STEADY}, {"a": new, "b": times(1.2, processes=16)})
    assert compared(faulty, code)["a"]["verdict"] == verdict


def test_pairs_cancel_what_both_sides_suffer(faulty, tmp_path):
    moods = [1 + i / 4 for i in range(16)]
    write_pair(tmp_path, {"a": [[mood] for mood in moods]}, {"a": [[1.1 * mood] for mood in moods]})
    row = compared(faulty, 1)["a"]
    assert (row["unit"], row["low"], row["high"]) == ("pairs", pytest.approx(1.1), pytest.approx(1.1))


def test_a_prefix_is_scaled_to_the_whole_input(faulty, tmp_path):
    write(tmp_path, {"a": STEADY}, {"a": times(0.75, processes=16)}, share=0.5)
    assert compared(faulty, 1)["a"]["ratio"] == pytest.approx(1.5, rel=0.002)


@pytest.mark.parametrize(
    ("phases", "named"),
    [({"read": 0.71, "sort": 0.49}, "sort"), ({"read": 0.71, "sort": 0.3}, None), ({"copy": 0.2}, "copy")],
)
def test_the_phase_that_grew_is_named(faulty, tmp_path, phases, named):
    write_run(tmp_path / "base", {"a": STEADY}, {"read": 0.7, "sort": 0.3})
    write_run(tmp_path / "new", {"a": times(1.2, processes=16)}, phases)
    assert compared(faulty, 1)["a"]["phase"] == named
    assert (f"'{named}' grew" if named else "no single phase") in faulty.exits(1, "compare", "base", "new").stdout


@pytest.mark.parametrize(
    ("base", "new", "verdict", "code"),
    [
        (STEADY, "wrong", "wrong", 3),
        (STEADY, "failed", "failed", 3),
        (STEADY, "skipped", "vanished", 3),
        (STEADY, "absent", "vanished", 3),
        (STEADY, None, "vanished", 3),
        (STEADY, "ok", "vanished", 3),
        ("wrong", "wrong", "wrong", 3),
        ("wrong", "absent", "vanished", 3),
        ("failed", "skipped", "vanished", 3),
        ("absent", "wrong", "wrong", 3),
        ("absent", None, "vanished", 3),
        (None, STEADY, "undecided", 4),
        ("absent", STEADY, "new", 0),
        ("skipped", STEADY, "new", 0),
        ("wrong", STEADY, "new", 0),
        ("skipped", "skipped", "skipped", 0),
        ("skipped", "absent", "skipped", 0),
        ("ok", "ok", "skipped", 0),
    ],
)
def test_a_case_without_two_times(faulty, tmp_path, base, new, verdict, code):
    write(tmp_path, *({"a": STEADY} | ({} if outcome == "absent" else {"b": outcome}) for outcome in (base, new)))
    assert verdicts(compared(faulty, code)) == {"a": "same", "b": verdict}


@pytest.mark.parametrize(
    ("tags", "options", "code"),
    [
        ("usw", [], 3),
        ("us", [], 1),
        ("u", [], 4),
        ("u", ["--undecided", "pass"], 0),
        ("u", ["--undecided", "fail"], 1),
        ("us", ["--undecided", "pass"], 1),
        ("uw", ["--undecided", "pass"], 3),
    ],
)
def test_the_worst_case_sets_the_exit_code(faulty, tmp_path, tags, options, code):
    outcomes = {"u": times(1.3), "s": times(3, processes=16), "w": "wrong"}
    write(tmp_path, dict.fromkeys(tags, STEADY), {tag: outcomes[tag] for tag in tags})
    assert len(compared(faulty, code, *options)) == len(tags)


@pytest.mark.parametrize("new", ["skipped", STEADY])
def test_comparing_nothing_never_passes(faulty, tmp_path, new):
    write(tmp_path, {"a": "skipped"}, {"a": new})
    assert "nothing was compared" in faulty.exits(3, "compare", "base", "new", "--undecided", "pass").stdout


@pytest.mark.parametrize("other", [{"cpu": "Other"}, {"threads": 4}, {"gpu": {"name": "H200"}}, {"label": "x"}])
def test_another_machine_is_refused_unless_it_is_declared_the_same(faulty, tmp_path, other):
    write(tmp_path, {"a": STEADY}, {"a": STEADY}, machine=MACHINE | other)
    assert "different machines" in faulty.refusal("compare", "base", "new")
    assert "on pool" in faulty.ok("compare", "base", "new", "--machine", "pool").stdout


def test_a_label_makes_machines_one(faulty, tmp_path):
    for side in ("base", "new"):
        write_run(tmp_path / side, {"a": STEADY}, machine=MACHINE | {"cpu": side, "label": "pool"})
    assert verdicts(compared(faulty, 0)) == {"a": "same"}


@pytest.mark.parametrize("other", [{"seed": 2}, {"data": {"w:generated": "bb"}}])
def test_other_data_is_refused(faulty, tmp_path, other):
    write(tmp_path, {"a": STEADY}, {"a": STEADY}, **other)
    assert "different data" in faulty.refusal("compare", "base", "new", "--machine", "pool")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("run.json", '"format_version": 1', '"format_version": 2', "format version 2"),
        ("run.json", '"cpu"', '"chip"', "run.json: it is damaged: key 'cpu' not found"),
        ("run.json", '"name": "e"', '"name": "../base/e"', "no name of an experiment"),
        ("e/results.csv", ",ok,", ",fine,", "results.csv:2: 'fine' is no status"),
        ("e/results.csv", ",ok,2,", ",ok,3,", "results.csv:2: it has 3 repetitions, and samples.csv has 2"),
        ("e/samples.csv", "0.25", "0", "samples.csv:3: seconds must be above zero"),
        ("e/samples.csv", "0.25", "nan", "samples.csv:3: seconds is 'nan'"),
        ("e/samples.csv", ",", ";", "samples.csv:1: expected a header"),
    ],
)
def test_damage_is_named(faulty, tmp_path, file, old, new, message):
    write(tmp_path, {"a": STEADY}, {"a": [[0.5, 0.25]]})
    path = tmp_path / "new" / file
    path.write_text(path.read_text().replace(old, new))
    assert message in faulty.refusal("compare", "base", "new")


def test_junit_fails_the_cases_that_fail_the_gate(faulty, tmp_path):
    junit = pytest.importorskip("junitparser")
    note = 'a <b> & "c" ]]>'
    new = {"s": times(3, processes=16), "u": times(1.3), "w": "wrong", "n": times(1)}
    write(tmp_path, dict.fromkeys("suw", STEADY), new, note=note)
    output = faulty.exits(3, "compare", "base", "new", "--format", "junit", "--undecided", "pass").stdout
    [suite] = junit.JUnitXml.fromstring(output.encode())
    results = {test.name: test.result for test in suite}
    assert {name: [type(each) for each in result] for name, result in results.items()} == {
        case("s"): [junit.Failure],
        case("u"): [junit.Skipped],
        case("w"): [junit.Error],
        case("n"): [],
    }
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (4, 1, 1, 1)
    assert note in results[case("w")][0].message


def test_markdown_keeps_text_as_text(faulty, tmp_path):
    write(tmp_path, {"a": STEADY}, {"a": STEADY, "b": "failed"}, note="x | <img> *y*")
    lines = faulty.exits(3, "compare", "base", "new", "--format", "markdown").stdout.splitlines()
    assert lines[0] == "### Failed: 1 failed, 1 same"
    assert lines[6].endswith(r"| x \| \<img\> \*y\* |")


@pytest.mark.parametrize("run", sorted(ROOT.glob("results/*/run.json")), ids=lambda path: path.parent.name)
def test_the_reference_runs_open(faulty, run):
    command = ("compare", run.parent, run.parent, "--format", "json", "--undecided", "pass")
    rows = json.loads(faulty.ok(*command).stdout)["cases"]
    assert {round(row["ratio"], 9) for row in rows if row["ratio"]} == {1}


def test_copies_of_a_run_are_no_further_evidence(faulty, tmp_path):
    for name in ("base/1", "base/2", "new"):
        write_run(tmp_path / name, {"a": times(1)})
    assert "base/2 is a copy of base/1" in faulty.refusal("compare", "base", "new")


def test_a_folder_among_runs_that_holds_none_is_named(faulty, tmp_path):
    for name in ("base/1", "new"):
        write_run(tmp_path / name, {"a": STEADY})
    for name in ("base/2", "base/.git"):
        (tmp_path / name).mkdir()
    assert faulty.ok("compare", "base", "new").stderr == "breakeven: note: left out base/2: it has no run.json\n"


def test_a_pattern_of_the_policy_that_matches_nothing_is_named(faulty, tmp_path):
    for name in ("base", "new"):
        write_run(tmp_path / name, {"a": STEADY})
    (tmp_path / "breakeven.toml").write_text('[[thresholds]]\ncases = ["*:seq:*", "*:sqe:*"]\nthreshold = "9%"\n')
    assert "No case here matches the policy's *:sqe:*." in faulty.ok("compare", "base", "new").stdout
