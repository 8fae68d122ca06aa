"""The terms that `breakeven tfidf` makes of words, against Python's own Unicode tables."""

import unicodedata

import pytest

from tfidf_support import ENGINES, PLAIN, tokens_of, vectorise_texts


@pytest.mark.parametrize("engine", ENGINES[2:3] + ENGINES[:1])
def test_every_character_of_unicode(breakeven, engine):
    known = [chr(code) for code in range(32, 0x110000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    texts = [" ".join(known[start::7]) for start in range(7)]
    assert vectorise_texts(breakeven, texts, *PLAIN, *engine)[1] == sorted(set(tokens_of(" ".join(known))))
