"""The xml plug-in and its experiments, through the harness."""

import gzip

import pytest

from support import NO_GPU, RANK_ENVIRONMENT, ROOT, on_ranks, read_csv, rows_of, smoke_run

EVERY_SCOPE = "resident,end-to-end,files,cold"


def test_reproduce_works_without_a_gpu_or_real_data(breakeven, tmp_path):
    environment = {**NO_GPU, **RANK_ENVIRONMENT, "BREAKEVEN_DATA": ""}
    breakeven.ok("reproduce", "xml", "--scale", "smoke", "--out", "out", env=environment)
    assert len(list(tmp_path.glob("out/*/results.csv"))) == len(list(ROOT.glob("experiments/xml/*.toml")))
    for row in rows_of(tmp_path):
        if "this build has no" not in row["note"]:
            assert row["status"] == ("skipped" if row["backend"] == "cuda" or row["ranks_on"] == "gpu" else "ok"), row


def test_every_cpu_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": EVERY_SCOPE, "dataset": "mediawiki,attributes,sections", "variant": "paper,tuned,expat"}
    breakeven.ok(*smoke_run("xml", backend="seq,omp", **settings), "--repetitions", 1)
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"] * 60


def test_pugixml_passes(breakeven, tmp_path):
    breakeven.ok(*smoke_run("xml", variant="pugixml", scope="resident", dataset="mediawiki,attributes,sections"))
    rows = rows_of(tmp_path)
    if rows[0]["status"] == "skipped":
        pytest.skip(rows[0]["note"])
    assert [row["status"] for row in rows] == ["ok"] * 3


def test_two_and_three_ranks_pass(breakeven, tmp_path):
    environment = {**NO_GPU, **on_ranks(breakeven, 2)["env"]}
    settings = {"scope": "files", "ranks": "2,3", "workers": "1,2", "task": 50, "dataset": "attributes,sections"}
    breakeven.ok(*smoke_run("xml", backend="mpi", **settings), "--repetitions", 2, env=environment)
    rows = rows_of(tmp_path)
    assert [(row["status"], row["repetitions"], row["hosts"], row["gpus"]) for row in rows] == [
        ("ok", "2", "1", "0")
    ] * 8
    # On a busy machine, a warning about the ceiling may follow.
    assert {row["note"].split(";")[0] for row in rows} == {"ranks shared one host"}


def test_a_cold_cluster_has_its_start_on_the_clock(breakeven, tmp_path):
    environment = {**NO_GPU, **on_ranks(breakeven, 2)["env"]}
    command = smoke_run("xml", backend="mpi", variant="paper", scope="files,cold", workers="gpus")
    breakeven.ok(*command, "--repetitions", 2, env=environment)
    seconds = {row["scope"]: float(row["median_s"]) for row in rows_of(tmp_path)}
    assert seconds["cold"] > seconds["files"]
    samples = [row for row in read_csv(tmp_path / "out/xml/samples.csv") if ":cold:" in row["case"]]
    assert [row["process"] for row in samples] == ["0", "1"]


def test_a_launcher_that_is_missing_or_fails(breakeven, tmp_path):
    on_ranks(breakeven, 2)
    arguments = smoke_run("xml", backend="mpi", variant="tuned", scope="files")
    breakeven.ok(*arguments, env={"BREAKEVEN_MPIRUN": "no-such-launcher -x"})
    breakeven.exits(3, *arguments, "--name", "z", env={"BREAKEVEN_MPIRUN": "false"})
    missing, failing = rows_of(tmp_path)
    assert (missing["status"], missing["note"], failing["status"]) == (
        "skipped",
        "no-such-launcher was not found",
        "failed",
    )


def test_a_users_document(breakeven, tmp_path):
    document = "<!DOCTYPE r [<!ENTITY e '<b/>'>]><r><a k='é'/>&e;</r>"
    (tmp_path / "mine.gz").write_bytes(gzip.compress(document.encode("utf-16")))
    one = {"backend": "seq", "variant": "tuned,expat", "scope": "resident"}
    assert "expanded" in breakeven.ok(*smoke_run("xml", **one, dataset="input*3"), "--input", "mine.gz").stderr
    assert [(row["status"], row["items"], row["attributes"]) for row in rows_of(tmp_path)] == [("ok", "7", "3")] * 2
    (tmp_path / "bad.xml").write_text("<a>\n</b>")
    assert "bad.xml: line 2" in breakeven.refusal("run", "xml", "--input", "bad.xml", "--out", "other")


@pytest.mark.real_data("wikipedia-dumps", "xml-shapes")
def test_the_real_sets(breakeven, tmp_path):
    # The counts are those that the sets' descriptions give.
    elements = {"xml-shapes/osm": 48202, "xml-shapes/dblp": 2636, "xml-shapes/svg": 489, "xml-shapes/xbrl": 4926}
    wikis = [f"wikipedia-dumps/{name}" for name in ("enwiki*2", "ltgwiki", "elwikivoyage")]
    one = {"backend": "seq", "variant": "tuned,expat", "scope": "resident"}
    breakeven.ok(*smoke_run("xml", **one, dataset=",".join([*elements, *wikis])), "--repetitions", 1)
    rows = rows_of(tmp_path)
    assert [row["status"] for row in rows] == ["ok"] * 14
    assert {row["dataset"]: int(row["items"]) for row in rows}.items() >= elements.items()


@pytest.mark.real_data("cldr")
def test_cldr_is_one_document(breakeven, tmp_path):
    breakeven.ok(
        *smoke_run("xml", backend="seq", variant="tuned", scope="resident", dataset="cldr"), "--repetitions", 1
    )
    # ElementTree finds one element fewer in the files, which lack the common root.
    assert [(row["status"], row["items"]) for row in rows_of(tmp_path)] == [("ok", "1691733")]


@pytest.mark.gpu
def test_every_cuda_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": EVERY_SCOPE, "host_memory": "pinned,pageable", "dataset": "attributes,sections"}
    breakeven.ok(*smoke_run("xml", backend="cuda", **settings), "--require", "cuda", "--repetitions", 1)
    assert {(row["status"], row["host_fallback_bytes"]) for row in rows_of(tmp_path)} == {("ok", "0")}


@pytest.mark.gpu
def test_ranks_take_a_gpu_unasked(breakeven, tmp_path):
    breakeven.ok(*smoke_run("xml", backend="mpi", scope="files"), "--repetitions", 1, env=on_ranks(breakeven, 2)["env"])
    assert [(row["status"], row["gpus"] != "0") for row in rows_of(tmp_path)] == [("ok", True)] * 2
