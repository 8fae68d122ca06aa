"""The README's tables, the agreement of runs and the table of energy, on made-up runs."""

import json

import pytest
from test_report import make_run, statement

from breakeven_plots import publish
from breakeven_plots.energy import energy_uses
from breakeven_plots.files import write_csv
from breakeven_plots.headline import headline_tables
from breakeven_plots.report import write_report
from breakeven_plots.results import read_run
from support import read_csv

CLAIM = {**statement({"series": ["cuda tuned"]}, {"backend": ["seq"]}, "max"), "id": "top", "headline": True}


def headline_run(folder, warm_gpu=0.5, scale="paper"):
    """The CPU takes a second for 2 GB of news. Their method today is 8x."""
    make_run(folder)
    times = {
        ("omp", "tuned", "command", "news"): 1,
        ("cuda", "tuned", "command", "news"): 4,
        ("seq", "script", "command", "news"): 30,
        ("omp", "tuned", "command", "news*8"): 8,
        ("cuda", "tuned", "command", "news*8"): 5,
        ("omp", "tuned", "end-to-end", "news"): 1,
        ("cuda", "tuned", "end-to-end", "news"): warm_gpu,
    }
    rows = [
        read_csv(folder / "e/results.csv")[0]
        | dict(zip(("backend", "variant", "scope", "dataset"), key, strict=True))
        | {"case": ":".join(key), "bytes": 16e9 if "*" in key[3] else 2e9}
        | {"median_s": seconds, "ci_low_s": seconds * 0.99, "ci_high_s": seconds * 1.01}
        for key, seconds in times.items()
    ]
    (folder / "w-headline").mkdir()
    write_csv(folder / "w-headline/results.csv", list(rows[0]), [list(row.values()) for row in rows])
    record = json.loads((folder / "run.json").read_text())
    record["workloads"]["w"]["variants"].append({"backend": "seq", "name": "script", "kind": "peer"})
    first = record["experiments"][0]
    first |= {"claims": [CLAIM], "scale": scale}
    series = [{"label": "", "varies": [], "cases": [row["case"] for row in rows]}]
    own = {"name": "w-headline", "title": "News", "series": series, "claims": [], "targets": [], "figure": None}
    record["experiments"].append(first | own)
    (folder / "run.json").write_text(json.dumps(record))
    return read_run(folder)


def test_the_tables_give_the_range_over_the_machines(tmp_path):
    payoffs, rivals = headline_tables([headline_run(tmp_path / "a"), headline_run(tmp_path / "b", warm_gpu=1.25)])
    command = "no (0.25x); repeated to 16 GB: yes (1.6x)"
    assert payoffs[1:] == [("w", "2x", "8x", "News, 2 GB", command, "only on one machine (0.8x to 2x)")]
    assert rivals[1:] == [("w", "News, 2 GB", "1 s", "script, on one thread", "30 s", "30x")]


def test_a_second_machine_is_published_beside_the_first(tmp_path):
    (tmp_path / "README.md").write_text("before\n<!-- headline -->\nold\n<!-- /headline -->\nafter\n")
    for name, seconds, place in (("a", 0.5, publish.REFERENCE), ("b", 0.25, publish.SECOND)):
        headline_run(tmp_path / name, seconds)
        publish.publish(tmp_path / name, tmp_path, place=place)
    readme = (tmp_path / "README.md").read_text()
    assert "| yes (2x to 4x) |" in readme
    assert publish.HEADLINE_PLACE.sub("", readme) == "before\n<!-- headline -->\n<!-- /headline -->\nafter\n"
    assert "old" not in readme


@pytest.mark.parametrize(
    ("theirs", "mine", "scale", "code", "outcome"),
    [
        (0.5, 0.26, "paper", 0, "agrees"),
        (0.5, 0.24, "paper", 1, "differs"),
        (0.75, 1.3, "paper", 1, "differs"),  # within the factor, but with another winner
        (0.5, 0.5, "quick", 4, "missing"),
    ],
)
def test_a_repeated_run_passes_only_if_its_headlines_agree(breakeven, tmp_path, theirs, mine, scale, code, outcome):
    headline_run(tmp_path / "theirs", theirs)
    headline_run(tmp_path / "mine", mine, scale)
    done = breakeven.exits(code, "report", "mine", "theirs", "--out", "both")
    what = "GPU over CPU, end-to-end, news"
    [row] = [row for row in read_csv(tmp_path / "both/agreement.csv") if row["what"] == what]
    assert (row["outcome"], float(row["reference"])) == (outcome, pytest.approx(1 / theirs))
    assert (what in done.stdout) == (code != 0)


def test_the_papers_joules_stand_beside_the_tuned_ones(tmp_path):
    def add_joules(rows):
        for row in rows:
            row["gpu_joules"] = ""
        rows[0] |= {"gpu_joules": 30, "bytes": 5e8, "host_memory": "pinned"}
        rows[6] |= {"gpu_joules": 12}

    make_run(tmp_path, add_joules)
    run = read_run(tmp_path)
    [use] = energy_uses(run.experiments[0])
    assert use.cells[2:] == ("60 J/GB", "12 J/GB", "5x")
    write_report(run, tmp_path)
    for page in ("report.md", "report.html"):
        assert "60 J/GB" in (text := (tmp_path / page).read_text())
        assert "the host's processors and memory are left out" in text
