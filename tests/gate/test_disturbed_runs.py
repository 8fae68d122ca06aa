"""No verdict on runs that were made apart rests on a process that other work disturbed."""

import pytest

from folders import compared, disturb, times, verdicts, write_pair, write_run

STEADY = times(1, processes=16)
DOUBLED = times(2, processes=16)


@pytest.mark.parametrize("side", ["base", "new"])
@pytest.mark.parametrize("new", [STEADY, DOUBLED], ids=["same", "doubled"])
@pytest.mark.parametrize(("processes", "marked"), [(range(8), True), (range(15), False)])
def test_a_disturbed_case_shows_its_ratio_and_is_undecided(faulty, tmp_path, side, new, processes, marked):
    write_run(tmp_path / "base", {"a": STEADY, "b": STEADY})
    write_run(tmp_path / "new", {"a": new, "b": STEADY})
    disturb(tmp_path / side, "a", processes, marked)
    rows = compared(faulty, 4)
    assert {tag: row["disturbed"] for tag, row in rows.items()} == {"a": True, "b": False}
    assert (rows["a"]["verdict"], rows["a"]["ratio"]) == ("undecided", pytest.approx(new[0][0], rel=0.01))
    assert "on a quiet machine" in faulty.exits(4, "compare", "base", "new").stdout


def test_the_other_processes_decide_if_they_are_enough(faulty, tmp_path):
    write_run(tmp_path / "base", {"a": DOUBLED[:7] + STEADY[:9]})
    write_run(tmp_path / "new", {"a": DOUBLED})
    disturb(tmp_path / "base", "a", range(7))
    row = compared(faulty, 1)["a"]
    assert (row["base_units"], row["new_units"], row["ratio"]) == (9, 16, pytest.approx(2, rel=0.01))


def test_an_acceptance_does_not_pass_a_disturbed_case(faulty, tmp_path):
    for side in ("base", "new"):
        write_run(tmp_path / side, {"a": STEADY})
    disturb(tmp_path / "new", "a", range(16), marked=True)
    (tmp_path / "breakeven.toml").write_text('[[accepted]]\ncases = "*"\nup_to = "50%"\nreason = "safer"\n')
    assert compared(faulty, 4)["a"]["accepted"] is None


def test_pairs_decide_on_a_busy_machine(faulty, tmp_path):
    write_pair(tmp_path, {"a": STEADY}, {"a": DOUBLED})
    for side in ("base", "new"):
        disturb(tmp_path / side, "a", range(16), marked=True)
    assert verdicts(compared(faulty, 1)) == {"a": "slower"}
