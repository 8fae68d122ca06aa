"""The bzip2 plug-in and its experiments, through the harness."""

import bz2
import shutil

import pytest

from support import NO_GPU, ROOT, rows_of, smoke_run

EVERY_SET = "mediawiki,attributes,noise"


def test_a_report_needs_no_paper_no_gpu_and_no_real_data(breakeven, tmp_path):
    breakeven.ok("reproduce", "bzip2", "--scale", "smoke", "--out", "out", env={**NO_GPU, "BREAKEVEN_DATA": ""})
    assert len(list(tmp_path.glob("out/*/results.csv"))) == len(list(ROOT.glob("experiments/bzip2/*.toml")))
    for row in rows_of(tmp_path):
        if row["variant"] in ("tuned", "libbz2"):
            assert row["status"] == ("skipped" if row["backend"] == "cuda" else "ok"), row
    report = (tmp_path / "out/report.md").read_text(encoding="utf-8")
    assert "## bzip2 decompression" in report
    assert ", on ." not in report


def test_every_cpu_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": "resident,end-to-end,command", "dataset": EVERY_SET, "level": 1}
    breakeven.ok(*smoke_run("bzip2", backend="seq,omp", variant="tuned,libbz2", **settings), "--repetitions", 1)
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"] * 24


@pytest.mark.skipif(not shutil.which("lbzip2"), reason="lbzip2 is not installed")
def test_lbzip2_passes(breakeven, tmp_path):
    breakeven.ok(*smoke_run("bzip2", variant="lbzip2", scope="command"), "--repetitions", 1)
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"]


def test_a_users_file_whole_or_its_head(breakeven, tmp_path):
    data = bz2.compress(bytes(range(256)) * 400)
    (tmp_path / "in.bz2").write_bytes(data)
    run = smoke_run("bzip2", backend="seq", variant="tuned", scope="resident", head="all,1000")
    breakeven.ok(*run, "--input", "in.bz2", "--repetitions", 1)
    assert {(row["status"], row["bytes"]) for row in rows_of(tmp_path)} == {("ok", "102400"), ("ok", "1000")}
    (tmp_path / "cut.bz2").write_bytes(data[:-20])
    message = breakeven.refusal("run", "bzip2", "--input", "cut.bz2", "--out", "other")
    assert "cut.bz2: cannot unpack past byte 4: it is cut short" in message


@pytest.mark.gpu
def test_the_gpu_passes_in_every_scope(breakeven, tmp_path):
    settings = {"scope": "resident,end-to-end,command", "dataset": EVERY_SET, "level": 1}
    breakeven.ok(*smoke_run("bzip2", backend="cuda", **settings), "--repetitions", 1)
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"] * 9
