"""Users' text stays text in Markdown, in legends and in CSV files."""

import pytest
from matplotlib.figure import Figure

from breakeven_plots.command import exit_code_of
from breakeven_plots.figures.style import add_legend
from breakeven_plots.files import csv_cell, write_bytes
from breakeven_plots.pages import markdown_text


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("~~gone~~", r"\~\~gone\~\~"),
        ("~~~ draft", r"\~\~\~ draft"),
        ("$x$", r"\$x\$"),
        ("__init__ of a_b", r"\_\_init\_\_ of a_b"),
        ("> quoted > once", r"\> quoted > once"),
        ("- item", r"\- item"),
        ("+ item", r"\+ item"),
        ("---", r"\---"),
        ("1. first", r"1\. first"),
        ("12) twelfth", r"12\) twelfth"),
        ("    code\n\x1b# title", r"code \# title"),
        ("-1.5 to 2.5", "-1.5 to 2.5"),
    ],
)
def test_markup_is_escaped(text, escaped):
    assert markdown_text(text) == escaped


def test_a_legend_shows_every_label():
    labels = ["_mm256 gather", "plain loop", "_nolegend_"]
    axes = Figure().add_subplot()
    handles = [axes.plot([], [], label=label)[0] for label in labels]
    assert [text.get_text() for text in add_legend(axes, handles).get_texts()] == labels


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        ("-2+3", "'-2+3"),
        ("\x01 +A1", "'\x01 +A1"),
        ("@SUM(1,2)", '"\'@SUM(1,2)"'),
        ("a;=1", '"a;=1"'),
        ('a "b"', '"a ""b"""'),
        ("-inf", "'-inf"),
        ("-2", "-2"),
        ("-1.5e-3", "-1.5e-3"),
        (-2.5, "-2.5"),
        (None, ""),
    ],
)
def test_no_cell_is_a_formula_and_numbers_stay_numbers(cell, written):
    assert csv_cell(cell) == written


def test_a_rewritten_file_keeps_its_permissions(tmp_path):
    (tmp_path / "page").touch(0o600)
    write_bytes(tmp_path / "page", b"new")
    assert (tmp_path / "page").stat().st_mode & 0o777 == 0o600


def test_a_failure_is_not_taken_for_a_slowdown():
    assert exit_code_of(lambda: 1 / 0) == 3
