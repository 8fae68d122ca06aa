import shutil

import pytest

from folders import commit, compared, times, verdicts, write_pair

STEADY = times(1, processes=16)
SLOWER = times(1.1, processes=16)
ACCEPTED = '[[accepted]]\ncases = "*tag=a"\nup_to = "{}"\nreason = "checks bounds now"\n'


def test_thresholds_go_by_case(faulty, tmp_path):
    write_pair(tmp_path, dict.fromkeys("abc", STEADY), dict.fromkeys("abc", SLOWER))
    (tmp_path / "breakeven.toml").write_text(
        'threshold = "20%"\n[[thresholds]]\ncases = ["*=a", "*=b"]\nthreshold = 0.02\n'
        '[[thresholds]]\ncases = "w:*=b"\nthreshold = "15 %"\nreason = "noisy"\n'
    )
    assert verdicts(compared(faulty, 1)) == {"a": "slower", "b": "same", "c": "same"}
    assert verdicts(compared(faulty, 1, "--threshold", "5%")) == {"a": "slower", "b": "same", "c": "slower"}


def test_the_policy_is_found_above_but_not_outside_the_repository(faulty, tmp_path):
    (tmp_path / "breakeven.toml").write_text('threshold = "20%"')
    faulty.folder = tmp_path / "inner"
    write_pair(faulty.folder, {"a": STEADY}, {"a": SLOWER})
    assert verdicts(compared(faulty, 0)) == {"a": "same"}
    (faulty.folder / ".git").mkdir()
    assert verdicts(compared(faulty, 1)) == {"a": "slower"}
    assert verdicts(compared(faulty, 0, "--policy", "../breakeven.toml")) == {"a": "same"}


@pytest.mark.parametrize(("up_to", "code", "reason"), [("12%", 0, "checks bounds now"), ("8%", 1, None)])
def test_a_slowdown_is_accepted_up_to_its_bound(faulty, tmp_path, up_to, code, reason):
    write_pair(tmp_path, {"a": STEADY}, {"a": SLOWER})
    (tmp_path / "breakeven.toml").write_text(ACCEPTED.format(up_to))
    row = compared(faulty, code)["a"]
    assert (row["verdict"], row["accepted"]) == ("slower", reason)


def test_a_wrong_case_cannot_be_accepted(faulty, tmp_path):
    write_pair(tmp_path, {"a": STEADY, "b": STEADY}, {"a": "wrong", "b": STEADY})
    (tmp_path / "breakeven.toml").write_text(ACCEPTED.format("900%"))
    assert compared(faulty, 3)["a"]["accepted"] is None


@pytest.mark.parametrize(("base", "code"), [(0, 0), (1, 1)])
def test_an_acceptance_is_spent_once_the_base_has_it(faulty, tmp_path, base, code):
    commits = [commit(tmp_path, {"breakeven.toml": text}) for text in ("", ACCEPTED.format("12%"))]
    write_pair(tmp_path, {"a": STEADY}, {"a": SLOWER}, commit=commits[base])
    assert verdicts(compared(faulty, code)) == {"a": "slower"}
    assert ("acceptance is spent" in compared(faulty, code)["a"]["note"]) == (code == 1)


def test_only_a_further_entry_accepts_again(faulty, tmp_path):
    entry = ACCEPTED.format("12%")
    write_pair(tmp_path, {"a": STEADY}, {"a": SLOWER}, commit=commit(tmp_path, {"breakeven.toml": entry}))
    assert "has changed" not in faulty.exits(1, "compare", "base", "new").stdout
    (tmp_path / "breakeven.toml").write_text(entry.replace("now", "today"))
    assert "breakeven.toml has changed since the base" in faulty.exits(1, "compare", "base", "new").stdout
    (tmp_path / "breakeven.toml").write_text(entry + entry.replace("bounds", "types"))
    assert compared(faulty, 0)["a"]["accepted"] == "checks types now"
    shutil.rmtree(tmp_path / ".git")
    assert "may be spent" in faulty.ok("compare", "base", "new").stdout


def test_a_case_may_be_removed_on_purpose_but_not_be_wrong(faulty, tmp_path):
    write_pair(tmp_path, dict.fromkeys("abc", STEADY), {"b": STEADY, "c": "wrong"})
    (tmp_path / "breakeven.toml").write_text('[[removed]]\ncases = ["*=a", "*=c"]\nreason = "replaced"')
    rows = compared(faulty, 3)
    assert verdicts(rows) == {"a": "skipped", "b": "same", "c": "wrong"}
    assert "removed: replaced" in rows["a"]["note"]


def test_a_renamed_case_is_still_compared(faulty, tmp_path):
    write_pair(tmp_path, {"a": STEADY, "ab": STEADY}, {"z": SLOWER, "ab": STEADY})
    assert verdicts(compared(faulty, 3)) == {"a": "vanished", "ab": "same", "z": "new"}
    (tmp_path / "breakeven.toml").write_text('[[renames]]\nfrom = "tag=a"\nto = "tag=z"\nreason = "clearer"')
    rows = compared(faulty, 1)
    assert verdicts(rows) == {"z": "slower", "ab": "same"}
    assert "clearer" in rows["z"]["note"]


def test_of_two_cases_that_are_renamed_to_one_the_second_has_vanished(faulty, tmp_path):
    write_pair(tmp_path, {"a": STEADY, "b": STEADY}, {"z": STEADY})
    renames = (f'[[renames]]\nfrom = "tag={old}"\nto = "tag=z"\nreason = "joined"\n' for old in "ab")
    (tmp_path / "breakeven.toml").write_text("".join(renames))
    assert verdicts(compared(faulty, 3)) == {"z": "same", "b": "vanished"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", ":1: this build reads policies of version 1"),
        ("\ntreshold = 0.1", ":2: unknown key 'treshold'; did you mean 'threshold'?"),
        ("threshold = 5", ":1: threshold must be a percentage"),
        ('undecided = "maybe"', ":1: unknown value of undecided"),
        ('[[accepted]]\ncases = "*"\nup_to = "5%"', ":1: 'accepted' needs the key 'reason'"),
        ('[[renames]]\nfrom = "a"\nto = "b"\nreason = " "', ":4: 'reason' is empty"),
        ('[build]\ncommand = "make"\nbinary = "/usr/bin/x"', ":3: 'binary' must lie below"),
    ],
)
def test_a_mistake_is_refused_with_its_line(faulty, tmp_path, text, message):
    (tmp_path / "breakeven.toml").write_text(text)
    assert "breakeven.toml" + message in faulty.refusal("compare", "base", "new")
