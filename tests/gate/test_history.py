import html.parser
import json
import random
import shutil

import pytest

from folders import MACHINE, case, commit, git, write_pair, write_run


def stamp(number):
    return {"commit": f"{number:010}", "date": f"2030-01-01T{number // 60:02}:{number % 60:02}:00Z"}


def add(faulty, levels, first=0, tag="a", noise=0.005, **record):
    draw = random.Random(first)
    runs = []
    for number, level in enumerate(levels, first):
        outcome = level if isinstance(level, str) else [[level * draw.gauss(1, noise)]]
        runs.append(write_run(faulty.folder / f"runs/{number}", {tag: outcome}, **stamp(number) | record))
    faulty.ok("history", "add", *runs, "--store", "store")


def check(faulty, code, *options):
    return json.loads(faulty.exits(code, "history", "check", "--store", "store", "--format", "json", *options).stdout)


@pytest.mark.parametrize(
    ("levels", "code", "changes"),
    [
        ([1] * 40, 0, []),
        ([1] * 20 + [3] + [1] * 19, 0, []),
        ([1] * 39 + [3], 4, []),
        ([1] * 5 + [3] * 2, 4, []),
        ([1, 1, 1.3] + [1] * 5 + [1.3] * 3, 4, []),
        ([1] * 5 + [1.3] * 4 + [1, 1.3], 4, []),
        ([1] * 20 + [1.1] * 20, 1, [(20, "regression")]),
        ([1] * 37 + [1.1] * 3, 1, [(37, "regression")]),
        ([1] * 20 + [1.04] * 20, 0, [(20, "slower")]),
        ([1] * 20 + [0.8] * 20, 0, [(20, "faster")]),
        ([1] * 20 + [1.2] * 10 + [1] * 10, 0, [(20, "slower"), (30, "faster")]),
        ([1] * 20 + [0.8] * 10 + [0.9] * 10, 1, [(20, "faster"), (30, "regression")]),
    ],
)
def test_a_check_fails_while_a_case_stays_slower(faulty, levels, code, changes):
    add(faulty, levels)
    [trend] = check(faulty, code)["trends"]
    assert [(int(change["commit"]), change["verdict"]) for change in trend["changes"]] == changes


def test_one_stray_run_never_lets_a_lasting_rise_pass(faulty):
    add(faulty, [1] * 5 + [1.3] * 4 + [1])
    for number in range(10, 18):
        add(faulty, [1.3], first=number)
        with faulty.start("history", "check", "--store", "store") as process:
            process.communicate()
        assert process.returncode in (1, 4), number


def test_a_slow_drift_is_caught(faulty):
    add(faulty, [1.001**number for number in range(120)])
    [trend] = check(faulty, 1)["trends"]
    assert 1.05 < trend["drift"] < 1.001**120


def test_a_short_history_cannot_decide(faulty):
    add(faulty, [1] * 5)
    assert "fewer than the 6 runs" in check(faulty, 4)["conclusion"]
    check(faulty, 0, "--undecided", "pass")


@pytest.mark.parametrize(("status", "told"), [("wrong", "wrong"), ("failed", "failed"), ("skipped", "vanished")])
def test_a_broken_case_fails_until_it_is_mended(faulty, status, told):
    add(faulty, [1] * 10 + [status])
    assert [each["status"] for each in check(faulty, 3)["broken"]] == [told]
    add(faulty, [1], first=11)
    assert check(faulty, 0)["broken"] == []


@pytest.mark.parametrize("later", [{}, {"a": "skipped"}])
def test_a_case_that_disappears_fails_until_the_policy_removes_it(faulty, tmp_path, later):
    for number in range(19):
        own = {"a": [[1 + (number >= 10) + number % 2 / 1000]]} if number < 15 else later
        write_run(tmp_path / f"runs/{number}", own | {"b": [[1 + number % 2 / 1000]]}, **stamp(number))
    faulty.ok("history", "add", *tmp_path.glob("runs/*"), "--store", "store")
    assert [(each["case"], each["status"]) for each in check(faulty, 3)["broken"]] == [(case("a"), "vanished")]
    assert "[[removed]]" in faulty.exits(3, "history", "check", "--store", "store").stdout
    (tmp_path / "breakeven.toml").write_text('[[removed]]\ncases = "*"\nreason = "replaced"')
    assert check(faulty, 0)["broken"] == []
    assert "removed: replaced" in faulty.ok("history", "show", "--store", "store").stdout
    add(faulty, ["wrong"], first=19, tag="b")
    assert [each["status"] for each in check(faulty, 3)["broken"]] == ["wrong"]


def test_show_gives_the_ratio_to_the_anchor(faulty, tmp_path):
    write_pair(tmp_path / "ab", {"a": [[1]]}, {"a": [[1.5]]})
    faulty.ok("history", "add", "ab", "--store", "store")
    assert "+50" in faulty.ok("history", "show", "--store", "store").stdout
    assert check(faulty, 4)["trends"][0]["points"][0]["ratio"] == pytest.approx(1.5, rel=0.01)


@pytest.mark.parametrize("other", [{"machine": MACHINE | {"threads": 1}}, {"data": {"w:generated": "bb"}}])
def test_another_machine_or_input_starts_another_trend(faulty, other):
    add(faulty, [1] * 10)
    add(faulty, [2] * 10, first=10, **other)
    assert [(len(trend["points"]), trend["changes"]) for trend in check(faulty, 0)["trends"]] == [(10, [])] * 2


def test_filters(faulty):
    add(faulty, [1] * 10 + [2] * 10, machine=MACHINE | {"label": "old"})
    add(faulty, [1] * 10, first=20, tag="b")
    check(faulty, 1)
    check(faulty, 0, "--machine", "Some CPU*")
    check(faulty, 0, "--case", "*=b")
    assert "only: old; Some CPU" in faulty.refusal("history", "check", "--store", "store", "--machine", "new")
    assert "no case matches" in faulty.refusal("history", "check", "--store", "store", "--case", "b")


def test_a_trend_follows_a_rename(faulty, tmp_path):
    add(faulty, [1] * 10)
    add(faulty, [1.2] * 10, first=10, tag="z")
    (tmp_path / "breakeven.toml").write_text('[[renames]]\nfrom = "tag=a"\nto = "tag=z"\nreason = "clearer"')
    assert [trend["case"] for trend in check(faulty, 1)["trends"]] == [case("z")]


def test_an_anchor_cancels_the_machines_moods(faulty, tmp_path):
    draw = random.Random(1)
    for number in range(30):
        mood = draw.uniform(1, 2)
        ratio = (1.07 if number >= 12 else 1) * draw.gauss(1, 0.005)
        write_pair(tmp_path / f"ab/{number}", {"a": [[mood]]}, {"a": [[mood * ratio]]}, date=stamp(number)["date"])
    faulty.ok("history", "add", *tmp_path.glob("ab/*"), "--store", "store")
    [trend] = check(faulty, 1)["trends"]
    assert ([change["index"] for change in trend["changes"]], trend["drift"]) == ([12], pytest.approx(1.07, abs=0.01))


def test_commits_set_the_order_and_an_acceptance_counts_once(faulty, tmp_path):
    accepted = '[[accepted]]\ncases = "*"\nup_to = "25%"\nreason = "safer"'
    commits = [commit(tmp_path, {"breakeven.toml": accepted * (i >= 6)}, f"change {i}") for i in range(18)]

    def measure(numbers):
        for i in reversed(numbers):
            run = write_run(tmp_path / f"runs/{i}", {"a": [[1.2 ** (i // 6) + i % 2 / 1000]]}, **stamp(100 - i))
            faulty.ok("history", "add", run, "--store", "store", "--commit", commits[i])

    measure(range(12))
    [change] = check(faulty, 0)["trends"][0]["changes"]
    assert (change["commit"], change["note"]) == (commits[6], '"change 6"; accepted: safer')
    measure(range(12, 18))
    assert [change["verdict"] for change in check(faulty, 1)["trends"][0]["changes"]] == ["slower", "regression"]


def test_jobs_may_add_at_once_and_twice(faulty, tmp_path):
    runs = [write_run(tmp_path / str(number), {"a": [[1]]}, **stamp(number)) for number in range(12)]
    jobs = [faulty.start("history", "add", run, "--store", "store") for run in runs * 2]
    assert [(len(job.communicate()[0].splitlines()), job.returncode) for job in jobs] == [(1, 0)] * 24
    assert len(list(tmp_path.glob("store/*/*"))) == len(check(faulty, 0)["trends"][0]["points"]) == 12


def test_a_run_is_entered_once_from_anywhere_and_only_whole(faulty, tmp_path):
    (tmp_path / "repository").mkdir()
    run = write_run(tmp_path / "run", {"a": [[1]]}, commit=commit(tmp_path / "repository", {}))
    assert "ordered by its own date" in faulty.ok("history", "add", run, "--store", "store").stderr
    faulty.folder = tmp_path / "repository"
    assert "Already there" in faulty.ok("history", "add", run, "--store", "../store").stdout
    cut_short = write_run(tmp_path / "cut", {"a": [[1]], "b": None})
    assert "unfinished" in faulty.refusal("history", "add", cut_short, "--store", "../store")


def test_branches_of_a_store_merge_cleanly(faulty, tmp_path):
    store = tmp_path / "store"
    store.mkdir()
    root = commit(store, {})
    for branch, first in (("left", 0), ("right", 3)):
        git(store, "switch", "--create", branch, root)
        shutil.rmtree(tmp_path / "runs", ignore_errors=True)
        add(faulty, [1] * 6, first=first, noise=0)
        git(store, "add", ".")
        commit(store, {})
    git(store, "merge", "left")
    assert len(check(faulty, 0)["trends"][0]["points"]) == 9


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"format_version": 1', '"format_version": 2', "version 2"), ('"cases"', "<<<<", "damaged")],
)
def test_a_file_that_cannot_be_read_is_named(faulty, tmp_path, old, new, message):
    add(faulty, [1])
    [path] = tmp_path.glob("store/*/*")
    path.write_text(path.read_text().replace(old, new))
    refusal = faulty.refusal("history", "show", "--store", "store")
    assert path.name in refusal
    assert message in refusal


def test_the_page_marks_commits_and_drivers(faulty, tmp_path):
    for first, driver, level in ((0, "550.1", 1), (8, "<b>560.2", 1.3)):
        add(faulty, [level] * 8, first=first, machine=MACHINE | {"gpu": {"name": "H200", "driver": driver}})
    assert "the driver went from 550.1 to <b>560.2" in faulty.exits(1, "history", "check", "--store", "store").stdout
    entry = next(tmp_path.glob("store/*/*.run.json"))
    assert "would be lost" in faulty.refusal("history", "show", "--store", "store", "--html", entry)
    (tmp_path / "page.html").write_text("<p>An older page")
    faulty.ok("history", "show", "--store", "store", "--html", "page.html")

    elements, texts = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes).get("class")))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page.html").read_text())
    counted = [("circle", "run"), ("line", "tool"), ("line", "regression"), ("line", "level"), ("b", None)]
    assert [elements.count(each) for each in counted] == [16, 1, 1, 2, 0]
    assert {"driver <b>560.2", "0000000008"} <= set(texts)


def test_part_of_a_run_is_not_entered(faulty, tmp_path):
    write_run(tmp_path / "part", {"a": [[1]]}, shard={"index": 0, "count": 2})
    assert "'merge'" in faulty.refusal("history", "add", "part", "--store", "store")
    write_pair(tmp_path / "cut", {"a": None}, {"a": [[1]]})
    assert "base: it is unfinished" in faulty.refusal("history", "add", "cut", "--store", "store")
    assert not (tmp_path / "store").exists()
