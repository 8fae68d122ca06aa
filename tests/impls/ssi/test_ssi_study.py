"""The ssi plug-in and its experiments, through the harness."""

import pytest

from support import NO_GPU, read_csv, rows_of, smoke_run

SMALL = {"scope": "resident", "documents": 300, "words": 3000}


def test_reproduce_works_without_real_data(breakeven, tmp_path):
    breakeven.ok("reproduce", "ssi", "--scale", "smoke", "--out", "out", env={**NO_GPU, "BREAKEVEN_DATA": ""})
    assert {(row["dataset"] == "generated", row["status"]) for row in rows_of(tmp_path)} == {
        (True, "ok"),
        (False, "skipped"),
    }


def test_a_run_holds_its_target_for_ten_epochs_or_has_no_time(breakeven, tmp_path):
    (tmp_path / "mine.toml").write_text('workload = "ssi"\n[measure]\ntraining_budget = 100\n')
    arguments = smoke_run(
        "mine.toml", **SMALL, backend="omp", variant="tuned", stop="target", target=0.05, rate="0.02,100"
    )
    breakeven.ok(*arguments, "--repetitions", 1)
    rows = {row["rate"]: row for row in rows_of(tmp_path)}
    errors = [
        float(point["quality"])
        for point in read_csv(tmp_path / "out/mine/quality.csv")
        if point["case"] == rows["0.02"]["case"]
    ]
    assert max(errors[-10:]) <= 0.05 < ([1, *errors])[-11]
    assert (int(rows["0.02"]["items"]), rows["0.02"]["median_s"] != "") == (10_000 * len(errors), True)
    assert [rows["100"][key] for key in ("status", "note", "median_s", "items")] == ["ok", "diverged", "", "10000"]


@pytest.mark.real_data
def test_the_cosines_error_on_wikispeedia(breakeven, tmp_path):
    breakeven.ok(*smoke_run("ssi", backend="omp", variant="tuned", scope="resident", dataset="wikispeedia"))
    [row] = rows_of(tmp_path)
    assert row["status"] == "ok"
    assert 0.05 < float(row["cosine_error"]) < 0.065
