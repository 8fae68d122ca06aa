"""The segment plug-in and its experiments, through the harness."""

import pytest

from support import NO_GPU, RANK_ENVIRONMENT, ROOT, rows_of, smoke_run

EVERY_SCOPE = "resident,end-to-end,files,cold"
SMALL = {"words": 2000, "corpus": "100kB", "text": "4kB"}


def test_reproduce_works_without_a_gpu_or_real_data(breakeven, tmp_path):
    environment = {**NO_GPU, **RANK_ENVIRONMENT, "BREAKEVEN_DATA": ""}
    breakeven.ok("reproduce", "segment", "--scale", "smoke", "--out", "out", env=environment)
    assert len(list(tmp_path.glob("out/*/results.csv"))) == len(list(ROOT.glob("experiments/segment/*.toml")))
    for row in rows_of(tmp_path):
        if row["variant"] not in ("daachorse", "darts", "rjieba"):
            lacks = row["backend"] == "cuda" or row["dictionary"] in ("friso", "all")
            assert row["status"] == ("skipped" if lacks else "ok"), row


def test_every_cpu_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": EVERY_SCOPE, "match": "longest,full", "count": "none,fused", "prefix": "50kB", **SMALL}
    arguments = smoke_run("segment", backend="seq,omp", variant="paper,paper-prepared,tuned", **settings)
    breakeven.ok(*arguments, "--repetitions", 1)
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"] * 72


def test_a_users_text_and_dictionary(breakeven, tmp_path):
    (tmp_path / "mine.txt").write_text("研究生命起源 abc。\n研究", encoding="gbk")
    (tmp_path / "words.txt").write_text("研究\n研究生\n起源\n", encoding="utf-8")
    settings = {"dataset": "input*3", "dictionary": "words.txt", "punctuation": "on,off", "count": "fused"}
    one = {"backend": "seq", "variant": "tuned", "scope": "resident"}
    breakeven.ok(*smoke_run("segment", **one, **settings, encoding="gbk"), "--input", "mine.txt")
    assert {(row["punctuation"], row["status"], row["items"]) for row in rows_of(tmp_path)} == {
        ("on", "ok", "18"),
        ("off", "ok", "15"),
    }


def test_a_mistyped_dictionary_is_refused(breakeven):
    assert "there is no frizo" in breakeven.refusal(*smoke_run("segment", backend="seq", dictionary="frizo"))


@pytest.mark.parametrize("peer", ["darts", "rjieba"])
def test_a_peer_passes(breakeven, tmp_path, peer):
    breakeven.ok(*smoke_run("segment", variant=peer, scope="resident", prefix="all,30kB", **SMALL))
    rows = rows_of(tmp_path)
    if rows[0]["status"] == "skipped":
        pytest.skip(rows[0]["note"])
    assert [row["status"] for row in rows] == ["ok"] * 2


@pytest.mark.real_data("chinese-laws", "chinese-wordlists", "icwb2-pku")
def test_the_real_sets(breakeven, tmp_path):
    one = {"backend": "omp", "variant": "tuned", "scope": "resident", "dictionary_only": "on"}
    breakeven.ok(*smoke_run("segment", **one, dataset="chinese-laws,icwb2-pku"))
    laws, pku = rows_of(tmp_path)
    assert (laws["status"], laws["dictionary_words"]) == ("ok", "169395")
    assert (pku["status"], pku["dictionary_words"], pku["items"]) == ("ok", "55303", "112281")


@pytest.mark.real_data("chinese-laws", "chinese-wordlists")
def test_the_laws_are_cut_to_the_sizes_asked_for(breakeven, tmp_path):
    one = {"backend": "seq", "variant": "paper-terms", "dataset": "chinese-laws/cut", "corpus": "64KiB", "text": "1KiB"}
    breakeven.ok(*smoke_run("segment", **one, prefix="1,all"))
    first, whole = sorted(rows_of(tmp_path), key=lambda row: int(row["bytes"]))
    assert (first["status"], whole["status"]) == ("ok", "ok")
    assert (int(first["bytes"]), int(whole["bytes"])) == pytest.approx((1024, 65536), rel=0.004)


@pytest.mark.gpu
def test_every_cuda_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": EVERY_SCOPE, "host_memory": "pinned,pageable", "count": "none,fused", "match": "full", **SMALL}
    breakeven.ok(*smoke_run("segment", backend="cuda", **settings), "--require", "cuda", "--repetitions", 1)
    rows = rows_of(tmp_path)
    assert {row["status"] for row in rows} == {"ok"}
    assert {row["host_fallback_bytes"] for row in rows if row["variant"] == "tuned"} == {"0"}
