"""The terms that `breakeven tfidf` makes of words, against Python's own Unicode tables."""

import random
import unicodedata

import pytest

from support import read_csv
from tfidf_support import ENGINES, PLAIN, in_token, nfkc_casefold, tokens_of, vectorise_texts

KNOWN = [chr(code) for code in range(32, 0x110000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
CHANGING = [character for character in KNOWN if nfkc_casefold(character) != character]
COMPOSED = [character for character in KNOWN if unicodedata.normalize("NFD", character) != character]


def assert_terms_of(words, breakeven, engine):
    texts = [" ".join(words[start::7]) for start in range(7)]
    assert vectorise_texts(breakeven, texts, *PLAIN, *engine)[1] == sorted(set(tokens_of(" ".join(words))))


@pytest.mark.parametrize("engine", ENGINES)
def test_every_character_alone_and_inside_a_word(breakeven, engine):
    assert_terms_of([*KNOWN, *(f"{number}{character}x" for number, character in enumerate(KNOWN))], breakeven, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_random_words_of_marks_and_characters_that_change(breakeven, engine):
    chance = random.Random(1)
    parts = sorted(set(unicodedata.normalize("NFD", "".join(COMPOSED[:1100]))))
    pools = [CHANGING, COMPOSED, parts, parts, [character for character in KNOWN if unicodedata.combining(character)]]
    words = ["".join(chance.choice(chance.choice(pools)) for _ in range(chance.randrange(1, 9))) for _ in range(30_000)]
    assert_terms_of(words, breakeven, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_every_normal_form_of_a_word_gives_its_term(breakeven, engine):
    letters = [c for c in sorted({*CHANGING, *COMPOSED}) if all(map(in_token, c + unicodedata.normalize("NFKD", c)))]
    text = " ".join(f"{number}{letter}" for number, letter in enumerate(letters))
    texts = [text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKC", "NFKD")), text.casefold()]
    matrix, terms = vectorise_texts(breakeven, texts, *PLAIN, *engine)
    # A term that is in every document has no entries.
    assert (len(terms), matrix.nnz) == (len(set(tokens_of(text))), 0)


def test_stop_words_and_stems_go_by_the_folded_word(breakeven, tmp_path):
    (tmp_path / "stop.txt").write_text("GRÜSSE\nof\ufb01ces\n", encoding="utf-8")
    texts = ["Gru\u0308ße from the offices", "re\ufb02ections, re\xadflect\xading"]
    assert vectorise_texts(breakeven, texts, "--stop-words", "stop.txt")[1] == ["from", "reflect", "the"]


def test_emoji_make_no_documents_similar(breakeven, tmp_path):
    texts = ["sunny \u2600\ufe0f", "\u2708\ufe0f late", "\U0001f469\u200d\U0001f4bb at work", "\U0001f3f3\ufe0f\u200d"]
    assert vectorise_texts(breakeven, texts, "--similar", 1)[1] == ["late", "sunni", "work"]
    assert read_csv(tmp_path / "out/similar.csv") == []
