"""The peers that come from PyPI pass their checks, and a peer with a planted fault does not."""

import shutil

import pytest

from support import BUILD, ROOT, rows_of, smoke_run

PYTHON = BUILD / "venv/bin/python"
pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="./run test has made no virtual environment in this build")

NEWS = {"backend": "omp", "documents": 900, "length": 20, "prefix": "all,50kB"}
# For each peer: its script, its settings, and a change that makes its output wrong.
PEERS = {
    "bzip2:indexed-bzip2": (
        "indexed_bzip2_peer.py",
        {"backend": "seq,omp"},
        ("memoryview(text.data)", "text.data[1:]"),
    ),
    "recode:arrow": (
        "arrow_peer.py",
        {"column": "100kB", "map": "1kB,8kB"},
        ("values.take, chunks", "values.take, chunks[::-1]"),
    ),
    "segment:daachorse": (
        "daachorse_peer.py",
        {"backend": "seq,omp", "words": 2000, "corpus": "100kB", "text": "4kB", "dictionary_only": "on"},
        ("LEFTMOST_LONGEST", "LEFTMOST_FIRST"),
    ),
    "tfidf:sklearn-hashing": ("hashing_peer.py", NEWS, ("TfidfTransformer()", "TfidfTransformer(smooth_idf=False)")),
    "tfidf:sparse-dot-topn": (
        "sparse_dot_topn_peer.py",
        {**NEWS, "prefix": "50kB", "similar": 3, "timed": "similarity", "score": "dot,cosine"},
        ("best.indices[kept]", "numpy.roll(best.indices[kept], 1)"),
    ),
}


@pytest.mark.parametrize("status", ["ok", "wrong"])
@pytest.mark.parametrize("peer", PEERS)
def test_a_peer_is_checked(breakeven, tmp_path, peer, status):
    workload, variant = peer.split(":")
    script, settings, (right, wrong) = PEERS[peer]
    folder = f"impls/{workload}/bench/peers"
    path = shutil.copytree(ROOT / folder, tmp_path / "home" / folder) / script
    if status == "wrong":
        path.write_text(path.read_text().replace(right, wrong))
    environment = {"BREAKEVEN_PYTHON": str(PYTHON), "BREAKEVEN_HOME": str(tmp_path / "home")}
    breakeven.run(
        *smoke_run(workload, variant=variant, scope="resident", **settings), "--repetitions", 1, env=environment
    )
    assert [row["status"] for row in rows_of(tmp_path)] == [status] * 2


def test_arrow_is_given_no_packed_column(breakeven):
    environment = {"BREAKEVEN_PYTHON": str(PYTHON)}
    printed = breakeven.ok(*smoke_run("recode", variant="arrow", bits=11), "--dry-run", env=environment).stdout
    assert "skipped: this variant takes 32-bit references only" in printed
