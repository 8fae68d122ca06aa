"""What `advise` says of one job, on this machine's CPU against a made-up GPU whose times follow a rule."""

import gzip
import json
import random

import pytest
from test_advise import advise, write_reference

from support import NO_GPU, rows_of, sets

BRIEF = ["--reference", "theirs", "--budget", "20"]
WORDS = [f"kernel{a}{b}" for a in "bcdfg" for b in "hjklm"]


@pytest.fixture(autouse=True)
def gpu_that_does_a_gigabyte_in_ten_seconds(tmp_path):
    sizes = {"4KiB": 4096, "1GB": 1e9}
    seconds = {
        f"{scope}:generated:corpus={name}": 1 + size / 1e8
        for scope in ("command", "end-to-end")
        for name, size in sizes.items()
    }
    write_reference(tmp_path / "theirs", "tfidf", seconds)


def text_of(lines):
    draw = random.Random(1)
    return "".join(" ".join(draw.choices(WORDS, k=20)) + "\n" for _ in range(lines))


def recommended(breakeven, *arguments):
    return json.loads(advise(breakeven, "tfidf", *BRIEF, *arguments, "--json"))["recommendation"]


def test_a_job_gets_its_times_its_costs_and_a_break_even_price(breakeven):
    disks = ["--read-speed", "1GB/s", "--write-speed", "2GB/s"]
    job = recommended(breakeven, "--size", "1000TB", "--price", "gpu=4,cpu=0.5", *disks)
    assert (job["read_speed"], job["write_speed"]) == (1e9, 2e9)
    assert (job["scope"], job["size"], job["extrapolated"], job["decided_by"]) == ("command", 1e15, True, "cost")
    cpu, gpu = (job[side]["seconds"]["value"] for side in ("cpu", "gpu"))
    assert gpu == pytest.approx(1 + 1e7)
    assert cpu >= job["disk_bytes"] / 1e9 > 0.9e6
    assert job["gpu"]["cost"]["value"] == pytest.approx(4 * gpu / 3600)
    assert job["break_even_price"]["value"] == pytest.approx(0.5 * cpu / gpu)
    assert job["use"] == ("gpu" if 4 * gpu < 0.5 * cpu else "cpu")
    assert not job["cpu"]["fits"]
    assert "of main memory" in job["sentence"]


def test_the_answer_opens_with_the_recommendation(breakeven):
    lines = advise(breakeven, "tfidf", *BRIEF[:3], "6", "--scope", "end-to-end", "--size", "8KiB").splitlines()
    assert lines[0].startswith("Use the CPU: in a warm process, without starting or files, this job takes ")
    assert lines[0].endswith(" on it and 1 s on the GPU. The GPU's figures are estimates, since none can be used here.")
    assert lines[2] == "The job is 8.00 KiB, in the scope end-to-end, pinned."


def test_a_warm_process_does_not_stand_in_for_a_command(breakeven):
    refusal = breakeven.refusal("advise", "ssi", "--price", "cpu=1,gpu=4", env=NO_GPU)
    assert "the scope command cannot be judged: there is no GPU here" in refusal


def test_scopes_that_the_reference_lacks_are_named(breakeven):
    text = advise(breakeven, "tfidf", *BRIEF[:3], "6", "--scope", "end-to-end")
    assert "no GPU times over a range of sizes for: resident, files, cold.\n" in text


def test_a_size_counts_files_like_the_sample(breakeven, tmp_path):
    text = text_of(4000).encode()
    (tmp_path / "t.txt.gz").write_bytes(gzip.compress(text))
    chosen = ["--input", "t.txt.gz", *sets(split="lines", scope="command")]
    job = recommended(breakeven, *chosen, "--size", 100 * (tmp_path / "t.txt.gz").stat().st_size)
    assert job["size"] == pytest.approx(100 * len(text), rel=0.01)
    assert (job["read_speed"], job["write_speed"]) == (None, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tfidf", "--price", "gpu=4"], "needs the CPU's price"),
        (["tfidf", "--price", "cpu=0,70,gpu=4"], "with a decimal point"),
        (["tfidf", "--price", "cpu=1,5"], "such as cpu=0.70,gpu=4.00"),
        (["tfidf", "--price", "cpu=1,cpu=2"], "cpu twice"),
        (["tfidf", "--price", "cpu=1,gpu=nan"], "--price gpu takes a number"),
        (["tfidf", "--size", "lots"], "--size takes a size"),
        (["tfidf", "--size", "0"], "--size takes a size"),
        (["tfidf", "--read-speed", "500"], "such as 500MB/s"),
        (["tfidf", "--write-speed", "fast"], "--write-speed takes bytes a second"),
        (["tfidf", "--scope", "cold"], "the reference run has not swept its sizes; --scope can name: "),
        (["tfidf", *sets(scope="command"), "--scope", "cold"], "both the CPU and the GPU; --scope can name: command"),
        (["tfidf", "--scope", "end-to-end", "--read-speed", "1GB/s"], "need a scope with files"),
        (["tfidf", *sets(reads="given")], "times both ways"),
        (["ssi", "--size", "5GB"], "a size in bytes needs --input"),
    ],
)
def test_refusals(breakeven, arguments, message):
    assert message in breakeven.refusal("advise", *arguments, *BRIEF, env=NO_GPU)


@pytest.mark.parametrize(
    ("workload", "name", "settings"),
    [
        ("tfidf", "t.jsonl.gz", {"field": "text"}),
        ("recode", "t.jsonl.gz", {"field": "text"}),
        ("recode", "c.u32", {}),
        ("xml", "d.xml.gz", {}),
        ("segment", "texts", {"dictionary": "words.txt", "encoding": "gbk"}),
        ("ssi", "t.jsonl.gz", {"field": "text", "links": "l.tsv", "words": "200"}),
    ],
)
def test_a_command_reads_an_input_as_it_is_given(breakeven, tmp_path, workload, name, settings):
    records = "".join(json.dumps({"text": line}) + "\n" for line in text_of(200).splitlines())
    (tmp_path / "t.jsonl.gz").write_bytes(gzip.compress(records.encode()))
    (tmp_path / "l.tsv").write_text("".join(f"{1 + i % 200}\t{1 + i * 7 % 199}\n" for i in range(999)))
    (tmp_path / "c.u32").write_bytes(b"".join((i % 7).to_bytes(4, "little") for i in range(999)))
    (tmp_path / "d.xml.gz").write_bytes(gzip.compress("<a><b c='é'/></a>".encode("utf-16")))
    (tmp_path / "words.txt").write_text("中国\n人民\n")
    (tmp_path / "texts").mkdir()
    for number in "12":
        (tmp_path / "texts" / number).write_text("中国人民\n人民中国", encoding="gbk")
    chosen = sets(scope="command", backend="seq", variant="tuned", reads="given", **settings)
    breakeven.ok("run", workload, "--input", name, *chosen, "--scale", "smoke", "--out", "out", "--no-report")
    [row] = rows_of(tmp_path)
    assert (row["status"], row["reads"]) == ("ok", "given")
