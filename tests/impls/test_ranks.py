"""The tools on MPI ranks give what one process gives, which other tests compare with outside oracles."""

import bz2
import gzip
import json
import os
import random
import signal
import tarfile

import pytest
import scipy.sparse

from support import NO_GPU, on_ranks, processes_in, rows_of, smoke_run, wait_until

PLACES = ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)]


def lines_of(seed, count):
    """Some words are in every line, and many counts are equal, which pruning must settle by the terms' bytes."""
    dice = random.Random(seed)
    words = [f"{stem}{i}" for i in range(150) for stem in ("w", "żółć", "研究")]
    return [
        " ".join(["always", *dice.choices(words[: dice.randint(5, 450)], k=dice.randint(0, 12))]) for _ in range(count)
    ]


def text_of(seed, count):
    return "".join(line + "\n" for line in lines_of(seed, count))


def run_on(breakeven, ranks, *arguments, code=0, place="cpu"):
    return breakeven.exits(code, *arguments, "--backend", "mpi", "--ranks-on", place, **on_ranks(breakeven, ranks))


def expect_one_processs_matrix(breakeven, ranks, *arguments, place="cpu"):
    """Returns the number of rows in each part."""
    arguments = ["tfidf", *arguments, "--format", "npz", "--allow-uncut"]
    one, many = breakeven.folder / "one", breakeven.folder / "many"
    breakeven.ok(*arguments, "--out", one)
    run_on(breakeven, ranks, *arguments, "--out", many, place=place)
    parts = [many / f"part-{rank:05}" for rank in range(ranks)]
    assert sorted(many.iterdir()) == [*parts, many / "terms.txt", many / "vocabulary.safetensors"]
    for name in ("terms.txt", "vocabulary.safetensors"):
        assert (many / name).read_bytes() == (one / name).read_bytes()
    assert b"".join((part / "documents.txt").read_bytes() for part in parts) == (one / "documents.txt").read_bytes()
    rows = [scipy.sparse.load_npz(part / "tfidf.npz") for part in parts]
    stacked, expected = scipy.sparse.vstack(rows, format="csr"), scipy.sparse.load_npz(one / "tfidf.npz")
    assert stacked.shape == expected.shape
    assert (stacked.indptr.tolist(), stacked.indices.tolist()) == (expected.indptr.tolist(), expected.indices.tolist())
    assert stacked.data == pytest.approx(expected.data, rel=0 if place == "cpu" else 1e-5, abs=0)
    return [part.shape[0] for part in rows]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("ranks", "flags"),
    [
        (1, ""),
        (3, ""),
        (4, "--min-df 3 --max-df 0.2 --threads 2"),
        (3, "--max-features 200 --weighting bm25"),
        (2, "--max-features 5000 --weighting sklearn --ngrams 1-2 --first-id 0"),
    ],
)
def test_a_file_is_shared_by_lines(breakeven, tmp_path, ranks, flags, place):
    text = "\ufeff" + text_of(1, 300).replace("\n", "\r\n", 150) + "always the end, without a line feed"
    (tmp_path / "in.txt").write_bytes(text.encode())
    rows = expect_one_processs_matrix(breakeven, ranks, "in.txt", "--lines", *flags.split(), place=place)
    assert min(rows) > 200 / ranks


def test_any_mix_of_files_keeps_its_order_and_names(breakeven, tmp_path):
    (tmp_path / "folder").mkdir()
    files = {
        "folder/a.txt": text_of(1, 400).encode(),
        "folder/b.gz": gzip.compress(text_of(2, 600).encode()),
        "folder/c.txt": b"",
        "folder/d.txt": text_of(3, 100).encode("utf-16"),
        "e.txt": text_of(4, 200).replace("\n", "\r").encode(),
        "f.bz2": bz2.compress(text_of(5, 300).encode()),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with tarfile.open(tmp_path / "g.tar", "w") as archive:
        archive.add(tmp_path / "folder/a.txt", "inner.txt")
    expect_one_processs_matrix(breakeven, 5, "folder", "e.txt", "f.bz2", "g.tar", "--lines")
    # This replaces the five parts.
    expect_one_processs_matrix(breakeven, 2, "folder", "e.txt", "f.bz2", "g.tar")


def test_ranks_may_outnumber_documents_and_use_a_vocabulary(breakeven, tmp_path):
    (tmp_path / "in.txt").write_text("cats sleep\ndogs sleep\n")
    assert expect_one_processs_matrix(breakeven, 5, "in.txt", "--lines").count(0) == 3
    (tmp_path / "many").rename(tmp_path / "earlier")
    (tmp_path / "new.txt").write_text("birds\ncats and dogs\ndogs\n")
    expect_one_processs_matrix(breakeven, 2, "new.txt", "--lines", "--using", "earlier")
    breakeven.ok("tfidf", "in.txt", "--lines", "--out", "many")
    assert not list(tmp_path.glob("many/part*"))


def test_json_lines_are_shared_and_their_ids_must_differ(breakeven, tmp_path):
    records = [{"id": f"d{i}", "text": line} if i < 150 else {"id": f"d{i}"} for i, line in enumerate(lines_of(1, 700))]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert min(expect_one_processs_matrix(breakeven, 4, "in.jsonl", "--column", "text")) > 0
    with (tmp_path / "in.jsonl").open("a") as file:
        file.write('{"id": "d0", "text": "again"}\n')
    refused = run_on(breakeven, 3, "tfidf", "in.jsonl", "--column", "text", "--id-column", "id", "--out", "o", code=2)
    assert "two documents have the id 'd0'" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tfidf bad.txt --lines --out out", "rank 2: bad.txt:301: "),
        ("segment bad.txt --count --dict words.txt", "rank 2: bad.txt:301: "),
        ("xml good.xml good.xml bad.txt --records //a --field a=. --out out", "bad.txt: line 1"),
        ("tfidf words.txt --out out --min-df 2 --allow-uncut", "--min-df and --max-df leave none, of 1 documents"),
        ("tfidf missing --out out", "missing"),
        ("tfidf - --out out", "ranks read files and folders"),
        ("tfidf words.txt --out out --similar 3", "--similar needs the whole matrix"),
        ("segment words.txt --dict words.txt", "--backend mpi is for --count"),
    ],
)
def test_a_refusal_is_told_once_and_leaves_the_output_alone(breakeven, tmp_path, arguments, message):
    (tmp_path / "bad.txt").write_bytes(text_of(1, 300).encode() + b"\xff\n")
    (tmp_path / "good.xml").write_text("<a/>")
    (tmp_path / "words.txt").write_text("研究\n", encoding="utf-8")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/mine").touch()
    refused = run_on(breakeven, 3, *arguments.split(), code=2)
    assert (refused.stdout, refused.stderr.count("breakeven: ")) == ("", 1)
    assert message in refused.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["mine"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_rank_ends_the_job_without_an_output(breakeven, tmp_path, number):
    # The ranks wait for ever to open their dictionary.
    os.mkfifo(tmp_path / "never")
    (tmp_path / "in.txt").write_text(text_of(1, 50), encoding="utf-8")
    arguments = ["tfidf", "in.txt", "--lines", "--dict", "never", "--out", "out", "--backend", "mpi"]
    with breakeven.start(*arguments, **on_ranks(breakeven, 2)) as job:
        wait_until(lambda: len(list(tmp_path.glob("out/.*/new/part-*"))) == 2)
        [rank] = [
            each for each in processes_in(tmp_path) if b"OMPI_COMM_WORLD_RANK=1" in (each / "environ").read_bytes()
        ]
        # These take rank 0 longer to remove than mpirun gives it.
        [part] = tmp_path.glob("out/.*/new/part-00001")
        for name in range(20_000):
            (part / str(name)).touch()
        os.kill(int(rank.name), number)
        assert job.wait(60) != 0
    assert not list(tmp_path.glob("out/[!.]*"))
    assert number == signal.SIGKILL or not part.exists()


@pytest.mark.parametrize("tool", [["tfidf", "--out", "out"], ["segment", "--dict", "words.txt", "--count"]])
def test_a_file_that_is_cut_is_judged_whole_for_its_field(breakeven, tmp_path, tool):
    (tmp_path / "words.txt").write_text("研究\n", encoding="utf-8")
    (tmp_path / "none.jsonl").write_text('{"body": "a b"}\n' * 90)
    (tmp_path / "last.jsonl").write_text('{"body": "a b"}\n' * 88 + '{"t": "cat"}\n{"t": "dog"}\n')
    refused = run_on(breakeven, 3, *tool, "--column", "t", "last.jsonl", "none.jsonl", code=2)
    assert "none.jsonl:1: unknown field 't'" in refused.stderr
    notes = run_on(breakeven, 3, *tool, "--column", "t", "last.jsonl").stderr.splitlines()
    assert [note[-4:] for note in notes if "without the field" in note] == [": 88"]


@pytest.mark.parametrize("place", PLACES)
def test_counts_are_merged(breakeven, tmp_path, place):
    (tmp_path / "words.txt").write_text("研究\n", encoding="utf-8")
    (tmp_path / "a.txt").write_text(text_of(1, 500), encoding="utf-8")
    (tmp_path / "b.gz").write_bytes(gzip.compress(text_of(2, 500).encode()))
    arguments = ["segment", "a.txt", "b.gz", "--dict", "words.txt", "--count"]
    expected = breakeven.ok(*arguments).stdout
    assert "always\t1000\n" in expected
    assert run_on(breakeven, 4, *arguments, place=place).stdout == expected


def records_in(folder):
    return [path.read_text("utf-8") for path in sorted(folder.glob("part-*/records.*"))]


def long_document(seed):
    """Records, groups around them, and sections beside them are all long enough to be cut by some rank."""
    dice = random.Random(seed)

    def element(depth):
        size = dice.choice([0, 1, 300])
        if depth == 4 or dice.random() < 0.3:
            return dice.choice(["<!--{}-->", "<![CDATA[{}]]>", "<?p {}?>"]).format("<r>x</r>" * size) + "&amp;&e;"
        name = dice.choice("ggr")
        inner = "".join(element(depth + 1) for _ in range(dice.randint(1, 5)))
        return f"<{name} k='{dice.randint(0, 1)}' q=\">'\">{inner}<n>{dice.randint(0, 1)}</n></{name} >"

    return f"<!DOCTYPE top SYSTEM 'unread'><top>{''.join(element(0) for _ in range(6))}</top><!-- {'<' * 3000} -->"


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("seed", "path"), enumerate(["//r", "//n", "/top/g[@k='1']//r", "//g[n='1']/r", "/top", "//x"])
)
def test_the_records_of_one_file_go_to_parts(breakeven, tmp_path, seed, path, place):
    (tmp_path / "in.xml").write_text(long_document(seed))
    arguments = ["xml", "in.xml", "--records", path, "--field", "text=.", "--field", "k=@k"]
    expected = breakeven.ok(*arguments)
    done = run_on(breakeven, 7, *arguments, "--out", "out", place=place)
    parts = records_in(tmp_path / "out")
    assert (len(parts), "".join(parts)) == (7, expected.stdout)
    assert sorted(done.stderr.splitlines()) == sorted(expected.stderr.splitlines())
    assert path not in ("//r", "//n") or sum(map(bool, parts)) > 2


def test_several_documents_are_shared_whole(breakeven, tmp_path):
    for number in range(4):
        (tmp_path / f"{number}.bz2").write_bytes(bz2.compress(f"<a><r>{number}</r></a>".encode()))
    arguments = ["xml", *(f"{number}.bz2" for number in range(4)), "--records", "//r", "--field", "n=.", "--out", "out"]
    run_on(breakeven, 6, *arguments, "--format", "csv")
    parts = [part.split() for part in records_in(tmp_path / "out")]
    assert [part[0] for part in parts] == ["n"] * 6
    assert [part[1:] for part in parts if part[1:]] == [["0"], ["1"], ["2"], ["3"]]
    breakeven.ok(*arguments)
    assert records_in(tmp_path / "out") == ["".join(f'{{"n":"{number}"}}\n' for number in range(4))]


def test_what_a_rank_sends_does_not_grow_with_its_text(breakeven, tmp_path):
    settings = {"corpus": "400kB,4MB", "vocabulary": 300, "ranks": 2, "ranks_on": "cpu"}
    run = smoke_run("tfidf", backend="mpi", scope="command", **settings)
    breakeven.ok(*run, "--repetitions", 1, env={**NO_GPU, **on_ranks(breakeven, 2)["env"]})
    less, more = (float(row["rank_bytes_sent"]) for row in rows_of(tmp_path))
    assert 1000 < more < 1.5 * less
