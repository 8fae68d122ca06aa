"""The rule for where the GPU wins, and that no verdict of a report rests on a disturbed case."""

import pytest
from test_report import GPU, OMP, make_run, statement, with_processes

from breakeven_plots.break_even import find_break_even
from breakeven_plots.payoff import find_payoffs
from breakeven_plots.peers import lead_over_fastest_peer
from breakeven_plots.report import write_report
from breakeven_plots.results import Estimate, Experiment, Row
from breakeven_plots.statements import judge_claim, judge_target
from support import ROOT, read_csv

EXAMPLES = read_csv(ROOT / "tests/plots/break_even_examples.csv")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["why"])
def test_the_rule_gives_the_answers_of_the_worked_examples(example):
    def about(seconds):
        doubt = float(example["doubt"])
        return Estimate(seconds, seconds * (1 - doubt), seconds * (1 + doubt))

    found = find_break_even([(about(float(each)), about(1)) for each in example["speed_ups"].split()])
    assert found.kind == example["kind"]
    if found.kind != "never":
        assert (found.first + 1, found.last + 1) == (int(example["first"]), int(example["last"]))


def run_with_disturbed(folder, *cases):
    def mark(rows):
        for row in rows:
            row["disturbed"] = int(row["case"] in cases)

    return make_run(folder, mark)


@pytest.mark.parametrize("judge", [judge_claim, judge_target])
def test_a_statement_on_a_disturbed_case_is_not_judged(tmp_path, judge):
    [experiment] = run_with_disturbed(tmp_path, "omp:tuned:4096").experiments
    for rule in (statement(OMP), statement(GPU, OMP), statement(GPU, {"backend": ["seq", "omp"]}, "best")):
        judged = judge(experiment, rule)
        assert (judged.verdict, judged.ours) == ("disturbed", None)
    assert judge(experiment, statement({**OMP, "size": [1024]})).verdict in ("inconclusive", "met")


@pytest.mark.parametrize("case", ["omp:tuned:4096", "cuda:tuned:4096"])
def test_a_size_with_a_disturbed_case_is_left_out_of_the_break_even(tmp_path, case):
    [payoff] = find_payoffs(run_with_disturbed(tmp_path, case).experiments[0])
    assert payoff.answer == "not clearly, for a size of 1 KiB to 2 KiB; 1 disturbed and left out"


def test_a_case_without_a_partner_is_named_as_the_reason(tmp_path):
    [experiment] = make_run(tmp_path).experiments
    judged = judge_claim(experiment, statement(GPU, {**OMP, "size": [1024, 2048]}))
    assert (judged.verdict, judged.reason) == ("not measured", "a case of `of` has none of `over` with the same size")


def test_two_processes_are_counted_and_give_a_claim_no_interval(tmp_path):
    make_run(tmp_path)
    [experiment] = with_processes(tmp_path, lambda case: (1, 1.01)).experiments
    judged = judge_claim(experiment, statement(OMP))
    assert (judged.processes, judged.verdict, judged.interval) == (2, "inconclusive", "")


def test_a_report_on_nothing_but_disturbed_cases_says_so(tmp_path):
    write_report(run_with_disturbed(tmp_path, *(f"omp:tuned:{size}" for size in (1024, 2048, 4096))), tmp_path)
    assert [claim["verdict"] for claim in read_csv(tmp_path / "claims.csv")] == ["disturbed"]
    text = (tmp_path / "report.md").read_text()
    assert "Whether the GPU pays was not measured: other work" in text
    assert "Cases that other work disturbed: 3." in text
    assert "disturbed: other work on the machine" in text
    assert "> [omp:tuned:2048](#e)," in text
    page = (tmp_path / "report.html").read_text()
    assert '<a href="#e/omp%3Atuned%3A2048">' in page
    assert '<tr id="e/omp:tuned:2048">' in page


def test_a_figure_marks_its_disturbed_points(tmp_path):
    write_report(run_with_disturbed(tmp_path, "omp:tuned:2048"), tmp_path)
    [table] = tmp_path.glob("figures/*.csv")
    assert [point["case"] for point in read_csv(table) if point["disturbed"] == "true"] == ["omp:tuned:2048"]
    assert "disturbed by other work" in table.with_suffix(".svg").read_text()


def test_no_lead_is_claimed_over_a_disturbed_peer():
    def row(kind, **cells):
        times = dict.fromkeys(("median_s", "ci_low_s", "ci_high_s"), 1.0)
        return Row({"status": "ok", "backend": "seq", "variant": kind, **times, **cells}, kind)

    def lead(disturbed):
        return lead_over_fastest_peer([Experiment({}, {"axes": []}, [row("tuned"), row("peer", disturbed=disturbed)])])

    assert (lead(0.0).ratios, lead(1.0)) == ([1], None)
