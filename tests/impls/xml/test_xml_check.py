"""The full check of well-formedness, as a user of `breakeven xml` meets it."""

import json

import pytest
from xml_oracle import json_lines

from support import on_ranks

BEFORE = b"<r>" + b"<p>text</p>\n" * 3000
AFTER = b"<p>text</p>\n" * 3000 + b"</r>"
FAULTS = [
    (b"<a x='1' x='2'/>", "column 10: duplicate attribute x"),
    (b"R&D", "column 2: '&' must start a reference"),
    (b"&copy;", "column 1: the entity &copy; is not declared"),
    (b"caf\xe9 ", "column 4: this is not UTF-8"),
    (bytes(4096), "column 1: XML does not allow this control character"),
    (b"<2nd/>", "column 2: a name cannot start with '2'"),
    (b"x]]>", "column 2: ']]>' may only end a CDATA section"),
    (b"<!-- x -- y -->", "column 8: a comment cannot hold '--'"),
    (b"<?xml version='1.0'?>", "column 1: an XML declaration must be the very start"),
]
CAUSES = [message for _, message in FAULTS]


@pytest.mark.parametrize(("fault", "message"), FAULTS, ids=CAUSES)
def test_every_mode_names_the_same_fault(breakeven, tmp_path, fault, message):
    (tmp_path / "bad.xml").write_bytes(BEFORE + fault + AFTER)
    for mode in ([], ["--dump"], ["--select", "//none"], ["--backend", "seq", "--piece", 5], ["--variant", "paper"]):
        assert f"bad.xml: line 3001, {message}" in breakeven.refusal("xml", "bad.xml", *mode)
    with (tmp_path / "bad.xml").open() as piped:
        assert f"standard input: line 3001, {message}" in breakeven.refusal("xml", stdin=piped)
    assert breakeven.exits(2, "xml", "bad.xml", "--select", "//p").stdout == "text\n" * 3000
    assert json.loads(breakeven.ok("xml", "bad.xml", "--no-check").stdout)["elements"] > 6000


@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize("where", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_ranks_name_the_same_fault(breakeven, tmp_path, variant, where):
    arguments = ["xml", "bad.xml", "--backend", "mpi", "--variant", variant, "--ranks-on", where]
    for fault, message in FAULTS[::4]:
        # Two ranks part at the fault.
        (tmp_path / "bad.xml").write_bytes(BEFORE + fault + AFTER)
        assert f"line 3001, {message}" in breakeven.refusal(*arguments, **on_ranks(breakeven, 2))
    breakeven.ok(*arguments, "--no-check", **on_ranks(breakeven, 2))


@pytest.mark.parametrize("doctype", ["", "<!DOCTYPE 番地２>", "<!DOCTYPE 番地２ [<!ENTITY ឈ '<ឈ/>'>]>"])
def test_the_root_and_the_dtd_have_the_fifth_editions_names(breakeven, tmp_path, doctype):
    child = "&ឈ;" if "ENTITY" in doctype else "<ឈ/>"
    (tmp_path / "n.xml").write_text(f"{doctype}<番地２ ክ='1'>{child}</番地２>")
    assert json_lines(breakeven.ok("xml", "n.xml", "--dump").stdout) == [
        {"id": 0, "parent": None, "name": "番地２", "attributes": {"ክ": "1"}},
        {"id": 1, "parent": 0, "name": "ឈ", "attributes": {}},
    ]


def chain(depth, use):
    if use == "parameter":
        links = "".join(f"<!ENTITY % e{i} '&#37;e{i - 1};'>" for i in range(1, depth))
        return f"<!DOCTYPE r [<!ENTITY % e0 ''>{links}%e{depth - 1};]><r/>"
    links = "".join(f"<!ENTITY e{i} '&e{i - 1};'>" for i in range(1, depth))
    root = f"<r>&e{depth - 1};</r>" if use == "text" else f"<r a='&e{depth - 1};'/>"
    return f"<!DOCTYPE r [<!ENTITY e0 'x'>{links}]>{root}"


@pytest.mark.parametrize("use", ["text", "value", "parameter"])
def test_entities_nest_to_a_limit(breakeven, tmp_path, use):
    (tmp_path / "c.xml").write_text(chain(256, use))
    breakeven.ok("xml", "c.xml")
    for depth in (257, 50000):
        (tmp_path / "c.xml").write_text(chain(depth, use))
        assert "entities are nested more than 256 deep" in breakeven.refusal("xml", "c.xml")


def test_defaults_count_towards_the_cap_on_growth(breakeven, tmp_path):
    (tmp_path / "d.xml").write_text(f"<!DOCTYPE r [<!ATTLIST a b CDATA '{'x' * 100000}'>]><r>{'<a/>' * 100000}</r>")
    assert "expand to more than 100 times" in breakeven.refusal("xml", "d.xml")


def test_a_content_model_may_nest_deeply(breakeven, tmp_path):
    (tmp_path / "m.xml").write_text(f"<!DOCTYPE r [<!ELEMENT r {'(' * 1000000}a{')' * 1000000}>]><r/>")
    breakeven.ok("xml", "m.xml")


@pytest.mark.parametrize("subset", ["", "<!ENTITY e ''>"])
def test_long_tokens_anywhere(breakeven, tmp_path, subset):
    long = "x" * 3000000
    prolog = f"<!--{long}--><?{long} {long}?><!DOCTYPE r SYSTEM '{long}' [<!ENTITY % p '{long}'>{subset}]>"
    (tmp_path / "l.xml").write_text(f"{prolog}<r a='{long}'><b a='{long}'/><?{long}?></r>")
    with (tmp_path / "l.xml").open() as piped:
        assert breakeven.ok("xml", "--select", "//@a", stdin=piped).stdout == f"{long}\n" * 2


def test_a_document_that_is_deeper_than_a_piece_is_long(breakeven, tmp_path):
    (tmp_path / "deep.xml").write_text("<r>" + "".join("<a>" * n + "<b/>" + "</a>" * n for n in (300, 5, 900)) + "</r>")
    small = ("xml", "deep.xml", "--variant", "paper", "--piece", 64)
    assert json.loads(breakeven.ok(*small).stdout) == {"elements": 1209, "attributes": 0, "max_depth": 902}
    assert breakeven.ok(*small, "--dump").stdout == breakeven.ok("xml", "deep.xml", "--dump").stdout
