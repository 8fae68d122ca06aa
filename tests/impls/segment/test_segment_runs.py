"""Numbers and invisible separators, through `breakeven segment`."""

import pytest

ZERO_WIDTH_SPACE = "\u200b"


@pytest.mark.parametrize("backend", ["seq", "omp", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("variant", ["tuned", "paper"])
def test_a_number_is_one_word_and_a_zero_width_space_is_none(breakeven, tmp_path, backend, variant):
    (tmp_path / "words.txt").write_text("增长\n价格\n", encoding="utf-8")
    text = f"增长23.4%，价格{ZERO_WIDTH_SPACE}4.55元。\n增长{ZERO_WIDTH_SPACE}２．５％, not 4.55.\n"
    (tmp_path / "text.txt").write_text(text, encoding="utf-8")
    command = ["segment", "--dict", "words.txt", "--backend", backend, "--variant", variant, "text.txt"]
    assert breakeven.ok(*command).stdout == "增长 23.4% ， 价格 4.55 元 。\n增长 ２．５％ , not 4.55 .\n"
    counts = dict(line.split("\t") for line in breakeven.ok(*command, "--count").stdout.splitlines())
    once = ["23.4%", "，", "价格", "元", "。", "２．５％", ",", "not", "."]
    assert counts == {"增长": "2", "4.55": "2"} | dict.fromkeys(once, "1")


def test_a_zero_width_space_parts_the_words_of_a_gold_file(breakeven, tmp_path):
    (tmp_path / "words.txt").write_text("增长\n", encoding="utf-8")
    (tmp_path / "gold.txt").write_text(f"增长{ZERO_WIDTH_SPACE}1.5% 了\n", encoding="utf-8")
    (tmp_path / "text.txt").write_text(f"增长1.5%{ZERO_WIDTH_SPACE}了\n", encoding="utf-8")
    output = breakeven.ok("segment", "--dict", "words.txt", "--gold", "gold.txt", "text.txt").stdout
    assert output.startswith("words\t3\ngold words\t3\ncorrect\t3\n")
