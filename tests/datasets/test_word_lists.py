"""A word list's format is decided for the whole file, and no entry is cut to a stub."""

import pytest


@pytest.fixture
def cut(breakeven, tmp_path):
    def run(word_list, text, name="words.txt", code=0):
        (tmp_path / name).write_text(word_list, encoding="utf-8")
        (tmp_path / "text.txt").write_text(text, encoding="utf-8")
        return breakeven.exits(code, "segment", "--dict", name, "text.txt")

    return run


@pytest.mark.parametrize(
    "word_list",
    [
        "\ufeff起源\r\n\r\n 研究生 \r\n生命\u3000\r\n起源",
        "起源 12 n\n研究生\u30003\n生命 nz\n",
        "起源 n 12 v 3\n研究生\n生命\n",
        "起源\tqi yuan\t12\n研究生\n生命\t3\n",
        "起源/null\n研究生/学生,硕士\n生命/null/0\n",
        "起源/n\n研究生/n\n生命\n",
        '词,次数\n起源,100\n研究生,"1,500"\n生命,n\n',
        "起源;7\n研究生; 3\n生命\n",
        '"起源"\n"研究生"\n"生命"\n',
        "# my own words\n起源\n研究生\n生命\n",
    ],
)
def test_lists_of_every_shape(cut, word_list):
    assert cut(word_list, "研究生起源生命").stdout == "研究生 起源 生命\n"


def test_a_csv_files_cells_may_hold_anything(cut):
    assert cut('起源,来历\n"a""b,c",符号\n', 'a"b,c起源', name="words.csv").stdout == 'a"b,c 起源\n'
    assert "words.txt:1: most of its entries look like" in cut("起源,来历\n", "", code=2).stderr


@pytest.mark.parametrize(
    "word_list",
    [
        "New York 10 ns\n我们\n",
        "New York\n我们\n",
        "New 10\n我们\n",
        "New dog 10 n\n我们 3 r\n",
        "New\u00a0York\n我们\n",
    ],
)
def test_an_entry_with_white_space_is_skipped_and_counted(cut, word_list):
    done = cut(word_list, "我们读Newton")
    assert done.stdout == "我们 读 Newton\n"
    assert "skipped entries with white space inside: 1, such as 'New" in done.stderr


def test_slashes_and_commas_stay_in_a_list_that_does_not_use_them(cut):
    assert (
        cut("A/B测试\nTCP/IP\n1/2\n", "Apple的A/B测试用TCP/IP，15人").stdout == "Apple 的 A/B测试 用 TCP/IP ， 15 人\n"
    )
    assert cut("和/或\n起源\n生命\n一,2\n", "和/或一,2").stdout == "和/或 一,2\n"
    assert cut("km/h 3 q\n/ 1 x\n", "km/h/kmart").stdout == "km/h / kmart\n"
    assert cut("km/h/null\n起源/null\nTCP/IP\n", "km/h TCP/IP").stdout == "km/h TCP/IP\n"


@pytest.mark.parametrize(
    "word_list",
    [
        '{"研究":1}',
        '[\n "研究",\n "生命"\n]',
        "12 研究\n3 生命\n",
        "0,研究,12\n1,生命,3\n",
        "研究:12\n",
        "研究，12\n",
        "('研究', 12)\n",
        "yanjiu\t研究\n",
        "研究\t生命\t起源\t我们\t文件\n",
    ],
)
def test_a_list_in_another_format_is_refused(cut, word_list):
    assert "each line should start with a word" in cut(word_list, "研究", code=2).stderr
