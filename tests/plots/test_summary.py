"""The summary, the side-by-side page and publishing, on made-up runs whose answers can be worked out by hand."""

import json
import re

import pytest
from test_report import HOSTILE, make_run, statement

from breakeven_plots import publish
from breakeven_plots.cautions import find_cautions
from breakeven_plots.machines import write_side_by_side
from breakeven_plots.payoff import find_payoffs
from breakeven_plots.peers import lead_over_fastest_peer, meetings
from breakeven_plots.report import judge_studies, write_report
from breakeven_plots.results import Experiment, ResultError, Row, read_run
from support import ROOT, read_csv

README = "before\n<!-- headline -->\nold\n<!-- /headline -->\nafter\n"


def with_claims(folder, *claims):
    make_run(folder)
    record = json.loads((folder / "run.json").read_text())
    record["experiments"][0]["claims"] += claims
    (folder / "run.json").write_text(json.dumps(record))
    return read_run(folder)


def timed(seconds):
    return {"median_s": seconds, "ci_low_s": 0.9 * seconds, "ci_high_s": 1.1 * seconds}


def gpu_takes(*times):
    def change(rows):
        for row, seconds in zip(rows[6:9], times, strict=True):
            row.update(timed(seconds))

    return change


def test_the_summary_takes_the_headline_claim_and_the_largest_size(tmp_path):
    claim = {**statement({"series": ["cuda tuned"]}, {"backend": ["seq"]}, "max"), "id": "top", "headline": True}
    write_report(with_claims(tmp_path, claim), tmp_path)
    row = "| w | 2x | 8x | 4x at 4 KiB | - | 50% | from 4 KiB |"
    assert (tmp_path / "summary.md").read_text().splitlines()[2:] == [row]
    assert row in (tmp_path / "report.md").read_text()
    assert "From pinned memory" in (tmp_path / "overview.svg").read_text()
    assert "<script" not in (tmp_path / "report.html").read_text() + (tmp_path / "report.md").read_text()


@pytest.mark.parametrize(
    ("times", "answer"),
    [
        ((9, 9, 9), "never"),
        ((0.1, 0.1, 0.1), "from 1 KiB or less"),
        ((9, 0.1, 0.1), "from 2 KiB"),
        ((9, 0.1, 9), "only at 2 KiB"),
        ((0.1, 0.1, 9), "only 1 KiB to 2 KiB"),
        ((0.1, 9, 0.1), "from 4 KiB"),
    ],
)
def test_where_the_gpu_wins(tmp_path, times, answer):
    [payoff] = find_payoffs(make_run(tmp_path, gpu_takes(*times)).experiments[0])
    assert payoff.short_answer == answer


def test_a_noisy_size_is_unclear_and_no_loss(tmp_path):
    def change(rows):
        gpu_takes(0.1, 0.1, 0.1)(rows)
        rows[7]["ci_high_s"] = 99

    [payoff] = find_payoffs(make_run(tmp_path, change).experiments[0])
    assert payoff.answer == "yes, from a size of 1 KiB (not clearly at 2 KiB)"


def test_a_claim_that_cannot_be_measured_keeps_its_row_and_says_why(tmp_path):
    claim = {**statement(None, holds=None), "id": "far", "paper": None, "unmeasured": "no counter has it"}
    write_report(with_claims(tmp_path, claim), tmp_path)
    row = read_csv(tmp_path / "claims.csv")[1]
    assert (row["ours"], row["rule"], row["verdict"]) == ("", "no counter has it", "not measured")
    assert '"why">no counter has it' in (tmp_path / "report.html").read_text()
    assert "not measured: no counter has it" in (tmp_path / "report.md").read_text()


def test_a_run_without_a_gpu_says_so_at_the_top_and_beside_each_claim(tmp_path):
    def skip_the_gpu(rows):
        for row in rows[6:9]:
            row.update(status="skipped", note="it is away", median_s="", ci_low_s="", ci_high_s="")

    run = make_run(tmp_path, skip_the_gpu)
    run.record["machine"]["gpu_obstacle"] = "it is away"
    run.experiments[0].record["claims"].append({**statement({"series": ["cuda tuned"]}), "id": "gpu"})
    assert write_report(run, tmp_path).cautions[0].text.startswith("Cases skipped because it is away: 3.")
    assert "not measured: it is away" in (tmp_path / "report.md").read_text()
    assert '"why">it is away' in (tmp_path / "report.html").read_text()


def test_a_peer_meets_our_default_or_slowest_option_on_its_own_input_and_backend():
    def row(kind, variant, seconds, size=1.0, backend="cuda", **axes):
        cells = {"status": "ok", "backend": backend, "variant": variant, "size": size, **timed(float(seconds)), **axes}
        cells["dataset"] = "news"
        return Row(cells, kind)

    kinds = {"size": "bytes", "rate": "real", "precision": "word"}
    axes = [{"name": name, "kind": kind, "shapes_input": name == "size"} for name, kind in kinds.items()]
    rows = [
        row("tuned", "tuned", 1, precision="half"),
        row("tuned", "tuned", 2, precision="single", rate=0.1),
        row("tuned", "tuned", 5, precision="single", rate=0.2),
        row("tuned", "tuned", 50, backend="seq"),
        row("peer", "near", 6, rate=0.1),
        row("peer", "near", 90, rate=0.2),
        row("peer", "far", 40),
        row("tuned", "tuned", 10, size=2.0),
        row("peer", "near", 70, size=2.0),
        row("peer", "alone", 1, size=3.0),
    ]
    assert lead_over_fastest_peer([Experiment({}, {"axes": axes}, rows)]).text == "3x to 7x near (GPU)"
    rows.append(row("peer", "quick", 5, size=2.0))
    overtaken = Experiment({}, {"axes": axes}, [*rows[:-1], row("peer", "far", 50, size=2.0)])
    assert lead_over_fastest_peer([overtaken]).text == "3x to 5x near or far (GPU)"
    met = [(each.title, each.input, each.outcome) for each in meetings(Experiment({}, {"axes": axes}, rows))]
    assert met[-2:] == [
        ("near (GPU)", "news, size 2 B", "7x"),
        ("quick (GPU)", "news, size 2 B", "0.5x: the peer wins"),
    ]
    rows[0], rows[1] = rows[0].with_cells({"case": "w"}), rows[1].with_cells({"case": "w:precision=single"})
    assert lead_over_fastest_peer([Experiment({}, {"axes": axes}, [*rows[:2], rows[4]])]).text == "6x near (GPU)"
    both = [
        row(kind, kind, n * cost, precision=word)
        for kind, cost in (("tuned", 1), ("peer", 3))
        for n, word in ((1, "half"), (2, "single"))
    ]
    met = [(each.input, each.outcome) for each in meetings(Experiment({}, {"axes": axes}, both))]
    assert met == [("news, precision half", "3x"), ("news, precision single", "3x")]


def test_runs_stand_side_by_side(tmp_path):
    first = with_claims(tmp_path / "a", {**statement({"backend": ["seq"]}), "id": "own", "text": "Only the first"})
    second = make_run(tmp_path / "b", gpu_takes(9, 9, 9))
    second.record["machine"]["label"] = HOSTILE
    second.record["seed"] = 2
    write_side_by_side([write_report(first, tmp_path / "a"), write_report(second, tmp_path / "b")], tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert re.search(r"<td>yes, from a size of 4 KiB.*</td><td>no, for", page)
    assert re.search(r"Only the first.*\n.*0\.5 GB/s.*\n.*>inconclusive<.*>not measured<", page)
    assert "different seeds" in page
    assert "different commits" not in page
    assert page.count('<img class="shared"') == 1
    assert "<script" not in page


def test_publishing_replaces_the_reference_run(tmp_path):
    make_run(tmp_path / "run")
    (tmp_path / "README.md").write_text(README)
    reference = tmp_path / "results/reference"
    (reference / "stale").mkdir(parents=True)
    publish.publish(tmp_path / "run", tmp_path)
    assert {path.suffix for path in reference.rglob("*") if path.is_file()} == {".csv", ".json", ".md", ".svg"}
    assert not (reference / "stale").exists()
    assert read_run(reference).experiments[0].rows == read_run(tmp_path / "run").experiments[0].rows


@pytest.mark.parametrize(
    ("change", "most_bytes", "readme", "message"),
    [
        (lambda rows: rows.pop(), 10**7, README, "unfinished"),
        (lambda rows: None, 1000, README, "may take 1,000"),
        (lambda rows: None, 10**7, "no markers", "lacks the lines"),
    ],
)
def test_a_refused_run_changes_nothing(tmp_path, monkeypatch, change, most_bytes, readme, message):
    make_run(tmp_path / "run", change)
    monkeypatch.setattr(publish, "MOST_BYTES", most_bytes)
    (tmp_path / "README.md").write_text(readme)
    (tmp_path / "results/reference/kept").mkdir(parents=True)
    with pytest.raises(ResultError, match=message):
        publish.publish(tmp_path / "run", tmp_path)
    assert [path.name for path in (tmp_path / "results/reference").iterdir()] == ["kept"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "results", "run"]
    assert (tmp_path / "README.md").read_text() == readme


def test_the_readmes_tables_are_what_the_published_runs_give():
    readme = (ROOT / "README.md").read_text()
    assert publish.with_tables(publish.HEADLINE_PLACE.sub("", readme), ROOT) == readme
    assert "| Does the GPU pay for the command? |" in readme


def test_the_reference_run_is_whole():
    run = read_run(ROOT / publish.REFERENCE)
    verdicts = [claim.verdict for study in judge_studies(run) for claim in study.claims]
    assert len(verdicts) >= 35
    # A claim may lack a value only for a reason that its experiment states.
    lacking = [claim for study in judge_studies(run) for claim in study.claims if claim.verdict == "not measured"]
    assert all("unmeasured" in claim.statement or "own_gpus" in claim.statement for claim in lacking)
    assert sum("unmeasured" in claim.statement for claim in lacking) <= len(verdicts) / 10
    assert sum("own_gpus" in claim.statement for claim in lacking) == 4
    assert find_cautions(run) == []
    assert {row["status"] for experiment in run.experiments for row in experiment.rows} == {"ok"}
    assert not any(experiment.missing for experiment in run.experiments)
    assert run.experiments[0].timelines.keys() == run.record["timelines"].keys()
