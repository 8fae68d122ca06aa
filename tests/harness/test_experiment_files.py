import json

import pytest

from support import read_csv, sets

GOOD = """\
workload = "recode"

[fixed]
backend = "seq"
scope = "resident"
column = { smoke = "4KiB", quick = "8KiB", paper = "16KiB" }

[axes]
map = { from = "1KiB", to = "32KiB", factor = 8 }

[[series]]
label = "Plain"
variant = "paper"

[[series]]
label = "Fast"
variant = "tuned"
prefetch = ["on", "off"]

[figure]
x = "map"
ceilings = ["host_copy_one"]

[[claims]]
id = "gain"
where = "Table 1"
text = "It is faster"
of = { series = "Fast", map = { to = "8KiB" } }
over = { series = "Plain" }
holds = [1, inf]
"""


def planned(breakeven, tmp_path, *arguments, text=GOOD):
    (tmp_path / "mine.toml").write_text(text, newline="")
    lines = breakeven.ok("run", "mine.toml", "--dry-run", *arguments).stdout.splitlines()
    assert "estimated time" in lines[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.toml"]
    return [line.strip().removeprefix("recode:seq:").replace(":resident:generated", "") for line in lines[1:-1]]


def test_a_file_expands_to_its_cases_at_each_scale(breakeven, tmp_path):
    assert planned(breakeven, tmp_path, "--scale", "paper") == [
        f"{variant}:column=16KiB:map={size}{rest}"
        for size in ("1KiB", "8KiB", "32KiB")
        for variant, rest in (("paper", ""), ("tuned", ":prefetch=on"), ("tuned", ":prefetch=off"))
    ]


def test_a_file_saved_on_windows_reads_the_same(breakeven, tmp_path):
    assert planned(breakeven, tmp_path, text="\ufeff" + GOOD.replace("\n", "\r\n")) == planned(breakeven, tmp_path)


def test_settings_replace_sweeps_and_pick_series(breakeven, tmp_path):
    assert planned(breakeven, tmp_path, *sets(variant="tuned", map="4kB", prefetch="auto")) == [
        "tuned:column=8KiB:map=4kB"
    ]


def test_a_users_file_runs_and_gets_its_figure_and_claim(breakeven, tmp_path):
    unmeasured = '[[claims]]\nid = "far"\nwhere = "Table 2"\ntext = "It is cool"\nunmeasured = "no thermometer"\n'
    (tmp_path / "mine.toml").write_text(GOOD + "headline = true\n" + unmeasured)
    assert "Report: out/report.html" in breakeven.ok("run", "mine.toml", "--scale", "smoke", "--out", "out").stdout
    [entry] = json.loads((tmp_path / "out/run.json").read_text())["experiments"]
    assert entry["claims"][0]["of"] == {"series": ["Fast"], "map": {"to": 8192}}
    assert sorted(path.suffix for path in tmp_path.glob("out/figures/mine.*")) == [".csv", ".pdf", ".png", ".svg"]
    gain, far = read_csv(tmp_path / "out/claims.csv")
    assert gain["verdict"] != "not measured"
    assert (far["rule"], far["verdict"]) == ("no thermometer", "not measured")
    assert entry["claims"][0]["headline"]

    assert "whose own report would be lost" in breakeven.refusal("report", "out", "out", "--out", "out")
    assert "Side by side: both/report.html" in breakeven.ok("report", "out", "out", "--out", "both").stdout
    assert (tmp_path / "both/2/claims.csv").read_text() == (tmp_path / "out/claims.csv").read_text()
    assert (tmp_path / "both/report.html").read_text().count("<td>It is faster<") == 1


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('"recode"', '"recod"', 1, "did you mean 'recode'?"),
        ('workload = "recode"', "version = 2", 1, "version 1"),
        ("[fixed]", "[fixd]", 3, "did you mean 'fixed'?"),
        ('"seq"', '"sqe"', 4, "did you mean 'seq'?"),
        ('"seq"', '["seq", "omp"]', 4, "move it to [axes]"),
        ('"seq"', "seq", 4, "Error while parsing"),
        ("quick =", "qiuck =", 6, "did you mean 'quick'?"),
        ('"16KiB"', '"16 apples"', 6, "column takes a size"),
        (', paper = "16KiB"', "", 6, "needs the key 'paper'"),
        ("map = { from", "mpa = { from", 9, "did you mean 'map'?"),
        ("factor = 8", "facter = 8", 9, "did you mean 'factor'?"),
        ("factor = 8", "factor = 1", 9, "'factor' must be from"),
        ('"32KiB"', "8", 9, "from <= to"),
        ("[axes]", '[axes]\nscope = "cold"', 9, "under both"),
        ('"paper"\n', '"cupy"\n', 11, "no variant has"),
        ('label = "Fast"', 'label = "Plain"', 16, "two series"),
        ('["on", "off"]', '["on",\n"of"]', 19, "did you mean 'on'?"),
        ('["on", "off"]', "[]", 18, "has no value"),
        ('["on", "off"]', "true", 18, "must be a number, or text"),
        ('x = "map"', 'x = "maps"', 21, "did you mean 'map'?"),
        ("host_copy_one", "host_copy_on", 22, "did you mean 'host_copy_one'?"),
        ('series = "Plain"', 'series = "Plane"', 29, "did you mean 'Plain'?"),
        ('to = "8KiB" }', 'from = "2KiB", to = "4KiB" }', 28, "selects none"),
        ('series = "Plain"', 'series = "Plain", variant = "tuned"', 29, "selects none"),
        ("[1, inf]", "[2, 1]", 30, "must be [low, high]"),
        ('map = { to = "8KiB" }', "threads = { to_caches = 1 }", 28, "only a size can be counted in caches"),
        ("[1, inf]", '[1, inf]\nmeasure = "phase_share"', 31, "needs 'phases' in [figure]"),
        ("[1, inf]", '[1, inf]\nmeasure = "dram_share"\nwithout = ["kernel"]', 32, "does not rest"),
        ('where = "Table 1"\n', "", 24, "needs the key 'where'"),
        ("holds = [1, inf]", 'holds = [1, inf]\nheadline = "yes"', 31, "true or false"),
        ('of = { series = "Fast", map = { to = "8KiB" } }', 'unmeasured = "no counter"', 29, "unknown key 'over'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(breakeven, tmp_path, old, new, line, message):
    assert old in GOOD
    (tmp_path / "mine.toml").write_text(GOOD.replace(old, new, 1))
    refusal = breakeven.refusal("run", "mine.toml", "--scale", "smoke")
    assert f"mine.toml:{line}: " in refusal
    assert message in refusal
    assert not (tmp_path / "runs").exists()


def test_a_figure_of_phases_leaves_a_claims_measure_alone(breakeven, tmp_path):
    (tmp_path / "mine.toml").write_text(
        """workload = "tfidf"
        fixed = { backend = "seq", variant = "paper", scope = "end-to-end", corpus = "16KiB" }
        figure = { phases = ["tokenize"] }
        targets = [
          { id = "a", text = "a", of = {}, holds = [0, inf], without = ["tokenize", "tokenize"] },
          { id = "b", text = "b", of = { phase = "tokenize" }, holds = [0, inf] },
        ]"""
    )
    breakeven.ok("run", "mine.toml", "--scale", "smoke", "--out", "out", "--no-report")
    whole, phase = json.loads((tmp_path / "out/run.json").read_text())["experiments"][0]["targets"]
    assert (whole["measure"], whole["without"], phase["measure"]) == ("throughput", ["tokenize"], "phase_seconds")


def test_a_vast_sweep_is_refused(breakeven, tmp_path):
    sweep = '{ from = "4KiB", to = "1GiB", factor = 1.01 }'
    (tmp_path / "mine.toml").write_text(f'workload = "recode"\n[axes]\nmap = {sweep}\ncolumn = {sweep}\n')
    assert "more than 100000 cases" in breakeven.refusal("run", "mine.toml")


SUITE = """\
[[experiments]]
workload = "recode"
fixed = { backend = "seq", variant = "tuned", scope = "resident", column = "4KiB" }

[[experiments]]
name = "wiki"
workload = "xml"
fixed = { backend = "seq", variant = "tuned", scope = "resident", size = "4KiB" }
"""


def test_a_suite_holds_several_experiments(breakeven, tmp_path):
    (tmp_path / "s.toml").write_text(SUITE)

    def names(*options):
        output = breakeven.ok("run", "s.toml", "--dry-run", *options)
        return [line for line in output.stdout.splitlines() if line.startswith("s-")], output.stderr

    assert names() == (["s-recode", "s-wiki"], "")
    kept, warning = names(*sets(map="1KiB"))
    assert (kept, "left out s-wiki" in warning) == (["s-recode"], True)
    assert "did you mean 'map'" in breakeven.refusal("run", "s.toml", *sets(mapp="1KiB"))
    (tmp_path / "s.toml").write_text(SUITE.replace("wiki", "recode"))
    assert "s.toml:5: two experiments are called 'recode'" in breakeven.refusal("run", "s.toml")
