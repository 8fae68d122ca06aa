import json

import pytest

from support import read_csv

SUITE = """
[[experiments]]
workload = "faulty"
fixed = { backend = "seq", variant = "plain" }
axes = { size = [10, 20, 30, 40], tag = ["a", "b"] }
figure = { x = "size" }

[[experiments]]
name = "training"
workload = "faulty"
fixed = { variant = "trainer" }
axes = { size = [10, 50] }
"""


@pytest.fixture
def shard(faulty, tmp_path):
    (tmp_path / "s.toml").write_text(SUITE)

    def run(part, out, *options, code=0, **how):
        return faulty.exits(code, "run", "s.toml", "--scale", "smoke", "--shard", part, "--out", out, *options, **how)

    return run


def rows(folder, name="results"):
    return [row for path in sorted(folder.glob(f"s-*/{name}.csv")) for row in read_csv(path)]


def test_shards_split_by_groups_and_merge_whole(faulty, shard, tmp_path):
    parts = [tmp_path / f"parts/{index}" for index in range(3)]
    for index, part in enumerate(parts):
        shard(f"{index}/3", part)
    sizes = [[row["size"] for row in rows(part)] for part in parts]
    assert sizes == [["10", "10", "40", "40", "10"], ["20", "20", "50"], ["30", "30"]]

    faulty.ok("merge", *reversed(parts), "--out", "whole")
    for name in ("results", "samples", "phases", "quality"):
        apart = [row for part in parts for row in rows(part, name)]
        assert sorted(map(str, rows(tmp_path / "whole", name))) == sorted(map(str, apart)) != []
    record = json.loads((tmp_path / "whole/run.json").read_text())
    own_ceilings = [json.loads((part / "run.json").read_text())["ceilings"] for part in parts]
    assert [each["ceilings"] for each in record["shards"]] == own_ceilings
    assert (tmp_path / "whole/figures/s-faulty.svg").exists()
    assert "in use" in faulty.refusal("merge", "parts", "--out", "whole")
    # Resuming measures a disturbed case again, and a busy machine may have left some.
    finished = 10 - sum(row["disturbed"] == "1" for row in rows(tmp_path / "whole"))
    resumed = faulty.ok("run", "s.toml", "--scale", "smoke", "--out", "whole", "--no-report")
    assert f"{finished} cases are finished" in resumed.stderr


def test_an_export_says_that_it_is_of_one_shard(faulty, shard):
    shard("0/2", "one")
    assert "one shard of a run" in faulty.ok("export", "one", "--format", "bencher").stderr


def test_a_shard_may_be_empty(faulty, shard):
    assert "0 ok" in shard("7/8", "empty").stdout


@pytest.mark.parametrize(
    ("part", "options", "message"),
    [
        ("0/2", [], "are both shard 0"),
        ("1/3", [], "number of shards"),
        ("1/2", ["--seed", 2], "seed"),
        ("1/2", ["--repetitions", 4], "experiments"),
        ("1/2", ["--machine", "other"], "machine"),
    ],
)
def test_strangers_are_refused(faulty, shard, tmp_path, part, options, message):
    shard("0/2", "one")
    shard(part, "two", *options)
    assert message in faulty.refusal("merge", "one", "two", "--out", "whole")
    assert not (tmp_path / "whole").exists()


def test_missing_unfinished_and_altered_shards_are_refused(faulty, shard, tmp_path):
    shard("0/2", "one")
    assert "shard 1/2 is missing" in faulty.refusal("merge", "one", "--out", "whole")
    assert "with the shard" in shard("1/2", "one", code=2).stderr
    shard("1/2", "two")
    merge = ("merge", "one", "two", "--out", "whole", "--no-report")

    path = tmp_path / "two/run.json"
    original = path.read_text()
    path.write_text(original.replace(json.loads(original)["build"]["checksum"], "0" * 16))
    assert "their build" in faulty.refusal(*merge)
    path.write_text(json.dumps(json.loads(original) | {"data": {"faulty:generated:size=10": "1"}}))
    assert "input faulty:generated:size=10 differs" in faulty.refusal(*merge)
    path.write_text(original)

    (tmp_path / "two/s-faulty/results.csv").unlink()
    assert "unfinished" in faulty.refusal(*merge)
    shard("1/2", "two")
    faulty.ok(*merge)


@pytest.mark.parametrize("part", ["2/2", "1", "-1/2", "0/0", "a/b"])
def test_a_bad_shard_is_refused(faulty, part):
    assert "--shard" in faulty.refusal("run", "faulty", f"--shard={part}")
