"""A claim's interval over processes, and the verdicts that follow from it. SciPy is the oracle."""

import math
import random

import pytest
from scipy import stats
from test_report import GPU, OMP, make_run, run_with_phases, statement, with_processes

from breakeven_plots.intervals import estimate_mean, student_t
from breakeven_plots.results import read_run
from breakeven_plots.statements import judge_claim, judge_target

SMALL, LARGE = {"size": [1024]}, {"size": [4096]}


def judged(folder, claim, factors=lambda case: (1 / 1.01, 1, 1.01), change=lambda rows: None, others=(), **machine):
    make_run(folder, change)
    [experiment] = with_processes(folder, factors).experiments
    experiment.record["claims"] = [*others, claim]
    experiment.machine.update(machine)
    return judge_claim(experiment, claim)


@pytest.mark.parametrize("degrees", [*range(1, 12), 30, 999])
def test_the_quantile(degrees):
    assert student_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=0.002)


def test_cases_with_as_many_processes_are_paired(tmp_path):
    gpu, cpu = (1, 1.3, 2.1), (1.1, 1.2, 2.4)
    ours = judged(tmp_path, statement(GPU | LARGE, OMP), lambda case: gpu if "cuda" in case else cpu).ours
    logs = [math.log(4 * slow / fast) for fast, slow in zip(gpu, cpu, strict=True)]
    expected = stats.ttest_1samp(logs, 0).confidence_interval()
    assert (ours.low, ours.high) == pytest.approx([math.exp(end) for end in expected], rel=1e-3)


def test_cases_with_other_numbers_of_processes_follow_welch(tmp_path):
    gpu, cpu = (0.9, 1, 1.3, 1.1, 0.95), (1.1, 1.2, 1.4)
    ours = judged(tmp_path, statement(GPU | LARGE, OMP), lambda case: gpu if "cuda" in case else cpu).ours
    sides = [math.log(4 * each) for each in cpu], [math.log(each) for each in gpu]
    difference = stats.tmean(sides[0]) - stats.tmean(sides[1])
    error = difference / stats.ttest_ind(*sides, equal_var=False).statistic
    assert ours.value == pytest.approx(math.exp(difference))
    # Welch's degrees of freedom are 5.01 here, and are rounded down.
    assert ours.high == pytest.approx(math.exp(difference + stats.t.ppf(0.975, 5) * error), rel=2e-3)


@pytest.mark.parametrize("sizes", [(3,), (5,), (3, 5)])
def test_the_interval_covers_the_truth_nineteen_times_in_twenty(sizes):
    draw = random.Random(1)
    found = [
        estimate_mean([[7 * draw.lognormvariate(0, 0.2) for _ in range(size)] for size in sizes], 7)
        for _ in range(3000)
    ]
    assert 0.94 <= sum(each.low <= 7 <= each.high for each in found) / len(found) <= 0.975


@pytest.mark.parametrize(
    ("holds", "direction", "verdict"),
    [
        ((3e9, 5e9), None, "holds"),
        ((3.95e9, 5e9), None, "inconclusive"),
        ((3e9, 4.05e9), (1e9, None), "inconclusive"),
        ((3.99e9, 4.01e9), None, "inconclusive"),
        ((5e9, None), (3e9, None), "holds in direction"),
        ((5e9, None), (4.05e9, None), "inconclusive"),
        ((5e9, None), (4.2e9, None), "does not hold"),
    ],
)
def test_an_interval_that_crosses_an_edge_decides_nothing(tmp_path, holds, direction, verdict):
    """The interval is 4 GB/s, give or take 2.5%."""
    assert judged(tmp_path, statement(OMP | SMALL, holds=holds, direction=direction)).verdict == verdict


@pytest.mark.parametrize("factors", [(1,), (1, 1.01)])
def test_too_few_processes_give_no_interval(tmp_path, factors):
    found = judged(tmp_path, statement(OMP | SMALL), lambda case: factors)
    assert (found.verdict, found.interval, found.value) == ("inconclusive", "", "4 GB/s")
    assert "alone says 'holds'" in found.reason


def test_one_sample_gives_a_target_no_interval(tmp_path):
    [experiment] = make_run(tmp_path, lambda rows: rows[3].update(repetitions=1)).experiments
    once, often = (judge_target(experiment, statement(OMP | size, holds=(1e8, None))) for size in (SMALL, LARGE))
    assert (once.verdict, once.interval, often.interval) == ("met", "", "0.227 GB/s to 0.278 GB/s")
    assert judge_target(experiment, statement(OMP | LARGE, holds=(0.24e9, None))).verdict == "inconclusive"


def test_a_folder_without_processes_csv_has_their_times_in_its_samples(tmp_path):
    make_run(tmp_path)
    samples = [f"omp:tuned:1024,{process},0,{time}" for process, time in enumerate((0.2, 0.25, 0.3125))]
    (tmp_path / "e/samples.csv").write_text("\n".join(["case,process,round,seconds", *samples, ""]))
    found = judge_claim(read_run(tmp_path).experiments[0], statement(OMP | SMALL, holds=(2e9, None)))
    assert (found.verdict, found.processes, found.value) == ("holds", 3, "4 GB/s")


def test_a_share_of_phases_has_an_interval_that_ends_at_one(tmp_path):
    run_with_phases(tmp_path, {"y": "phase_share"})
    [experiment] = with_processes(tmp_path, **{"phase:a": (9, 5, 30), "phase:b": (1, 1, 1)}).experiments
    rule = statement({"series": ["CPU"], "phase": ["a"]} | SMALL, holds=(0.5, 1)) | {"measure": "phase_share"}
    found = judge_claim(experiment, rule)
    assert (found.verdict, found.ours.high) == ("holds", 1)
    assert 0.7 < found.ours.low < 0.8


def test_a_phase_can_be_left_off_the_clock(tmp_path):
    make_run(tmp_path)
    (tmp_path / "e/phases.csv").write_text("case,phase,clock,seconds,calls\nomp:tuned:4096,order,host,0.5,1\n")
    [experiment] = with_processes(tmp_path, lambda case: (1, 1, 1), **{"phase:order": (0.5, 0.5, 0.5)}).experiments
    rule = statement(GPU | LARGE, OMP) | {"without": ["order"]}
    assert judge_claim(experiment, rule).ours.value == pytest.approx((4 - 0.5) / (1 - 0.5))


@pytest.mark.parametrize(("rises", "verdict"), [((2, None), "holds"), ((9, None), "does not hold")])
def test_a_level_stretch_is_no_peak_unless_the_curve_rose(tmp_path, rises, verdict):
    premise = statement(GPU | LARGE, OMP, holds=rises) | {"id": "rises"}
    level = statement(GPU | SMALL, GPU | {"size": [2048]}, holds=(0.9, 1.1)) | {"given": "rises"}
    assert judged(tmp_path, level, others=[premise]).verdict == verdict


@pytest.mark.parametrize(("cache", "value"), [(512, 2e9), (1024, 0.25e9), (2048, None)])
def test_a_size_can_be_stated_in_caches(tmp_path, cache, value):
    found = judged(tmp_path, statement(OMP | {"size": {"from_caches": 4}}, reduce="max"), last_level_cache_bytes=cache)
    assert (found.ours and found.ours.value) == pytest.approx(value)


@pytest.mark.parametrize(
    ("cells", "verdict", "reason"),
    [
        ({"ranks_a_gpu": 1}, "holds", ""),
        ({"ranks_a_gpu": 2}, "not measured", "shared a GPU"),
        ({"threads": 4}, "not measured", "4 threads shared 2 cores"),
    ],
)
def test_what_the_machine_cannot_test_is_not_measured(tmp_path, cells, verdict, reason):
    def change(rows):
        for row in rows:
            row.update(cells)

    found = judged(tmp_path, statement(GPU) | {"own_gpus": True}, change=change, cores=2)
    assert found.verdict == verdict
    assert reason in found.reason


def test_a_bare_speed_is_shown_and_not_judged(tmp_path):
    found = judged(tmp_path, statement(OMP | SMALL, holds=None) | {"unjudged": "old hardware"})
    assert (found.verdict, found.value, found.rule, found.remarks) == ("not judged", "4 GB/s", "", ["old hardware"])
