"""`breakeven tfidf`, against scikit-learn, SciPy and Python's own Unicode tables."""

import gzip
import io
import json
import os
import random
import tarfile
import zipfile
from pathlib import Path

import numpy
import pytest
import scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from support import NO_GPU, read_csv
from tfidf_support import ENGINES, PLAIN, tokens_of, vectorise, vectorise_texts

TEXTS = ["Café owners' £5 cakes", "", 'cakes, "baked" daily', "The owner bakes"]


def random_texts(seed, count=40):
    chance = random.Random(seed)
    return ["all " + "".join(chance.choices("abcAİΣé中7 ,'_²", k=chance.randrange(150))) for _ in range(count)]


def papers_weights(texts):
    counter = CountVectorizer(analyzer=tokens_of)
    counts = counter.fit_transform(texts).toarray()
    weights = counts / counts.sum(1, keepdims=True).clip(1) * numpy.log(len(texts) / (counts > 0).sum(0))
    return weights, counts, list(counter.get_feature_names_out())


def real_files(name):
    for folder in os.environ["BREAKEVEN_DATA"].split(":"):
        if (path := Path(folder) / f"{name}.tar.xz").exists():
            with tarfile.open(path) as archive:
                files = {entry.name: archive.extractfile(entry).read() for entry in archive if entry.isfile()}
            return path, dict(sorted(files.items()))
    pytest.skip(f"this test reads {name}.tar.xz")


@pytest.mark.parametrize("engine", ENGINES)
def test_the_papers_weights(breakeven, engine):
    texts = random_texts(1)
    matrix, terms = vectorise_texts(breakeven, texts, *PLAIN, *engine)
    weights, _, expected_terms = papers_weights(texts)
    assert terms == expected_terms == sorted(terms, key=str.encode)
    numpy.testing.assert_allclose(matrix.toarray(), weights, rtol=1e-6)
    assert "all" in terms
    assert matrix.nnz == numpy.count_nonzero(weights)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("pruning", [{}, {"min_df": 3, "max_df": 0.5}])
def test_scikit_learns_weights(breakeven, engine, pruning):
    texts = [*random_texts(2), ""]
    flags = [part for key, value in pruning.items() for part in ("--" + key.replace("_", "-"), value)]
    matrix, terms = vectorise_texts(breakeven, texts, *PLAIN, "--weighting", "sklearn", *flags, *engine)
    oracle = TfidfVectorizer(analyzer=tokens_of, **pruning)
    numpy.testing.assert_allclose(matrix.toarray(), oracle.fit_transform(texts).toarray(), rtol=1e-6)
    assert terms == list(oracle.get_feature_names_out())


def test_pruning_changes_no_weight_and_breaks_ties_by_bytes(breakeven):
    texts = random_texts(3)
    matrix, terms = vectorise_texts(breakeven, texts, *PLAIN, "--max-features", 40, "--max-df", 0.9)
    weights, counts, all_terms = papers_weights(texts)
    ranked = sorted(numpy.flatnonzero((counts > 0).mean(0) <= 0.9), key=lambda column: -counts[:, column].sum())
    assert counts[:, ranked[39]].sum() == counts[:, ranked[40]].sum()
    assert terms == [all_terms[column] for column in sorted(ranked[:40])]
    numpy.testing.assert_allclose(matrix.toarray(), weights[:, sorted(ranked[:40])], rtol=1e-6)


def test_max_df_includes_its_bound(breakeven):
    assert vectorise_texts(breakeven, ["x"] * 29 + ["y"] * 71, "--max-df", 0.29)[1] == ["x"]


def test_npz_holds_the_same_matrix(breakeven, tmp_path):
    matrix, _ = vectorise_texts(breakeven, random_texts(4))
    breakeven.ok("tfidf", "lines.txt", "--lines", "--format", "npz", "--out", "out")
    loaded = scipy.sparse.load_npz(tmp_path / "out/tfidf.npz")
    assert (loaded.format, loaded.has_sorted_indices) == ("csr", True)
    assert (loaded != matrix.astype("float32")).nnz == 0


def test_similar_documents(breakeven, tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in {'a,"1"': "cat dog", "b": "cat dog", "c": "cat dog", "d": "cat emu", "e": "yak"}.items():
        (tmp_path / "in" / name).write_text(text)
    vectorise(breakeven, "in", "--similar", 2, "--score", "dot")
    rows = read_csv(tmp_path / "out/similar.csv")
    a = 'a,"1"'
    assert [(row["document"], row["rank"], row["other"]) for row in rows] == [
        *((a, "1", "b"), (a, "2", "c"), ("b", "1", a), ("b", "2", "c")),
        *(("c", "1", a), ("c", "2", "b"), ("d", "1", a), ("d", "2", "b")),
    ]
    assert float(rows[0]["score"]) == pytest.approx((numpy.log(5 / 4) ** 2 + numpy.log(5 / 3) ** 2) / 4)


@pytest.mark.parametrize("engine", ENGINES[:3])
def test_similarity_is_the_cosine_and_a_copy_comes_first(breakeven, tmp_path, engine):
    # By dot product, the short third document would beat the first one's copy.
    texts = ["cat dog emu yak", "cat dog emu yak", "cat", *random_texts(5)]
    matrix, _ = vectorise_texts(breakeven, texts, "--similar", 3, *engine)
    rows = read_csv(tmp_path / "out/similar.csv")
    assert [(row["other"], float(row["score"])) for row in rows if row["rank"] == "1"][:2] == [("2", 1), ("1", 1)]
    cosines = cosine_similarity(matrix)
    numpy.fill_diagonal(cosines, 0)
    for document, expected in enumerate(cosines, 1):
        found = [(int(row["other"]) - 1, float(row["score"])) for row in rows if row["document"] == str(document)]
        assert [score for _, score in found] == pytest.approx(sorted(expected[expected > 0], reverse=True)[:3])
        assert [score for _, score in found] == pytest.approx([expected[other] for other, _ in found])


def test_stop_words_go_before_stemming(breakeven, tmp_path):
    texts = ["We don't think they've RUN", "running"]
    assert vectorise_texts(breakeven, texts)[1] == ["run", "think"]
    (tmp_path / "stop.txt").write_text("\ufeff# think\r\nRun\r\ndon't we\r\n", encoding="utf-8")
    assert vectorise_texts(breakeven, texts, "--stop-words", "stop.txt")[1] == ["run", "thei", "think", "ve"]


def test_every_kind_of_corpus_gives_the_same_matrix(breakeven, tmp_path):
    expected, terms = vectorise_texts(breakeven, TEXTS)
    encodings = {"B.txt": "utf-32", "a.txt": "utf-8-sig", "a/x.txt": "utf-16", "é.txt": "utf-8"}
    files = {name: (text + "\r\n").encode(encodings[name]) for name, text in zip(encodings, TEXTS, strict=True)}
    (tmp_path / "in/a").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as zipped, tarfile.open(tmp_path / "in.tgz", "w:gz") as tarred:
        for name, data in reversed({**files, ".DS_Store": b"\0\1"}.items()):
            (tmp_path / "in" / name).write_bytes(data)
            zipped.writestr(name, data)
            tarred.add(tmp_path / "in" / name, "./" + name)
    quoted = ['"' + text.replace('"', '""').replace(", ", ",\n") + '"' for text in TEXTS]
    (tmp_path / "t.csv").write_text("id,text\n" + "".join(f"{i},{text}\n" for i, text in enumerate(quoted)), "utf-8")
    with gzip.open(tmp_path / "t.jsonl.gz", "wt") as file:
        file.writelines(json.dumps({"id": 1, "text": text or None}) + "\n" for text in TEXTS)

    numbers = ["1", "2", "3", "4"]
    for arguments, names in [
        *(([corpus], list(files)) for corpus in ("in", "in.zip", "in.tgz")),
        ([f"in/{name}" for name in files], [f"in/{name}" for name in files]),
        (["lines.txt", "--lines"], numbers),
        *(([table, "--column", "text"], numbers) for table in ("t.csv", "t.jsonl.gz")),
    ]:
        matrix, *lists = vectorise(breakeven, *arguments)
        assert lists == [terms, names], arguments
        assert (matrix != expected).nnz == 0
    assert vectorise(breakeven, "lines.txt", "t.csv", "--lines")[2][3:5] == ["lines.txt:4", "t.csv:1"]


@pytest.mark.parametrize(("kind", "target"), [(tarfile.LNKTYPE, "in/a"), (tarfile.SYMTYPE, "a")])
def test_links_in_an_archive_are_documents(breakeven, tmp_path, kind, target):
    with tarfile.open(tmp_path / "in.tar", "w") as archive:
        for name, data, link in (("a", b"cat", ""), ("b", b"", target), ("c", b"dog", ""), ("d", b"", "gone")):
            entry = tarfile.TarInfo("in/" + name)
            entry.size, entry.type, entry.linkname = len(data), kind if link else tarfile.REGTYPE, link
            archive.addfile(entry, io.BytesIO(data))
    matrix, _, names = vectorise(breakeven, "in.tar")
    assert (names, list(matrix.indices)) == (["in/a", "in/b", "in/c"], [0, 0, 1])
    assert "links to anything but a file: 1" in breakeven.ok("tfidf", "in.tar", "--out", "out").stderr


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", ["--lines"], "no terms: it holds no documents"),
        ("?\n...\n", ["--lines"], "no letters or digits"),
        ("the\nit's\n", ["--lines"], "every word is a stop word"),
        ("cat\ndog\n", ["--lines", "--min-df", 2], "--min-df and --max-df leave none"),
        ("cat\nd\0og and so on", [], "in.txt:2: a zero byte"),
        ('{"txt": "a"}\n{"txt": "b"}\n', ["--column", "text"], "in.txt:1: unknown field 'text'"),
        ('{"text": "a"}\n{"text": \n', ["--column", "text"], "in.txt:2: JSON Lines needs"),
        ('{"text": nan}\n', ["--column", "text"], "on each line: syntax error"),
        ('[{"text": "a"}]', ["--column", "text"], "this is an array"),
        ('{"text": [5]}\n', ["--column", "text"], "in.txt:1: the field 'text' is no string"),
        ("id,text\n1\n", ["--column", "text"], "in.txt:2: short row"),
        ("cat", ["missing"], "missing: cannot open"),
        ("cat", ["."], "would overwrite or join the input"),
        ("cat", ["--lines", "--column", 1], "not both"),
        ("cat", ["--first-id", 0], "--first-id needs --lines or --column"),
        ("cat", ["--lines", "--id-column", 1], "--id-column needs --column"),
        ("cat", ["--encoding-errors", "ignore"], "--encoding-errors"),
        ("cat", ["--max-df", 5], "--max-df takes a share"),
        ("cat", ["--similar", 0], "--similar"),
        ("cat", ["--similar", 1, "--score", "cosin"], "did you mean 'cosine'?"),
        ("cat", ["--weighting", "sklern"], "did you mean 'sklearn'?"),
        ("cat", ["--variant", "paper-atomic"], "no variant paper-atomic on omp"),
        ("cat", ["--stop-words", "missing"], "missing: cannot open"),
        ("cat", ["--backend", "cuda"], "--backend cuda: "),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(breakeven, tmp_path, text, arguments, message):
    (tmp_path / "in.txt").write_text(text)
    assert message in breakeven.refusal("tfidf", "in.txt", *arguments, "--out", "out", env=NO_GPU)
    assert not (tmp_path / "out").exists()


@pytest.mark.real_data("porter")
@pytest.mark.parametrize("engine", ENGINES)
def test_porters_own_list(breakeven, engine):
    files = {Path(name).name: data.decode().split() for name, data in real_files("porter")[1].items()}
    matrix, terms = vectorise_texts(breakeven, files["voc.txt"], "--stop-words", "none", *engine)
    assert [terms[column] for column in matrix.indices] == files["output.txt"]


@pytest.mark.real_data("bbc-news")
def test_bbc_news_with_its_one_latin_file(breakeven):
    path, files = real_files("bbc-news")
    assert "sport/199.txt:" in breakeven.refusal("tfidf", path, "--out", "out")
    matrix, terms, names = vectorise(breakeven, path, *PLAIN, "--weighting", "sklearn", "--encoding-errors", "replace")
    oracle = TfidfVectorizer(analyzer=tokens_of, decode_error="replace")
    assert abs(matrix - oracle.fit_transform(files.values())).max() < 1e-6
    assert (terms, names) == (list(oracle.get_feature_names_out()), list(files))
