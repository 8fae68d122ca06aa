"""`breakeven xml --records`, and predicates, against lxml."""

import csv
import gzip
import io
import json
import random
from xml.sax.saxutils import escape, quoteattr

import pytest
from lxml import etree

from support import on_ranks

TEXTS = ["x", "x", "y", " ", "é中😀", '"q"', "a,b", "<&>", "\n", "\\", "\t"]
WIKI = """<mediawiki>
  <page><title>Oslo &amp; Bergen</title><ns>0</ns><revision><text>Two "cities"
in Norway</text></revision></page>
  <page><title>Talk:Oslo</title><ns>1</ns><revision><text>Chatter</text></revision></page>
  <page><title>Rome</title><ns>0</ns><revision><text/></revision></page>
  <page><title>Lima</title><ns>0</ns></page>
</mediawiki>"""
PAGES = ["--records", "//page[ns='0']", "--field", "title=title", "--field", "text=revision/text"]


def random_element(chance, depth):
    name = chance.choice("abc")
    attributes = "".join(f" {key}={quoteattr(chance.choice(TEXTS))}" for key in "kv" if chance.random() < 0.5)
    content = ""
    for _ in range(chance.randrange(5 if depth > 0 else 2)):
        text = chance.choice(TEXTS)
        leaves = [escape(text), escape(text), f"<![CDATA[{text}]]>", "<!--</a>-->", "&#120;", "<?p </b>?>"]
        content += random_element(chance, depth - 1) if depth > 0 and chance.random() < 0.6 else chance.choice(leaves)
    return f"<{name}{attributes}>{content}</{name}>" if content else f"<{name}{attributes}/>"


def random_steps(chance):
    predicates = ["", "", "", "", "[@k]", "[@k='x']", "[b]", "[a='x']", "[.='x']", "[c][@v='x']", "[*='y']", "[@*='y']"]
    steps = [chance.choice("abc*") + chance.choice(predicates) for _ in range(chance.randint(1, 2))]
    return chance.choice(["/", "/", "//"]).join(steps)


def random_field(chance):
    return chance.choice([".", "@k", "{}", "{}", "{}/@v", ".//{}", ".//@k"]).format(random_steps(chance))


def string_value(match):
    return str(match) if isinstance(match, str) else match.xpath("string()")


def first_text(record, path):
    return next(map(string_value, record.xpath(path)), None)


def lines_of(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


@pytest.mark.parametrize("backend", ["seq", "omp", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_records_and_selections_equal_lxmls(breakeven, tmp_path, backend):
    found = 0
    for seed in range(4 if backend == "cuda" else 60):
        chance = random.Random(seed)
        document = "<r>" + "".join(random_element(chance, 4) for _ in range(chance.choice([3, 300]))) + "</r>"
        (tmp_path / "in.xml").write_text(document, encoding="utf-8")
        tree = etree.fromstring(document)
        path = chance.choice(["//", "//", "/r/", "/*[a]/"]) + random_steps(chance)
        fields = {f"f{number}": random_field(chance) for number in range(3)}
        # Small pieces cut most records in two.
        command = ["xml", "in.xml", "--backend", backend, *chance.choice([[], ["--piece", 64], ["--piece", 1000]])]
        flags = [flag for name, field in fields.items() for flag in ("--field", f"{name}={field}")]
        records = [{name: first_text(record, field) for name, field in fields.items()} for record in tree.xpath(path)]
        assert lines_of(breakeven.ok(*command, "--records", path, *flags).stdout) == records, (seed, path, fields)
        path += chance.choice(["", "", "/@k"])
        selected = lines_of(breakeven.ok(*command, "--select", path, "--json").stdout)
        assert selected == list(map(string_value, tree.xpath(path))), (seed, path)
        found += len(records)
    assert found > 0


def test_long_running_text_equals_lxmls(breakeven, tmp_path):
    chance = random.Random(1)
    tokens = [
        "&lt;",
        "&gt;",
        "&amp;",
        "&apos;",
        "&quot;",
        "&#10;",
        "&#x4e2d;",
        '"',
        "\\",
        "\n",
        "\t",
        "\r\n",
        "é",
        "w" * 31,
    ]
    weights = [[chance.random() ** 6 for _ in tokens] for _ in range(60)]
    texts = ["".join(chance.choices(tokens, own, k=chance.choice([20, 9000]))) for own in weights]
    document = ("<r>" + "".join(f"<t>{text}</t>" for text in texts) + "</r>").encode()
    (tmp_path / "in.xml").write_bytes(document)
    printed = breakeven.ok("xml", "in.xml", "--records", "//t", "--field", "t=.").stdout
    assert lines_of(printed) == [{"t": element.text} for element in etree.fromstring(document)]


def test_pages_as_json_as_csv_and_from_a_compressed_file(breakeven, tmp_path):
    (tmp_path / "dump.xml").write_text(WIKI)
    (tmp_path / "dump.xml.gz").write_bytes(gzip.compress(WIKI.encode()))
    pages = [("Oslo & Bergen", 'Two "cities"\nin Norway'), ("Rome", ""), ("Lima", None)]
    for name in ("dump.xml", "dump.xml.gz"):
        assert lines_of(breakeven.ok("xml", name, *PAGES).stdout) == [{"title": a, "text": b} for a, b in pages]
    table = breakeven.ok("xml", "dump.xml", *PAGES, "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(table))) == [["title", "text"], *([a, b or ""] for a, b in pages)]
    assert table.endswith('Rome,""\nLima,\n')


def test_a_field_that_no_record_has_gets_a_note(breakeven, tmp_path):
    (tmp_path / "dump.xml").write_text(WIKI)
    notes = breakeven.ok("xml", "dump.xml", *PAGES, "--field", "body=text").stderr
    assert notes == "breakeven: note: the field 'body' is null in every record\n"


def test_ranks_print_the_same_records(breakeven, tmp_path):
    (tmp_path / "dump.xml").write_text(WIKI)
    printed = breakeven.ok("xml", "dump.xml", *PAGES, "--backend", "mpi", "--ranks-on", "cpu", **on_ranks(breakeven, 3))
    assert printed.stdout == breakeven.ok("xml", "dump.xml", *PAGES).stdout


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_the_records_feed_tfidf(breakeven, tmp_path, kind):
    (tmp_path / "dump.xml").write_text(WIKI)
    with breakeven.start("xml", "dump.xml", *PAGES, "--format", kind) as records:
        breakeven.ok("tfidf", "-", "--column", "text", "--id-column", "title", "--out", "out", stdin=records.stdout)
    assert (tmp_path / "out/documents.txt").read_text() == "Oslo & Bergen\nRome\nLima\n"
    assert "norwai\n" in (tmp_path / "out/terms.txt").read_text()


def test_a_formula_stays_text_in_csv(breakeven, tmp_path):
    (tmp_path / "in.xml").write_text("<r><a v='=1+1'/><a v='-3.5'/></r>")
    printed = breakeven.ok("xml", "in.xml", "--records", "//a", "--field", "v=@v", "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(printed))) == [["v"], ["'=1+1"], ["-3.5"]]


@pytest.mark.parametrize(
    ("records", "field", "cause"),
    [
        ("//a[1]", "x=.", "a position"),
        ("//a[last()]", "x=.", "the function last()"),
        ("//a[@k='1' and @v='2']", "x=.", "the operator 'and'"),
        ("//a[@k!='1']", "x=.", "the operator '!='"),
        ("//a[b=0]", "x=.", "a comparison with a number"),
        ("//a[b/c='0']", "x=.", "a path within a predicate"),
        ("//a|//b", "x=.", "a union"),
        ("//a", "x=../b", "the parent step"),
        ("//a", "x=text()", "the function text()"),
        ("//a", "x=ancestor::b", "the axis ancestor::"),
        ("//a", "x=/b", "relative to its record"),
        ("//a/@k", "x=.", "a path of elements"),
        ("//a", "title", "NAME=PATH"),
    ],
)
def test_the_rest_of_xpath_is_refused_by_name(breakeven, tmp_path, records, field, cause):
    (tmp_path / "in.xml").write_text("<a/>")
    assert cause in breakeven.refusal("xml", "in.xml", "--records", records, "--field", field)


def test_the_records_before_a_fault_are_whole(breakeven, tmp_path):
    (tmp_path / "in.xml").write_text("<r>" + "<a>x</a>" * 1000 + "<a>&broken;</a></r>")
    done = breakeven.exits(2, "xml", "in.xml", "--records", "//a", "--field", "t=.", "--no-check")
    assert lines_of(done.stdout) == [{"t": "x"}] * 1000
    assert "broken" in done.stderr
