"""`breakeven ssi`, against NumPy on the model file's own tensors."""

import json
import random
import re
import select
import signal

import numpy
import pytest
import scipy.sparse
from sklearn.metrics import average_precision_score

from support import BUILD, NO_GPU, Program, read_tensors

TOPICS, EACH = 20, 12
TRAIN = ("ssi", "train", "docs", "--links", "links.tsv", "--model", "m.st", "--dimensions", 16)


def write_corpus(folder, links_follow_words=True):
    """Short documents in pairs of topics that link to each other but share no word, which the cosine cannot see."""
    chance = random.Random(1)
    (folder / "docs").mkdir()
    lines = ["# source, target", ""]
    for number in range(TOPICS * EACH):
        topic = number % TOPICS
        words = [f"t{topic}w{chance.randrange(8)}" for _ in range(6)] + [f"c{chance.randrange(30)}", "the"]
        (folder / f"docs/d{number}.txt").write_text(" ".join(words))
        for _ in range(8):
            other = topic ^ 1 if links_follow_words else chance.randrange(TOPICS)
            lines.append(f"d{number}\td{other + TOPICS * chance.randrange(EACH)}.txt")
    (folder / "links.tsv").write_text("\n".join(lines))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    program = Program(BUILD / "breakeven", tmp_path_factory.mktemp("ssi"))
    write_corpus(program.folder)
    program.ok(*TRAIN, "--backend", "seq")
    tensors = read_tensors(program.folder / "m.st")
    parts = (tensors["vectors.data"], tensors["vectors.indices"].astype(int), tensors["vectors.indptr"].astype(int))
    vectors = scipy.sparse.csr_matrix(parts, (TOPICS * EACH, len(tensors["U"]))).toarray().astype(float)
    semantic = vectors @ tensors["U"] + tensors["b"]
    cosine = vectors @ vectors.T
    return program, tensors, {"cosine": cosine, "ssi": cosine + tensors["learnt_weight"] * (semantic @ semantic.T)}


def test_evaluate_matches_a_dense_computation(trained):
    program, tensors, scores = trained
    report = json.loads(program.ok("ssi", "evaluate", "--model", "m.st", "--json").stdout)
    held, known = tensors["links.held_out"], tensors["links.known"]
    for name, matrix in scores.items():
        precisions, errors = [], []
        for query in numpy.unique(held[:, 0]):
            others = numpy.setdiff1d(numpy.arange(len(matrix)), [query, *known[known[:, 0] == query, 1]])
            precisions.append(
                average_precision_score(numpy.isin(others, held[held[:, 0] == query, 1]), matrix[query, others])
            )
        for query, target in held:
            rest = numpy.delete(matrix[query], [query, target])
            errors.append((rest > matrix[query, target]).mean() + (rest == matrix[query, target]).mean() / 2)
        assert report[name]["map"] == pytest.approx(numpy.mean(precisions), abs=0.002)
        assert report[name]["error"] == pytest.approx(numpy.mean(errors), abs=0.01)
    assert report["ssi"]["error"] < 0.1 < 0.4 < report["cosine"]["error"]
    assert report["ssi"]["recall_at_10"] > 0.5 > report["cosine"]["recall_at_10"]


def test_a_documents_text_as_query_gives_its_row_of_scores(trained):
    program, tensors, scores = trained
    names = tensors["documents"].tobytes().decode().split("\n")
    query = (program.folder / "docs" / names[5]).read_text().upper()
    lines = [
        line.split("\t")
        for line in program.ok("ssi", "search", "--model", "m.st", query, "--top", 7).stdout.splitlines()
    ]
    best = numpy.argsort(-scores["ssi"][5], kind="stable")[:7]
    assert [line[:2] for line in lines] == [[str(rank), names[other]] for rank, other in enumerate(best, 1)]
    assert [float(line[2]) for line in lines] == pytest.approx(scores["ssi"][5, best], rel=1e-4)
    unknown = program.ok("ssi", "search", "--model", "m.st", "the unheard")
    assert (unknown.stdout, "no word that the model knows" in unknown.stderr) == ("", True)


def test_any_number_of_threads_gives_the_same_model(trained, breakeven, tmp_path):
    write_corpus(tmp_path)
    breakeven.ok(*TRAIN, "--threads", 3)
    assert (tmp_path / "m.st").read_bytes() == (trained[0].folder / "m.st").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        ("--rate", 1000),
        pytest.param(("--backend", "cuda"), marks=pytest.mark.gpu),
        pytest.param(("--backend", "cuda", "--variant", "paper", "--epochs", 2), marks=pytest.mark.gpu),
    ],
)
def test_it_learns_on_the_gpu_and_after_diverging(breakeven, tmp_path, options):
    write_corpus(tmp_path)
    assert ("diverged" in breakeven.ok(*TRAIN, *options).stderr) == ("--rate" in options)
    assert json.loads(breakeven.ok("ssi", "evaluate", "--model", "m.st", "--json").stdout)["ssi"]["error"] < 0.2


@pytest.mark.parametrize("backend", ["omp", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_training_outlasts_the_plateau_of_many_topics(breakeven, tmp_path, backend):
    """Each link leads to its own topic or the next two. Most words are noise, so learning starts late."""
    documents, topics, words = 20_000, 2000, 8000
    chance = numpy.random.default_rng(1)
    topical = chance.integers(words, size=(topics, 100))
    texts = ([*chance.choice(topical[d % topics], 10), *chance.integers(words, size=70)] for d in range(documents))
    (tmp_path / "docs").write_text("".join(" ".join(f"w{word}" for word in text) + "\n" for text in texts))
    sources = numpy.arange(documents).repeat(5)
    steps = chance.integers(3, size=len(sources)) + topics * chance.integers(documents // topics, size=len(sources))
    numpy.savetxt(tmp_path / "links.tsv", numpy.c_[sources, (sources + steps) % documents] + 1, "%d", "\t")

    breakeven.ok(*TRAIN[:-1], 64, "--lines", "--backend", backend)
    report = json.loads(breakeven.ok("ssi", "evaluate", "--model", "m.st", "--json").stdout)
    assert report["cosine"]["error"] > 0.4
    assert report["ssi"]["error"] < 0.3


def test_cuda_without_a_gpu_is_refused(breakeven, tmp_path):
    write_corpus(tmp_path)
    assert "--backend cuda: " in breakeven.refusal(*TRAIN, "--backend", "cuda", env=NO_GPU)


def test_a_damaged_model_is_refused(trained, breakeven, tmp_path):
    whole = (trained[0].folder / "m.st").read_bytes()
    flips = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        for at in (0, 9, 300, 700, len(whole) // 2, len(whole) - 1)
    ]
    for damaged in (
        b"",
        whole[:5],
        whole[:-1],
        whole + b"x",
        re.sub(rb'"version":"\d"', b'"version":"0"', whole),
        *flips,
    ):
        (tmp_path / "bad.st").write_bytes(damaged)
        assert "bad.st: it " in breakeven.refusal("ssi", "search", "--model", "bad.st", "c1")


def test_links_that_teach_nothing_leave_the_cosine_alone(breakeven, tmp_path):
    write_corpus(tmp_path, links_follow_words=False)
    assert "it stands alone" in breakeven.ok(*TRAIN, "--backend", "seq", "--epochs", 5).stdout
    report = json.loads(breakeven.ok("ssi", "evaluate", "--model", "m.st", "--json").stdout)
    assert report["ssi"] == report["cosine"]


def test_ctrl_c_keeps_the_best_model(breakeven, tmp_path):
    write_corpus(tmp_path)
    with breakeven.start(*TRAIN[:-1], 2000) as process:
        assert any(line.startswith("epoch 2:") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "kept epoch" in process.communicate()[0]
    assert process.returncode == 130
    assert json.loads(breakeven.ok("ssi", "evaluate", "--model", "m.st", "--json").stdout)["ssi"]["error"] < 0.2


def test_links_may_have_commas_comments_and_unknown_names(trained, breakeven, tmp_path):
    write_corpus(tmp_path)
    lines = (tmp_path / "links.tsv").read_text().replace("\t", ", ").split("\n")
    lines[3] += " # why not"
    (tmp_path / "links.tsv").write_text("\r\n".join([*lines, "  # more", "d1,gone", '"a,b",d2']), newline="")
    assert "unknown documents: 2, such as 'gone' on line" in breakeven.ok(*TRAIN, "--epochs", 1).stderr
    assert numpy.array_equal(read_tensors(tmp_path / "m.st")["links.known"], trained[1]["links.known"])


@pytest.mark.parametrize(
    ("top", "separator"), [("sep=;\n", ";"), ("Links of May\n\nfrom\tto\n", "\t"), ("odd\tname,d1\n", ",")]
)
def test_links_may_come_from_a_spreadsheet(trained, breakeven, tmp_path, top, separator):
    write_corpus(tmp_path)
    (tmp_path / "links.tsv").write_text(top + (tmp_path / "links.tsv").read_text().replace("\t", separator))
    assert "skipped" in breakeven.ok(*TRAIN, "--epochs", 1).stderr
    assert numpy.array_equal(read_tensors(tmp_path / "m.st")["links.known"], trained[1]["links.known"])


@pytest.mark.parametrize(("on_disk", "typed"), [("e\u0301", "\xe9"), ("\xe9", "e\u0301")])
def test_a_names_accents_may_be_composed_or_not(breakeven, tmp_path, on_disk, typed):
    write_corpus(tmp_path)
    (tmp_path / TRAIN[2] / f"caf{on_disk}.txt").write_text("c1")
    with (tmp_path / "links.tsv").open("a", encoding="utf-8") as links:
        links.write(f"\nd1\tcaf{typed}\n")
    assert "unknown" not in breakeven.ok(*TRAIN, "--epochs", 1).stderr


@pytest.mark.parametrize(
    ("links", "arguments", "message"),
    [
        ("d1\td2\nd3\n", TRAIN, "links.tsv:2: a link is two names"),
        ("x\ty\n", TRAIN, "no link joins two documents, which have names such as 'd0.txt'"),
        ("d1\td2\n", TRAIN, "too few"),
        ("d1\td2\n", (*TRAIN, "--holdout", 1), "--holdout"),
        ("d1\td2\n", (*TRAIN[:6], "links.tsv"), "would overwrite"),
        ("d1\td2\n", (*TRAIN[:6], "nowhere/m.st"), "nowhere/m.st"),
        ("d1\td2\n", (*TRAIN, "--top", 1), "unknown option '--top'"),
        ("", ("ssi",), "needs one of train, search and evaluate"),
        ("", ("ssi", "trian"), "did you mean 'train'?"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(breakeven, tmp_path, links, arguments, message):
    write_corpus(tmp_path)
    (tmp_path / "links.tsv").write_text(links)
    assert message in breakeven.refusal(*arguments)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["docs", "links.tsv"]


def test_many_queries_get_the_answers_of_single_ones(trained):
    program = trained[0]
    queries = [f"t{topic}w1 c{topic}" for topic in range(11)]
    queries[3:3] = ["", "unknown"]
    (program.folder / "queries.txt").write_bytes("\r\n".join(queries).encode())
    done = program.ok("ssi", "search", "--model", "m.st", "--queries", "queries.txt", "--top", 3)
    assert "tells documents apart: 1" in done.stderr
    assert "--queries -" in program.refusal("ssi", "search", "--model", "m.st", "-")
    found = [line.split("\t") for line in done.stdout.splitlines()]
    singles = (program.ok("ssi", "search", "--model", "m.st", query or " ", "--top", 3).stdout for query in queries)
    expected = [[str(n), *line.split("\t")] for n, lines in enumerate(singles, 1) for line in lines.splitlines()]
    assert [row[:3] for row in found] == [row[:3] for row in expected]
    assert [float(row[3]) for row in found] == pytest.approx([float(row[3]) for row in expected], rel=1e-4)


def test_a_query_from_a_pipe_is_answered_before_the_next_comes(trained):
    with trained[0].start("ssi", "search", "--model", "m.st", "--queries", "-", "--top", 1, stdin=-1) as process:
        for number in (1, 2):
            process.stdin.write("t1w1\n")
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline().startswith(f"{number}\t1\t")
