"""scikit-learn's TfidfVectorizer, on breakeven's engine."""

from __future__ import annotations

import functools
import numbers
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse
import sklearn
from sklearn.feature_extraction import text as theirs
from sklearn.utils.validation import check_is_fitted

from ._places import THREADS_FROM, Pool, native, place_for
from ._texts import TextSource, pack
from ._watched_dict import WatchedDict

Array = np.ndarray[Any, Any]

PICKLE_VERSION = 1
# An H100 takes 0.3 ms for this much text, and the CPU 1 ms.
GPU_FROM = 64 << 10
# Ways to write "a run of word characters", and "a run of two or more".
ANY_WORD = re.compile(r"(\(\?u\))?(\\b)?\\w(\+|\{1,\})(\\b)?")
LONG_WORD = re.compile(r"(\(\?u\))?(\\b)?\\w(\\w\+|\{2,\})(\\b)?")

_engines: Pool[native.Vectoriser] = Pool()


class UnsupportedError(ValueError, NotImplementedError):
    """A setting of scikit-learn's that the engine cannot follow."""


class _Rules(NamedTuple):
    """The arguments of native.sklearn_rules."""

    lowercase: bool
    drops_single_characters: bool
    stop_words: tuple[str, ...]
    stem: bool
    ngrams: tuple[int, int]
    tf: str
    idf: str
    norm: str

    def counting(self) -> _Rules:
        return self._replace(tf="binary" if self.tf == "binary" else "count", idf="none", norm="none")


class _Terms(NamedTuple):
    """The vocabulary, sorted by its bytes. `columns` gives each term's column, unless that is its place."""

    offsets: Array
    text: Array
    columns: Array | None = None

    @classmethod
    def of(cls, vocabulary: Mapping[str, int]) -> Self:
        if not all(isinstance(term, str) for term in vocabulary):
            raise UnsupportedError("the vocabulary's terms must be strings")
        terms = sorted(vocabulary)
        columns = np.array([vocabulary[term] for term in terms], np.int64)
        if not np.array_equal(np.sort(columns), np.arange(len(terms))):
            raise ValueError("the vocabulary's indices must run from 0, without a gap or a repeat")
        return cls(*pack(terms), None if np.all(columns[:-1] < columns[1:]) else columns)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1


@functools.lru_cache(maxsize=8)
def _possible_tokens(words: frozenset[object], lowercase: bool) -> tuple[str, ...]:
    """scikit-learn compares tokens with the stop words as they are, where the engine would split and fold those."""
    tokens = (word for word in words if isinstance(word, str) and re.fullmatch(r"\w+", word))
    return tuple(sorted(token for token in tokens if not lowercase or token == token.lower()))


def _sparse(values: Array, columns: Array, offsets: Array, width: int, order: Array | None = None) -> Any:
    index = np.int32 if max(len(values), width) < 2**31 else np.int64
    if order is not None:
        columns = order.astype(index)[columns]
    columns = columns.view(index) if columns.itemsize == index().itemsize else columns.astype(index)
    wants_array = sklearn.get_config().get("sparse_interface") == "sparray"
    make = scipy.sparse.csr_array if wants_array else scipy.sparse.csr_matrix
    matrix = make((values, columns, offsets.astype(index, copy=False)), shape=(len(offsets) - 1, width))
    if order is not None:
        matrix.sort_indices()
    matrix.has_canonical_format = True
    return matrix


class TfidfVectorizer(theirs.TfidfVectorizer):  # type: ignore[misc]
    """A drop-in for sklearn.feature_extraction.text.TfidfVectorizer, with the same vocabulary and weights.

    >>> vectorizer = TfidfVectorizer(stem=True)
    >>> vectorizer.fit_transform(["Cats run.", "A cat is running."]).shape
    (2, 3)
    >>> vectorizer.get_feature_names_out().tolist()
    ['cat', 'is', 'run']
    >>> vectorizer.transform(["Dogs run."]).toarray().tolist()
    [[0.0, 0.0, 1.0]]

    Documents may also be an Arrow array of pyarrow, pandas or Polars. It takes scikit-learn's parameters, and two more:

    stem
        Whether Porter's stemmer shortens the tokens that are all small ASCII letters, after stop words are dropped.
    device
        "auto", "cpu", "cuda" or "cuda:N".

    It raises UnsupportedError for an analyzer other than "word", a tokenizer, a token_pattern that is no run of word
    characters, and n-grams of more than 8 words.
    """

    _parameter_constraints = {  # noqa: RUF012
        **theirs.TfidfVectorizer._parameter_constraints,
        "stem": ["boolean"],
        "device": [str],
    }

    def __init__(
        self,
        *,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: str | Callable[[str], str] | None = None,
        lowercase: bool = True,
        preprocessor: Callable[[Any], str] | None = None,
        tokenizer: Callable[[str], list[str]] | None = None,
        analyzer: str | Callable[[Any], list[str]] = "word",
        stop_words: str | list[str] | None = None,
        token_pattern: str | None = r"(?u)\b\w\w+\b",
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Mapping[str, int] | Iterable[str] | None = None,
        binary: bool = False,
        dtype: Any = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        stem: bool = False,
        device: str = "auto",
    ):
        given = locals()
        super().__init__(**{name: given[name] for name in theirs.TfidfVectorizer._get_param_names()})
        self.stem = stem
        self.device = device

    def fit(self, raw_documents: Iterable[Any], y: object = None) -> Self:
        """Learns the vocabulary and the idf of the documents."""
        self._learn(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: object = None) -> Any:
        """Learns the vocabulary and the idf, and returns the documents' vectors as a CSR matrix."""
        return self._learn(raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        """Returns the documents' vectors, with the vocabulary and the idf that were learnt."""
        check_is_fitted(self, "_tfidf", msg="The TF-IDF vectorizer is not fitted")
        if not hasattr(self, "_terms"):
            self._check_vocabulary()
        self._follow_edits()
        if self._terms.size == 0:
            raise ValueError("Vocabulary is empty")
        rules = self._rules(self._tfidf)
        idf = np.asarray(self._tfidf.idf_) if hasattr(self._tfidf, "idf_") else None
        if idf is not None and idf.shape != (self._terms.size,):
            raise ValueError(f"idf_ has the shape {idf.shape}, and the vocabulary has {self._terms.size} terms")
        model = None if self._needs_doubles(self._tfidf) else self._model(self._terms, rules, idf)
        if model is None:
            return self._weigh(self._tfidf, self._count(raw_documents, self._terms, rules))
        return self._apply(raw_documents, self._terms, rules, model)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column. The dict is built on first use."""
        if "_vocabulary" not in vars(self):
            if not hasattr(self, "_terms"):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
            names = self.get_feature_names_out()
            self._vocabulary = WatchedDict(zip(names, range(len(names)), strict=True))
        return self._vocabulary

    @vocabulary_.setter
    def vocabulary_(self, vocabulary: Mapping[str, int]) -> None:
        self._set_terms(_Terms.of(vocabulary))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Returns the terms, in the order of their columns."""
        if not hasattr(self, "_terms"):
            self._check_vocabulary()
        self._follow_edits()
        offsets, text, columns = self._terms
        names = np.empty(self._terms.size, object)
        names[slice(None) if columns is None else columns] = native.strings_of(offsets, text)
        return names

    def __getstate__(self) -> dict[str, Any]:
        self._follow_edits()
        state = {name: value for name, value in vars(self).items() if name not in ("_vocabulary", "_last_model")}
        state.pop("_stop_words_id", None)
        if "_terms" in state:
            state["_terms"] = tuple(state["_terms"])
        if "_tfidf" in state:
            # Plain values outlast scikit-learn's versions.
            state["_tfidf"] = (self._tfidf.get_params(), getattr(self._tfidf, "idf_", None))
        return {**state, "format_version": PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (version := state.pop("format_version", None)) != PICKLE_VERSION:
            raise ValueError(f"this TfidfVectorizer is of format version {version}; this build reads {PICKLE_VERSION}")
        self.__dict__.update(state)
        if "_terms" in state:
            self._terms = _Terms(*state["_terms"])
        if "_tfidf" in state:
            settings, idf = state["_tfidf"]
            self._tfidf = theirs.TfidfTransformer(**settings)
            if idf is not None:
                self._tfidf.idf_ = idf

    def _word_ngrams(self, tokens: list[str], stop_words: Any = None) -> list[str]:
        """Makes what build_analyzer() returns stem as the engine does."""
        if self.stem:
            kept = (token for token in tokens if token not in (stop_words or ()))
            tokens = [native.porter_stem(token) if re.fullmatch("[a-z]+", token) else token for token in kept]
        return list(super()._word_ngrams(tokens, None if self.stem else stop_words))

    def _set_terms(self, terms: _Terms) -> None:
        self._terms = terms
        self.__dict__.pop("_vocabulary", None)

    def _follow_edits(self) -> None:
        if "_vocabulary" in vars(self) and self._vocabulary.is_edited:
            self._terms = _Terms.of(self._vocabulary)
            self._vocabulary.is_edited = False

    def _is_overridden(self, method: str) -> bool:
        return method in vars(self) or getattr(type(self), method) is not getattr(TfidfVectorizer, method)

    def _as_doubles(self) -> bool:
        return bool(np.dtype(self.dtype) != np.float32)

    def _needs_doubles(self, weighting: Any) -> bool:
        """The engine weighs in float32, which is within 1e-6 only for weights that a norm keeps at or below 1."""
        return weighting.norm is None and self._as_doubles()

    def _prepares_in_python(self) -> bool:
        return self.preprocessor is not None or bool(self.strip_accents) or self._is_overridden("build_preprocessor")

    def _rules(self, weighting: Any) -> _Rules:
        def refuse(what: str) -> UnsupportedError:
            return UnsupportedError(f"breakeven's TfidfVectorizer does not support {what}; scikit-learn's does")

        if callable(self.analyzer) or self.analyzer != "word":
            raise refuse("a callable analyzer" if callable(self.analyzer) else f"analyzer={self.analyzer!r}")
        if self.tokenizer is not None:
            raise refuse("a tokenizer")
        for method in ("build_analyzer", "build_tokenizer", "_word_ngrams"):
            if self._is_overridden(method):
                raise refuse(f"a subclass with its own {method}")
        pattern = self.token_pattern or ""
        if not ANY_WORD.fullmatch(pattern) and not LONG_WORD.fullmatch(pattern):
            raise refuse(rf"token_pattern={self.token_pattern!r}, but only (?u)\b\w\w+\b and (?u)\b\w+\b")
        least, most = self.ngram_range
        if not 1 <= least <= most <= native.longest_ngram or least % 1 or most % 1:
            raise refuse(f"ngram_range={self.ngram_range}, but only n-grams of 1 to {native.longest_ngram} words")
        lowercase = bool(self.lowercase) and not self._prepares_in_python()
        stop_words = self.get_stop_words()
        self._check_stop_words_consistency(stop_words, self.build_preprocessor(), self.build_tokenizer())
        return _Rules(
            lowercase=lowercase,
            drops_single_characters=bool(LONG_WORD.fullmatch(pattern)),
            stop_words=_possible_tokens(frozenset(stop_words or ()), lowercase),
            stem=bool(self.stem),
            ngrams=(int(least), int(most)),
            tf="binary" if self.binary else "sublinear" if weighting.sublinear_tf else "count",
            idf="none" if not weighting.use_idf else "smooth" if weighting.smooth_idf else "plain",
            norm=weighting.norm or "none",
        )

    def _run(self, documents: Any, rules: _Rules, finish: Callable[[native.Vectoriser], Any], prunes: bool) -> Any:
        """Gives the documents to an engine, and returns what `finish` makes of that."""
        if isinstance(documents, str):
            raise ValueError("Iterable over raw text documents expected, string object received.")
        if self._prepares_in_python():
            prepare = self.build_preprocessor()
            source = TextSource(documents, lambda document: prepare(self.decode(document)), converts_strings=True)
        else:
            decodes_strings = self.input != "content" or self._is_overridden("decode")
            source = TextSource(documents, self.decode, converts_strings=decodes_strings)
        source.reaches(max(GPU_FROM, THREADS_FROM))
        place = place_for(self.device, source.size, gpu_pays=source.size >= GPU_FROM)

        def make() -> native.Vectoriser:
            return native.Vectoriser(native.sklearn_rules(*rules), place, prunes)

        with _engines.borrow(place, (rules, prunes), make, lambda: source.size) as engine:
            for part in source:
                engine.add(part)
            return finish(engine)

    def _learn(self, documents: Any) -> Any:
        self._validate_params()
        self._check_params()
        self._validate_ngram_range()
        self._warn_for_unused_params()
        weighting = theirs.TfidfTransformer(
            norm=self.norm, use_idf=self.use_idf, smooth_idf=self.smooth_idf, sublinear_tf=self.sublinear_tf
        )
        rules = self._rules(weighting)
        if self.vocabulary is None:
            terms, matrix = self._learn_terms(documents, rules, weighting)
            self._set_terms(terms)
            self.fixed_vocabulary_ = False
        else:
            self._validate_vocabulary()
            if self.lowercase and any(map(str.isupper, "".join(self.get_feature_names_out()))):
                warnings.warn(
                    "Upper case characters found in vocabulary while 'lowercase' is True, so those terms never match",
                    stacklevel=3,
                )
            counts = self._count(documents, self._terms, rules)
            matrix = self._weigh(weighting.fit(counts), counts)
        self._tfidf = weighting
        return matrix

    def _learn_terms(self, documents: Any, rules: _Rules, weighting: Any) -> tuple[_Terms, Any]:
        """Returns the terms and the matrix, and gives `weighting` its idf."""
        prunes = self.max_features is not None or not all(
            bound == 1 and isinstance(bound, numbers.Integral) == is_count
            for bound, is_count in ((self.min_df, True), (self.max_df, False))
        )
        counts_only = self._needs_doubles(weighting)
        rows, offsets, text, frequencies = self._run(
            documents,
            rules.counting() if counts_only else rules,
            lambda engine: engine.fit(self._choose_terms if prunes else None, self._as_doubles()),
            prunes,
        )
        if len(frequencies) == 0:
            raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
        matrix = _sparse(rows[0], rows[1], rows[2], len(frequencies))
        if self.use_idf:
            smoothing = float(self.smooth_idf)
            weighting.idf_ = (np.log((matrix.shape[0] + smoothing) / (frequencies + smoothing)) + 1).astype(
                matrix.dtype
            )
        return _Terms(offsets, text), self._weigh(weighting, matrix) if counts_only else matrix

    def _choose_terms(self, frequencies: Array, documents: int, sum_counts: Callable[[], Array]) -> Array:
        least, most = (
            bound if isinstance(bound, numbers.Integral) else bound * documents for bound in (self.min_df, self.max_df)
        )
        if not frequencies.any():
            return np.empty(0, np.uint32)
        if most < least:
            raise ValueError("max_df corresponds to < documents than min_df")
        columns = np.flatnonzero((frequencies >= max(1, float(least))) & (frequencies <= float(most)))
        if self.max_features is not None and len(columns) > self.max_features:
            # Ties fall as NumPy's unstable sort lets them, so it must get the very array that scikit-learn gives it.
            totals = (frequencies if self.binary else sum_counts())[columns]
            totals = totals.astype(self.dtype if np.dtype(self.dtype).kind == "f" else np.int64)
            columns = np.sort(columns[np.argsort(-totals)[: self.max_features]])
        if len(columns) == 0:
            raise ValueError("After pruning, no terms remain. Try a lower min_df or a higher max_df.")
        return columns.astype(np.uint32)

    def _model(self, terms: _Terms, rules: _Rules, idf: Array | None) -> native.Model | None:
        """Returns None for an idf that the engine cannot apply. The last model is kept, as it takes long to make."""
        last: tuple[_Terms, _Rules, Any, native.Model] | None = vars(self).get("_last_model")
        if last is not None and last[0] is terms and last[1] == rules and np.array_equal(last[2], idf):  # type: ignore[arg-type]
            return last[3]
        if idf is not None and not np.all((idf > 1e-9) & (idf < 1e9)):
            return None
        factors = np.ones(terms.size) if idf is None else idf if terms.columns is None else idf[terms.columns]
        model = native.Model(native.sklearn_rules(*rules), terms.offsets, terms.text, factors.astype(np.float64))
        self._last_model = (terms, rules, None if idf is None else idf.copy(), model)
        return model

    def _apply(self, documents: Any, terms: _Terms, rules: _Rules, model: native.Model) -> Any:
        rows = self._run(documents, rules, lambda engine: engine.transform(model, self._as_doubles()), False)
        return _sparse(rows[0], rows[1], rows[2], terms.size, terms.columns)

    def _count(self, documents: Any, terms: _Terms, rules: _Rules) -> Any:
        model = self._model(terms, rules.counting(), None)
        assert model is not None
        return self._apply(documents, terms, rules.counting(), model)

    @staticmethod
    def _weigh(weighting: Any, counts: Any) -> Any:
        # Without an idf, scikit-learn knows by this alone that it has been fitted.
        weighting.n_features_in_ = counts.shape[1]
        return weighting.transform(counts, copy=False) if counts.shape[0] > 0 else counts
