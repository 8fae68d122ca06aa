"""A plain time that other work disturbed is no point of a trend."""

import json

import pytest

from folders import case, disturb, times, write_pair, write_run


def check(faulty, code):
    return json.loads(faulty.exits(code, "history", "check", "--store", "store", "--format", "json").stdout)


@pytest.mark.parametrize(
    ("clean", "disturbed", "code"),
    [([1] * 8, [3] * 4, 4), ([1] * 8 + [2] * 4, [1] * 4, 1), ([], [1], 4)],
    ids=["they raise no alarm", "they clear none", "they alone decide nothing"],
)
def test_disturbed_runs_are_left_out(faulty, tmp_path, clean, disturbed, code):
    for i, seconds in enumerate(clean + disturbed):
        record = {"commit": str(i), "date": f"2030-01-01T00:{i:02}:00Z"}
        run = write_run(tmp_path / f"runs/{i}", {"a": times(seconds, seed=i)}, **record)
        if i >= len(clean):
            disturb(run, "a", [0], marked=True)
    faulty.ok("history", "add", "runs", "--store", "store")
    found = check(faulty, code)
    assert sum(len(trend["points"]) for trend in found["trends"]) == len(clean)
    assert (found["disturbed"], found["broken"]) == ([case("a")], [])


def test_a_ratio_to_an_anchor_stands_on_a_busy_machine(faulty, tmp_path):
    write_pair(tmp_path / "ab", {"a": times(1, processes=8)}, {"a": times(2, processes=8)})
    disturb(tmp_path / "ab/new", "a", range(8), marked=True)
    faulty.ok("history", "add", "ab", "--store", "store")
    found = check(faulty, 4)  # one run is too few for a verdict
    assert (len(found["trends"][0]["points"]), found["disturbed"]) == (1, [])
