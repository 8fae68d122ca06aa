"""The tfidf plug-in and its experiments, through the harness."""

import pytest

from support import NO_GPU, RANK_ENVIRONMENT, ROOT, read_csv, rows_of, smoke_run

EVERY_SCOPE = "resident,end-to-end,files,cold"


def test_reproduce_works_without_a_gpu_or_real_data(breakeven, tmp_path):
    environment = {**NO_GPU, **RANK_ENVIRONMENT, "BREAKEVEN_DATA": ""}
    breakeven.ok("reproduce", "tfidf", "--scale", "smoke", "--out", "out", env=environment)
    assert len(list(tmp_path.glob("out/*/results.csv"))) == len(list(ROOT.glob("experiments/tfidf/*.toml")))
    for row in rows_of(tmp_path):
        lacks = row["backend"] == "cuda" or row["dataset"] != "generated"
        assert row["status"] == ("skipped" if lacks else "ok") or "no Python with" in row["note"], row
    shares = read_csv(tmp_path / "out/figures/tfidf-shares.csv")
    assert [point["x"] for point in shares] == [
        "disk IO",
        "tokenize",
        "strip affixes",
        "doc hash",
        "occ table",
        "tfidf",
    ]
    assert sum(float(point["y"]) for point in shares) == pytest.approx(1)


def test_every_cpu_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": EVERY_SCOPE, "documents": 70, "length": 40, "prefix": "all,20kB"}
    breakeven.ok(*smoke_run("tfidf", backend="seq,omp", variant="paper,tuned", **settings))
    rows = rows_of(tmp_path)
    assert [row["status"] for row in rows] == ["ok"] * 32
    assert {row["items"] for row in rows if row["input_share"] == "1"} == {"70"}


def test_a_repeated_corpus_has_its_rows_again(breakeven, tmp_path):
    (tmp_path / "mine.txt").write_text("cat dog\ncat emu\nyak\n")
    one = {"backend": "omp", "variant": "tuned", "scope": "resident"}
    breakeven.ok(*smoke_run("tfidf", **one, split="lines", dataset="input*3"), "--input", "mine.txt")
    assert [(row["status"], row["items"], row["entries"]) for row in rows_of(tmp_path)] == [("ok", "9", "15")]


def test_a_users_corpus_with_scikit_learn_beside_it(breakeven, tmp_path):
    (tmp_path / "mine.txt").write_text("İzmir ΟΔΟΣ x_y\nthe cats e\u0301te ½\n\ncats\n", encoding="utf-8")
    breakeven.ok(*smoke_run("tfidf", backend="seq", scope="resident", split="lines", similar=2), "--input", "mine.txt")
    seen = {(row["variant"], row["status"], row["items"], row["terms"]) for row in rows_of(tmp_path)}
    assert seen == {(variant, "ok", "4", "6") for variant in ("paper", "tuned", "sklearn")}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Straße STRASSE\nof\ufb01ce of\xadfice\n\u0301x \u2764\ufe0f Java™ J\u030c \u01f0\n", "5"),
        ("\u13a0 \uab70 Cherokee folds to capitals\nCAPITALS\n", "4"),
    ],
)
def test_scikit_learn_gets_the_same_folded_words(breakeven, tmp_path, text, terms):
    (tmp_path / "mine.txt").write_text(text, encoding="utf-8")
    peer = {"backend": "seq", "variant": "sklearn", "scope": "resident"}
    breakeven.ok(*smoke_run("tfidf", **peer, split="lines"), "--input", "mine.txt")
    assert [(row["status"], row["terms"]) for row in rows_of(tmp_path)] == [("ok", terms)]


@pytest.mark.real_data("bbc-news", "wikispeedia")
def test_the_real_sets(breakeven, tmp_path):
    breakeven.ok(
        *smoke_run(
            "tfidf",
            backend="omp",
            variant="tuned",
            scope="resident",
            dataset="bbc-news,wikispeedia,wikispeedia/paragraphs",
        )
    )
    assert [(row["status"], row["items"]) for row in rows_of(tmp_path)] == [
        ("ok", "2225"),
        ("ok", "4604"),
        ("ok", "113301"),
    ]


@pytest.mark.gpu
def test_every_cuda_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": EVERY_SCOPE, "host_memory": "pinned,pageable", "corpus": "2MB"}
    breakeven.ok(*smoke_run("tfidf", backend="cuda", **settings), "--require", "cuda", "--repetitions", 1)
    # One peer only searches for similar rows, and the other may not be installed.
    rows = [row for row in rows_of(tmp_path) if row["variant"] != "cusparse" and "no Python with" not in row["note"]]
    assert {(row["status"], row["host_fallback_bytes"]) for row in rows} == {("ok", "0")}
