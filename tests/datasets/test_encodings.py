"""No tool guesses an encoding, and all of them take the same flags. Python's codecs are the oracle."""

import random

import pytest

from tools import TEXT, TOOLS, refusal_of, result_of, run_tool


@pytest.mark.parametrize("tool", TOOLS)
def test_a_mark_a_flag_or_a_declaration_names_the_encoding(breakeven, tool):
    expected = result_of(breakeven, tool, TEXT.encode())
    for codec in ("utf-8-sig", "utf-16", "utf-32"):
        assert result_of(breakeven, tool, TEXT.encode(codec), "--encoding", "cp1251") == expected
    for codec in ("cp1250", "utf-16be", "gb18030"):
        assert result_of(breakeven, tool, TEXT.encode(codec), "--encoding", codec) == expected
    declared = '<?xml version="1.0" encoding="windows-1250"?>\n' + TEXT
    expected = result_of(breakeven, tool, declared.encode(), "--encoding", "utf-8")
    assert "ź" in expected
    assert result_of(breakeven, tool, declared.encode("cp1250")) == expected


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("word", "codec"),
    [("Łódź", "cp1250"), ("привет", "cp1251"), ("größer", "latin-1"), ("研究", "gbk"), ("我們", "big5")],
)
def test_other_bytes_are_refused_with_the_line_and_both_ways_on(breakeven, tool, word, codec):
    message = refusal_of(breakeven, tool, f"<r>\n<w>{word}</w></r>".encode(codec))
    assert message.startswith(("breakeven: in:2: ", "breakeven: in: line 2,"))
    assert all(part in message for part in ("not UTF-8", "with --encoding;", "--encoding-errors replace"))


@pytest.mark.parametrize("tool", TOOLS)
def test_replace_reads_on_and_counts(breakeven, tmp_path, tool):
    stray = TEXT.encode().replace(b"river", b"\xa3 river \xe4\xb8")
    expected = result_of(breakeven, tool, stray.decode(errors="replace").encode())
    (tmp_path / "in").write_bytes(stray)
    done = run_tool(breakeven, tool, "in", "--encoding-errors", "replace")
    assert done.result == expected
    assert "in: replaced stray bytes that are not UTF-8: 3" in done.stderr


def test_random_bytes_are_replaced_as_python_replaces_them(breakeven):
    chance = random.Random(3)
    data = b"a" + bytes(chance.choices(b"a\x80\x8f\x90\xa0\xbf\xc0\xc2\xe0\xe4\xed\xf0\xf4\xf5", k=600_000))
    assert result_of(breakeven, "recode", data, "--encoding-errors", "replace") == data.decode(errors="replace") + "\n"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("gb2312", "gbk", "朱镕基 喆"), ("Shift_JIS", "cp932", "①髙橋 ~ \\"), ("big5", "cp950", "€恒‧")],
)
def test_a_declared_label_means_what_it_means_in_browsers(breakeven, label, codec, text):
    document = f'<?xml version="1.0" encoding="{label}"?><w>{text}</w>'
    assert result_of(breakeven, "xml", document.encode(codec)) == text + "\n"


def test_stop_words_follow_the_flags(breakeven, tmp_path):
    (tmp_path / "stop.txt").write_bytes("дич\n".encode("koi8-r"))
    flags = ("--stop-words", "stop.txt")
    assert result_of(breakeven, "tfidf", "Шип\nдич\n".encode("koi8-r"), *flags, "--encoding", "koi8-r") == "шип\n"
    assert "stop.txt:1: this is not UTF-8" in refusal_of(breakeven, "tfidf", b"cat\n", *flags)


def test_a_word_list_follows_its_own_flag_alone(breakeven, tmp_path):
    (tmp_path / "big5.txt").write_bytes("生命\n".encode("big5"))
    text = "研究生命".encode("big5")
    assert result_of(breakeven, "segment", text, "--encoding", "big5") == "研究 生 命\n"
    message = refusal_of(breakeven, "segment", text, "--dict", "big5.txt", "--encoding", "big5")
    assert "big5.txt:1: this is not UTF-8" in message
    assert message.endswith("name it with --dict-encoding\n")


def test_text_that_has_not_been_cut_into_words_is_refused(breakeven):
    text = "我们研究生命的起源。\n他们也研究生命。\n".encode()
    assert "cut it into words with the tool's --dict WORDS" in refusal_of(breakeven, "tfidf", text)
    assert "他们也研究生命\n" in result_of(breakeven, "tfidf", text, "--allow-uncut")
    assert "研究\n" in result_of(breakeven, "tfidf", result_of(breakeven, "segment", text).encode())
