"""TfidfVectorizer, against scikit-learn's."""

import copy
import inspect
import io
import pickle
import random
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer as Theirs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from breakeven import TfidfVectorizer, UnsupportedError, release_memory

pytestmark = pytest.mark.filterwarnings("ignore:Your stop_words", "ignore:Upper case")

WORDS = """the and a I x cat Cats CAT run running 7 42 3.14 snake_case _ __ don't co-op naïve NAÏVE café cafe\u0301
    Straße STRASSE ﬁn ΟΔΟΣ Σ ΣΑΣ. ς İstanbul İ ı ǅ ẞ Ⱥ 中文 ２０ ½ ² ٣ हिन्दी 𝐀𝐁 𐐀𐐁 😀"""
PIECES = [*WORDS.split(), *"  \n,\x00\u00ad\u200d\ud800\ufeff\xa0'", "w" * 300]
CHOICES = {
    "lowercase": [False],
    "strip_accents": ["ascii", "unicode", str.swapcase],
    "stop_words": ["english", ["the", "CAT", "don't", "ς", "i", "x", "snake_case", "İ", "co-op", 7]],
    "token_pattern": [r"(?u)\b\w+\b", r"\w+", r"\w{2,}"],
    "ngram_range": [(1, 2), (2, 2), (2, 4)],
    "min_df": [2, 0.1],
    "max_df": [0.7, 20],
    "max_features": [5, 40],
    "binary": [True],
    "dtype": [np.float32],
    "norm": ["l1", None],
    "use_idf": [False],
    "smooth_idf": [False],
    "sublinear_tf": [True],
}
DOCUMENTS = ["The cat sat.", "", "A dog, and the naïve CAT", "中文 text_", "a long document that ends in a word"]


def texts(chance, count, longest=40):
    return [
        "".join(piece + chance.choice(["", " ", " "]) for piece in chance.choices(PIECES, k=chance.randrange(longest)))
        for _ in range(count)
    ]


def assert_same(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape, ours.indices.dtype) == (
        type(theirs),
        theirs.dtype,
        theirs.shape,
        np.int32,
    )
    ours.check_format()
    theirs.sort_indices()
    np.testing.assert_array_equal(ours.indptr, theirs.indptr)
    np.testing.assert_array_equal(ours.indices, theirs.indices)
    np.testing.assert_allclose(ours.data, theirs.data, rtol=1e-6 if ours.dtype == np.float32 else 0, atol=1e-6)


def assert_agrees(train, new, device="cpu", **settings):
    ours, theirs = TfidfVectorizer(device=device, **settings), Theirs(**settings)
    assert_same(ours.fit_transform(train), theirs.fit_transform(train))
    assert ours.vocabulary_ == theirs.vocabulary_
    if theirs.use_idf:
        assert ours.idf_.dtype == theirs.idf_.dtype
        np.testing.assert_allclose(ours.idf_, theirs.idf_, rtol=1e-6)
    assert_same(ours.transform(new), theirs.transform(new))
    return ours, theirs


def test_the_parameters_and_their_defaults_are_theirs():
    assert TfidfVectorizer().get_params() == {**Theirs().get_params(), "stem": False, "device": "auto"}
    assert list(inspect.signature(TfidfVectorizer).parameters)[:-2] == list(inspect.signature(Theirs).parameters)


@pytest.mark.parametrize("seed", range(120))
def test_any_settings_on_any_text(seed, device):
    chance = random.Random(seed)
    settings = {name: chance.choice(values) for name, values in CHOICES.items() if chance.random() < 0.25}
    train, new = texts(chance, 40), texts(chance, 10)
    try:
        terms = list(Theirs(**settings).fit(train).vocabulary_)
    except ValueError as error:
        with pytest.raises(ValueError, match=str(error)[:20]):
            TfidfVectorizer(device=device, **settings).fit(train)
        return
    assert_agrees(train, new, device, **settings)
    fixed = [*chance.sample(terms, min(len(terms), 20)), "absent", "two words"]
    assert_agrees(train, new, device, **{**settings, "smooth_idf": True}, vocabulary=fixed)


@pytest.mark.parametrize("lowercase", [True, False])
def test_every_character_of_unicode(lowercase, device):
    characters = list(map(chr, range(sys.maxunicode + 1)))
    documents = [" ".join(f"a{c}Σ Σ{c}" for c in characters[at : at + 999]) for at in range(0, len(characters), 999)]
    assert_agrees(documents, documents[:9], device, lowercase=lowercase, token_pattern=r"\w+")


def test_many_batches_on_all_threads(device):
    chance = random.Random(1)
    documents = texts(chance, 500, 400) * 25 + ["z" * 300_000, "cat " * 2_000_000]
    assert_agrees(documents, documents[-600:-1], device)


def test_counts_keep_double_precision_without_a_norm(device):
    ours, theirs = assert_agrees(["cat " * 100_001 + "dog", "dog"], ["cat " * 77_777], device, norm=None)
    assert ours.transform(["cat " * 77_777]).data == pytest.approx(77_777 * theirs.idf_[0], abs=1e-9)


CONTAINERS = {
    "tuple": tuple,
    "generator": iter,
    "dict": dict.fromkeys,
    "bytes": lambda texts: [text.encode() for text in texts],
    "numpy": np.array,
    "numpy objects": lambda texts: np.array(texts, object),
    "arrow": pa.array,
    "arrow large": lambda texts: pa.array(texts, pa.large_string()),
    "arrow views": lambda texts: pa.array(["cut off", *texts], pa.string_view())[1:],
    "arrow slice": lambda texts: pa.array(["cut off", *texts, None])[1:-1],
    "arrow chunks": lambda texts: pa.chunked_array([texts[:2], [], texts[2:]], pa.string()),
    "arrow binary": lambda texts: pa.array(texts, pa.binary()),
    "arrow dictionary": lambda texts: pa.array(texts).dictionary_encode(),
    "pandas": pd.Series,
    "pandas objects": lambda texts: pd.Series(texts, dtype=object, index=texts),
    "pandas categories": lambda texts: pd.Series(texts, dtype="category"),
    "polars": pl.Series,
}


@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize("kind", CONTAINERS)
def test_any_container(kind, ending, device):
    documents = [document + ending for document in [*DOCUMENTS, "ΟΔΟΣ"]]
    container = CONTAINERS[kind](documents)
    assert_same(TfidfVectorizer(device=device).fit_transform(container), Theirs().fit_transform(documents))
    if kind == "arrow":
        assert container.to_pylist() == documents


def test_files_and_preprocessors(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(3)]
    for path, document in zip(paths, DOCUMENTS, strict=False):
        path.write_bytes(document.encode("latin-1"))
    assert_agrees(paths, list(map(str, paths)), input="filename", encoding="latin-1")
    assert_agrees(paths, paths, input="filename", decode_error="replace")
    assert_agrees([{"text": text} for text in DOCUMENTS], [{"text": "The"}], preprocessor=lambda row: row["text"])
    assert_same(
        TfidfVectorizer(input="file").fit_transform(map(io.StringIO, DOCUMENTS)), Theirs().fit_transform(DOCUMENTS)
    )
    assert_agrees(pl.Series(["aa bb", None]), pl.Series([None, "bb"]), preprocessor=lambda text: text or "")
    with pytest.raises(UnicodeDecodeError):
        TfidfVectorizer(input="filename").fit(paths)


def test_stemming_gives_porters_own_examples(device):
    ours = TfidfVectorizer(stem=True, stop_words=["was"], ngram_range=(1, 2), device=device)
    ours.fit(["Caresses was ponies", "relational cafés"])
    expected = ["cafés", "caress", "caress poni", "poni", "relat", "relat cafés"]
    assert list(ours.get_feature_names_out()) == expected
    assert ours.build_analyzer()("Caresses was ponies") == ["caress", "poni", "caress poni"]


def test_a_search_over_a_pipeline_chooses_as_theirs_does():
    chance = random.Random(2)
    labels = [number % 2 for number in range(60)]
    documents = [
        f"{text} {'not good' if label else 'good not'}"
        for text, label in zip(texts(chance, 60, 5), labels, strict=True)
    ]
    scores = []
    for vectorizer in (TfidfVectorizer(device="cpu"), Theirs()):
        grid = {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)], "tfidfvectorizer__min_df": [1, 3]}
        search = GridSearchCV(make_pipeline(vectorizer, LinearSVC(random_state=0)), grid, cv=3, n_jobs=2)
        scores.append(list(search.fit(documents, labels).cv_results_["mean_test_score"]))
    assert scores[0] == scores[1]
    assert min(scores[0]) < max(scores[0]) == 1


@pytest.mark.parametrize("settings", [{}, {"norm": None, "use_idf": False}, {"vocabulary": ["dog", "cat"]}])
def test_copies_transform_alike(settings, device):
    ours, theirs = assert_agrees(DOCUMENTS, DOCUMENTS, device, **settings)
    for twin in (pickle.loads(pickle.dumps(ours)), copy.deepcopy(ours), clone(ours).fit(DOCUMENTS)):
        assert_same(twin.transform(["the cat"]), theirs.transform(["the cat"]))
        assert twin.vocabulary_ == theirs.vocabulary_
    with pytest.raises(NotFittedError):
        clone(ours).transform(DOCUMENTS)
    with pytest.raises(ValueError, match="format version 99"):
        TfidfVectorizer().__setstate__({**ours.__getstate__(), "format_version": 99})


@pytest.mark.parametrize("factor", [3, 0, -1])
def test_a_changed_idf_counts(factor):
    ours, theirs = assert_agrees(DOCUMENTS, DOCUMENTS, norm="l1")
    for vectorizer in (ours, theirs):
        vectorizer.idf_[vectorizer.vocabulary_["cat"]] *= factor
    np.testing.assert_allclose(ours.transform(DOCUMENTS).toarray(), theirs.transform(DOCUMENTS).toarray(), atol=1e-6)


def test_it_takes_over_what_theirs_has_learnt():
    theirs, ours = Theirs().fit(DOCUMENTS), TfidfVectorizer()
    ours.vocabulary_, ours.idf_ = theirs.vocabulary_, theirs.idf_
    assert_same(ours.transform(DOCUMENTS), theirs.transform(DOCUMENTS))


def test_results_outlive_later_calls(device):
    vectorizer = TfidfVectorizer(dtype=np.float32, device=device)
    for count in (3, 300_000):
        first = vectorizer.fit_transform(["aa bb"] * count)
        vectorizer.fit_transform(["cc cc dd ee"] * count)
        assert np.all(first.indices.reshape(-1, 2) == [0, 1])
        assert np.allclose(first.data, 0.5**0.5)


def test_a_freed_result_gives_its_memory_to_a_later_one(device):
    vectorizer = TfidfVectorizer(dtype=np.float32, device=device)
    kept = vectorizer.fit_transform(["aa bb"] * 300_000).indices[::2]
    freed = vectorizer.fit_transform(["aa bb cc dd"] * 300_000)
    assert not np.shares_memory(kept, freed.indices)
    address = freed.indices.ctypes.data
    del freed
    later = vectorizer.fit_transform(["aa bb cc"] * 300_000)
    assert later.indices.ctypes.data == address
    assert np.all(later.indices.reshape(-1, 3) == [0, 1, 2])
    release_memory()
    assert not kept.any()
    assert np.allclose(later.data, 3**-0.5)


@pytest.mark.parametrize("container", [list, pa.array])
def test_several_batches_for_a_gpu(container, device):
    documents = [text.encode(errors="replace").decode() + "\n" for text in texts(random.Random(2), 101, 4000)]
    copies = (300 << 20) // sum(map(len, documents))
    expected = Theirs(use_idf=False).fit_transform(documents)
    ours = TfidfVectorizer(use_idf=False, device=device).fit_transform(container(documents * copies))
    assert_same(ours, scipy.sparse.vstack([expected] * copies))


def test_no_documents_and_sparse_arrays():
    vectorizer = TfidfVectorizer().fit(DOCUMENTS)
    assert vectorizer.transform([]).shape == (0, len(vectorizer.vocabulary_))
    if "sparse_interface" in sklearn.get_config():
        with sklearn.config_context(sparse_interface="sparray"):
            assert isinstance(vectorizer.transform(["cat"]), scipy.sparse.csr_array)


class OwnTokenizer(TfidfVectorizer):
    def build_tokenizer(self):
        return str.split


@pytest.mark.parametrize(
    ("vectorizer", "cause"),
    [
        (TfidfVectorizer(analyzer=str.split), "callable analyzer"),
        (TfidfVectorizer(analyzer="char"), "analyzer='char'"),
        (TfidfVectorizer(tokenizer=str.split, token_pattern=None), "a tokenizer"),
        (TfidfVectorizer(token_pattern=r"\S+"), "token_pattern"),
        (TfidfVectorizer(ngram_range=(1, 9)), "1 to 8 words"),
        (TfidfVectorizer(vocabulary=[1, 2]), "must be strings"),
        (OwnTokenizer(), "its own build_tokenizer"),
    ],
)
def test_what_it_cannot_do_is_refused(vectorizer, cause):
    with pytest.raises(UnsupportedError, match=cause):
        vectorizer.fit(DOCUMENTS)


@pytest.mark.parametrize(
    ("documents", "error", "cause"),
    [
        ("one string", ValueError, "string object received"),
        (["aa", None], TypeError, "not NoneType"),
        (["aa", np.nan], ValueError, "np.nan is an invalid document"),
        (pd.Series(["aa", None]), ValueError, "nulls"),
        (pa.array([1, 2]), TypeError, "not int"),
        (pd.DataFrame({"text": ["aa"]}), TypeError, "one of its columns"),
        (np.array([["aa"]]), TypeError, "one dimension"),
        (5, TypeError, "not iterable"),
        ([], ValueError, "empty vocabulary"),
    ],
)
def test_bad_documents_leave_it_as_it_was(documents, error, cause):
    ours, theirs = assert_agrees(DOCUMENTS, DOCUMENTS)
    with pytest.raises(error, match=cause):
        ours.fit(documents)
    assert_same(ours.transform(DOCUMENTS), theirs.transform(DOCUMENTS))


def test_an_arrow_array_that_points_outside_its_buffer_is_refused():
    offsets = np.array([0, 2, 4], np.int32)
    array = pa.Array.from_buffers(pa.string(), 2, [None, pa.py_buffer(offsets), pa.py_buffer(b"aabb")])
    offsets[1] = 1 << 30
    with pytest.raises(ValueError, match="damaged"):
        TfidfVectorizer().fit(array)


@pytest.mark.real_data("bbc-news")
def test_a_classifier_of_news_scores_new_articles_as_well(real_files, device):
    files = {name: text for name, text in sorted(real_files("bbc-news").items()) if name[-7:-4].isdigit()}
    articles = [text.decode(errors="replace") for text in files.values()]
    topics = [name.split("/")[-2] for name in files]
    assert_agrees(articles[::2], articles[1::2], device, ngram_range=(1, 2), max_features=20_000)
    scores = [
        make_pipeline(vectorizer, LinearSVC(random_state=0))
        .fit(articles[::2], topics[::2])
        .score(articles[1::2], topics[1::2])
        for vectorizer in (TfidfVectorizer(device=device), Theirs())
    ]
    print(f"accuracy on {len(articles[1::2])} new articles: {scores}")
    assert scores[0] == scores[1] > 0.95


@pytest.mark.parametrize(
    "edit",
    [
        lambda terms: terms.__setitem__("dd", terms.pop("aa")),
        lambda terms: terms.update(aa=2, cc=0),
        lambda terms: terms.__ior__({"aa": 1, "bb": 0}),
        lambda terms: (terms.__delitem__("bb"), terms.setdefault("dd", 1)),
    ],
)
def test_an_edit_of_the_vocabulary_takes_effect(edit):
    ours, theirs = (kind().fit(["aa bb cc", "aa"]) for kind in (TfidfVectorizer, Theirs))
    text = ["aa bb bb cc cc cc dd dd dd dd"]
    ours.transform(text)
    edit(ours.vocabulary_)
    edit(theirs.vocabulary_)
    for twin in (pickle.loads(pickle.dumps(ours)), ours):
        assert twin.transform(text).toarray() == pytest.approx(theirs.transform(text).toarray(), abs=1e-6)
        assert twin.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert type(pickle.loads(pickle.dumps(ours.vocabulary_))) is dict
