"""`plot`, `export` and the marks of a paper's values, on the made-up run of test_report.py."""

import csv
import io
import itertools
import json
import struct

import matplotlib
import pytest
from test_report import GPU, HOSTILE, OMP, make_run, run_with_phases, statement, with_processes

from breakeven_plots.figures.chart import Line, Point, Source, make_chart
from breakeven_plots.figures.drawing import draw_chart
from breakeven_plots.figures.style import STYLE, looks_of
from breakeven_plots.repeating import repeat_command
from breakeven_plots.results import Estimate, Row, read_run
from support import read_csv, smoke_run


def marks_in(run, **figure):
    [experiment] = run.experiments
    chart = make_chart([Source(experiment, {})], experiment.figure | figure)
    return {(p.row["case"], p.x): p.y.value * mark.factor for p in chart.points for mark in p.marks}


@pytest.mark.parametrize(
    ("claim", "figure", "case", "y"),
    [
        ({"of": OMP | {"size": [4096]}, "paper": 7e9}, {}, "omp", 7e9),
        ({"of": OMP | {"size": [4096]}, "paper": 2e9}, {"y": "seconds"}, "omp", 0.5),
        ({"over": OMP}, {}, "cuda", 2 * 0.25e9),
        ({"over": OMP}, {"y": "seconds"}, "cuda", 4 / 2),
        ({"over": OMP}, {"y": "seconds", "over": "omp tuned"}, "cuda", 2),
        ({"over": OMP, "mark": "over"}, {}, "omp", 1e9 / 2),
        ({"of": OMP | {"size": [4096]}, "over": GPU, "measure": "seconds"}, {"y": "seconds"}, "cuda", 4 / 2),
    ],
)
def test_a_mark_lies_where_our_point_would_have_the_papers_value(tmp_path, claim, figure, case, y):
    """At 4 KiB, omp takes 4 s and cuda 1 s. The paper's value is 2 unless the claim has another."""
    run = make_run(tmp_path)
    run.experiments[0].record["claims"] = [statement(GPU | {"size": [4096]}) | claim]
    assert marks_in(run, **figure) == {(f"{case}:tuned:4096", 4096): pytest.approx(y)}


def test_a_sum_of_phases_gets_a_bar_of_its_own_for_its_mark(tmp_path):
    run = run_with_phases(tmp_path, {"y": "phase_share", "phases": ["a", "b", "c"]})
    claim = statement({"series": ["CPU"], "size": [1024], "phase": ["a", "b"]}, reduce="sum")
    run.experiments[0].record["claims"] = [claim | {"measure": "phase_share", "paper": 0.84}]
    assert marks_in(run) == {("seq:paper:1024", "a + b"): pytest.approx(0.84)}


def test_twelve_series_of_one_backend_differ_in_colour_and_without_it():
    point = Point(1.0, Estimate(1, 1, 1), Row({"backend": "cuda"}, "paper"))
    looks = looks_of([Line(str(number), "", [point]) for number in range(12)]).values()
    assert [len({getattr(look, part) for look in looks}) for part in ("colour", "marker", "hatch")] == [12] * 3


@pytest.fixture
def runs(tmp_path):
    make_run(tmp_path / "old")
    make_run(tmp_path / "new", lambda rows: rows[3].update(median_s=0.125))
    with_processes(tmp_path / "new")


@pytest.mark.usefixtures("runs")
def test_several_runs_share_one_figure(breakeven, tmp_path):
    breakeven.ok("plot", "old", "new", "e", "--out", "both.csv", "--y", "seconds")
    points = {(row["line"], row["x"]): row["y"] for row in read_csv(tmp_path / "both.csv")}
    assert (points["omp tuned, old", "1024"], points["omp tuned, new", "1024"]) == ("0.25", "0.125")
    assert not any("ceiling" in line for line, _ in points)


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize(
    ("flags", "texts"),
    [
        (
            ["--title", "$x^$ A", "--x-label", "Bee", "--y-label", "Sea", "--y-scale", "linear"],
            ["$x^$ A", "Bee", "Sea"],
        ),
        (["--kind", "bar", "--facet", "backend", "--size", "9x3"], ["End to end: cuda", "4 KiB"]),
        (["--kind", "heatmap", "--y", "variant", "--color", "seconds", "--facet", "backend"], ["Time (s)", "0.48"]),
        (["--x", "backend", "--over", "omp tuned"], ["Speed-up over omp tuned"]),
        (["--y", "ceiling_share", "--over", "omp tuned"], ["Ceiling share ratio to omp tuned"]),
        (["--kind", "heatmap", "--over", "cuda partial", "--size", "2.8x3"], ["0.0013", "0.01"]),
    ],
)
def test_flags_change_the_picture(breakeven, tmp_path, flags, texts):
    breakeven.ok("plot", "old", "e", "--out", "e.svg", *flags)
    assert [text for text in texts if f"<!-- {text} -->" not in (tmp_path / "e.svg").read_text()] == []


@pytest.mark.usefixtures("runs")
def test_the_size_is_in_inches(breakeven, tmp_path):
    breakeven.ok("plot", "old", "e", "--out", "e.PNG", "--size", "6x4.5")
    assert struct.unpack(">II", (tmp_path / "e.PNG").read_bytes()[16:24]) == (6 * 220, 990)


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize(
    ("flags", "note"), [(["--size", "4x1"], "cannot be read at 4x1"), (["--title", "中文"], "font lacks")]
)
def test_a_figure_that_cannot_be_as_asked_gets_a_note(breakeven, flags, note):
    assert note in breakeven.ok("plot", "old", "e", "--out", "e.svg", *flags).stderr


@pytest.mark.usefixtures("runs")
def test_a_run_without_values_is_named(breakeven, tmp_path):
    (tmp_path / "new/e/results.csv").unlink()
    assert "new has no value to draw" in breakeven.ok("plot", "old", "new", "e", "--out", "e.csv").stderr
    assert "none was measured" in breakeven.refusal("plot", "new", "e", "--out", "e.csv")


@pytest.mark.parametrize(("seed", "differ"), [(1, False), (2, True)])
def test_a_figure_says_if_its_runs_had_different_inputs(breakeven, tmp_path, seed, differ):
    for name, own in (("a", 1), ("b", seed)):
        breakeven.ok(*smoke_run("recode", backend="seq", variant="tuned"), "--seed", own)
        (tmp_path / "out").rename(tmp_path / name)
    breakeven.ok("plot", "a", "b", "recode", "--out", "e.svg")
    assert ("The runs measured different inputs." in (tmp_path / "e.svg").read_text()) == differ


def test_the_labels_of_stars_in_one_place_do_not_cover_each_other(tmp_path):
    [experiment] = make_run(tmp_path).experiments
    claims = [statement(GPU | {"size": [2048]}) | {"id": str(i), "paper": 3e9 + 1e7 * i} for i in range(4)]
    experiment.record["claims"] = claims
    with matplotlib.rc_context(STYLE):
        [axes, _] = draw_chart(make_chart([Source(experiment, {})])).axes
        boxes = [label.get_window_extent() for label in axes.texts]
    assert len(boxes) == 4
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_an_inputs_size_is_exact_and_a_prefix_shares_it(tmp_path):
    def resize(rows):
        rows[0].update(bytes=2**32)
        rows[1].update(bytes=2**32 // 3, input_share=0.333333333)

    rows = make_run(tmp_path, resize).experiments[0].rows
    assert [row["input_bytes"] for row in rows[:3]] == [2**32, 2**32, 10**9]


def test_leaving_out_a_phase_raises_the_share_of_the_ceiling(tmp_path):
    [experiment] = make_run(tmp_path).experiments
    experiment.phases["seq:paper:1024"] = {"a": 0.2}
    assert experiment.without(["a"]).rows[0].measure("ceiling_share").value == pytest.approx(0.5 / 0.8)


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old"], "and then one of its experiments"),
        (["old", "f"], "there is no 'f'; it takes e"),
        (["old", "e", "--x", "sise"], "did you mean 'size'?"),
        (["old", "e", "--over", "OMP TUNED"], "did you mean 'omp tuned'?"),
        (["old", "e", "--y", "size"], "--y: there is no 'size'"),
        (["old", "e", "--y", "dram_share"], "no case has a value"),
        (["old", "e", "--size", "600x400"], "1 to 40 inches"),
        (["old", "e", "--x", "backend", "--x-scale", "log"], "needs numbers above zero"),
        (["old", "new", "e", "--label", "one"], "once for each run"),
        (["old", "e", "--out", "e.jpg"], "must end in .svg"),
        (["old", "e", "--out", "new/e/results.csv"], "a table of a run"),
    ],
)
def test_a_bad_plot_is_refused(breakeven, tmp_path, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert message in breakeven.refusal("plot", *arguments, *([] if "--out" in arguments else ["--out", "e.svg"]))
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.usefixtures("runs")
def test_all_cases_are_one_table(breakeven):
    rows = list(csv.DictReader(io.StringIO(breakeven.ok("export", "old", "new", "--format", "csv").stdout)))
    assert len(rows) == 24
    expected = {"run": "new", "experiment": "e", "series": "omp tuned", "machine": "No GPU; 2 threads of c"}
    assert rows[15].items() >= (expected | {"commit": "", "size": "1024", "throughput": "8000000000"}).items()
    assert "takes one run" in breakeven.refusal("export", "old", "new", "--format", "gbench")


@pytest.mark.usefixtures("runs")
def test_the_claims_are_a_latex_table_in_which_text_stays_text(breakeven):
    table = breakeven.ok("export", "old", "new", "--format", "latex").stdout
    assert HOSTILE not in table
    assert r"=\textless{}script\textgreater{}\$x\textasciicircum{}\$ \textbar{}" in table
    table = table.replace(r"\raggedright ", "")
    assert "& old & 4 GB/s & inconclusive$^{1}$" in table
    assert "$^{1}$ fewer than 3 processes" in table
    assert r"& new & 8 GB/s \par {\scriptsize 7.8 GB/s to 8.2 GB/s} & does not hold \tabularnewline" in table


@pytest.mark.parametrize(
    ("recorded", "repeated"),
    [
        ("reproduce w --scale paper --out x --no-report --shard=0/2", "reproduce e --scale paper"),
        ("run my;file.toml --timeline --set a=1 --out=x", "run 'my;file.toml' --timeline --set a=1"),
    ],
)
def test_the_command_that_repeats_an_experiment(tmp_path, recorded, repeated):
    record = make_run(tmp_path).record
    record["experiments"][0]["command"] = ["breakeven", *recorded.split()]
    (tmp_path / "run.json").write_text(json.dumps(record))
    run = read_run(tmp_path)
    assert repeat_command(run, run.experiments[0]) == f"breakeven {repeated}"
