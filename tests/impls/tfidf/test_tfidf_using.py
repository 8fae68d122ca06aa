"""`breakeven tfidf` on new documents, and its other terms and weights, against scikit-learn."""

import random

import numpy
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from support import read_csv
from tfidf_support import PLAIN, on, vectorise_texts

AS_SKLEARN = (*PLAIN, "--tokens", "sklearn", "--weighting", "sklearn")
TUNED = [on("seq", "tuned"), on("omp", "tuned"), on("cuda", "tuned")]


def random_texts(seed, count=40):
    chance = random.Random(seed)
    return ["".join(chance.choices("abAİΣσé中7   .'_²\u0301\u02b0", k=chance.randrange(150))) for _ in range(count)]


def fit(breakeven, texts, *arguments):
    matrix, terms = vectorise_texts(breakeven, texts, *arguments)
    (breakeven.folder / "out").rename(breakeven.folder / "fitted")
    (breakeven.folder / "lines.txt").rename(breakeven.folder / "fitted.txt")
    return matrix, terms


@pytest.mark.parametrize("engine", TUNED)
@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        ((), {}),
        (("--ngrams", "1-3", "--tf", "sublinear"), {"ngram_range": (1, 3), "sublinear_tf": True}),
        (("--ngrams", "2", "--tf", "binary", "--min-df", "2"), {"ngram_range": (2, 2), "binary": True, "min_df": 2}),
    ],
)
def test_fitting_and_applying_give_scikit_learns_matrices(breakeven, engine, flags, parameters):
    old, new = random_texts(1, 400), random_texts(2, 400)
    theirs = TfidfVectorizer(**parameters)
    expected = theirs.fit_transform(old)
    matrix, terms = fit(breakeven, old, *AS_SKLEARN, *flags, *engine)
    assert terms == list(theirs.get_feature_names_out())
    assert abs(matrix - expected).max() < 1e-6
    applied, same_terms = vectorise_texts(breakeven, new, "--using", "fitted", *engine)
    assert same_terms == terms
    assert applied.nnz > 0
    assert abs(applied - theirs.transform(new)).max() < 1e-6


def test_bm25_follows_lucenes_formula(breakeven):
    old, new = random_texts(3), random_texts(4)
    counter = CountVectorizer().fit(old)
    df = (counter.transform(old).toarray() > 0).sum(0)
    lengths = [numpy.array([len(counter.build_analyzer()(text)) for text in texts]) for texts in (old, new)]
    tf = counter.transform(new).toarray()
    damping = 2 * (0.5 + 0.5 * lengths[1][:, None] / lengths[0].mean())
    expected = tf / (tf + damping) * numpy.log(1 + (len(old) - df + 0.5) / (df + 0.5))
    fit(breakeven, old, *PLAIN, "--tokens", "sklearn", "--weighting", "bm25", "--k1", "2", "--b", "0.5")
    assert vectorise_texts(breakeven, new, "--using", "fitted")[0].toarray() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("engine", TUNED)
def test_similar_documents_of_another_corpus(breakeven, tmp_path, engine):
    old, new = random_texts(5), random_texts(6, 9)
    fit(breakeven, old, *AS_SKLEARN)
    theirs = TfidfVectorizer().fit(old)
    scores = cosine_similarity(theirs.transform(new), theirs.transform(old))
    for source in (AS_SKLEARN, ("--using", "fitted")):
        vectorise_texts(
            breakeven, new, *source, "--similar", 40, "--against", "fitted.txt", "--min-score", 0.1, *engine
        )
        rows = read_csv(tmp_path / "out/similar.csv")
        found = {(int(row["document"]) - 1, int(row["other"]) - 1): float(row["score"]) for row in rows}
        assert found == pytest.approx({(i, j): scores[i, j] for i, j in numpy.argwhere(scores >= 0.1)}, rel=1e-5)
        assert found


def test_the_vocabulary_may_be_named_and_an_output_is_no_corpus(breakeven, tmp_path):
    (tmp_path / "old.txt").write_text("cats\ndogs\n")
    breakeven.ok("tfidf", "old.txt", "--lines", "--out", "old")
    again = ("tfidf", "old.txt", "--lines", "--using", "old/vocabulary.safetensors")
    breakeven.ok(*again, "--out", "new")
    assert (tmp_path / "new/tfidf.mtx").read_text() == (tmp_path / "old/tfidf.mtx").read_text()
    assert "would be lost" in breakeven.refusal(*again, "--out", "old")
    assert "the documents themselves" in breakeven.refusal(*again, "--out", "new", "--similar", 1, "--against", "old")


def test_the_vocabulary_keeps_its_stop_words_and_dictionary(breakeven, tmp_path):
    (tmp_path / "words.txt").write_text("北京\n大学\n", encoding="utf-8")
    (tmp_path / "stop.txt").write_text("大学\n", encoding="utf-8")
    texts = ["北京大学" * 50, "cats", "北京 cats"]
    matrix, _ = fit(breakeven, texts, "--dict", "words.txt", "--stop-words", "stop.txt")
    for name in ("words.txt", "stop.txt"):
        (tmp_path / name).unlink()
    assert abs(vectorise_texts(breakeven, texts, "--using", "fitted")[0] - matrix).max() == 0


def test_what_using_refuses(breakeven, tmp_path):
    fit(breakeven, ["one cat", "two dogs"])

    def refusal(*flags):
        return breakeven.refusal("tfidf", "fitted.txt", "--lines", "--using", "fitted", *flags)

    assert "leave out --no-stem, --min-df" in refusal("--out", "out", "--no-stem", "--min-df", 2)
    assert "whose matrix would be lost" in refusal("--out", "./fitted/")
    file = tmp_path / "fitted/vocabulary.safetensors"
    file.write_bytes(file.read_bytes().replace(b"catdog", b"cowdog"))
    assert "damaged" in refusal("--out", "out")
    file.unlink()
    assert "run tfidf on its corpus again" in refusal("--out", "out")
