"""A MediaWiki export as a corpus. The real ones are compared with mwparserfromhell."""

import bz2
import html
import re
import urllib.parse
from xml.sax.saxutils import escape

import pytest
import scipy.sparse
from lxml import etree

from support import read_tensors, real_files, rows_of, smoke_run

SITE = """<siteinfo><namespaces><namespace key="0" case="first-letter"/><namespace key="1">Talk</namespace></namespaces>
</siteinfo>"""


def page(title, *texts, space="<ns>0</ns>", redirect=""):
    revisions = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in texts)
    return f"<page><title>{escape(title)}</title>{space}{redirect}{revisions}</page>\n"


def export(*pages):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{SITE}\n{"".join(pages)}</mediawiki>'


PETS = export(
    page("Cat", "old words", "'''Cats''' chase [[mouse|mice]].{{cite|never}}"),
    page("Talk:Cat", "chatter", space="<ns>1</ns>"),
    page("Kitty", "#REDIRECT [[Cat]]", redirect='<redirect title="Cat"/>'),
    page("R&D", "Żuk<ref>unseen</ref>"),
)
PET_TERMS = {"Cat": {"cats", "chase", "mice"}, "R&D": {"żuk"}}


def terms_by_document(breakeven, *corpus):
    flags = ["--no-stem", "--stop-words", "none", "--weighting", "sklearn", "--allow-uncut", "--format", "npz"]
    breakeven.ok("tfidf", *corpus, *flags, "--out", "out")
    terms, names = (
        (breakeven.folder / "out" / name).read_text("utf-8").split("\n")[:-1] for name in ("terms.txt", "documents.txt")
    )
    matrix = scipy.sparse.load_npz(breakeven.folder / "out/tfidf.npz")
    return {name: {terms[column] for column in row.indices} for name, row in zip(names, matrix, strict=True)}


def links_of(breakeven, *corpus):
    breakeven.ok("ssi", "train", *corpus, "--model", "m.st", "--epochs", 1, "--dimensions", 4, "--allow-uncut")
    tensors = read_tensors(breakeven.folder / "m.st")
    names = tensors["documents"].tobytes().decode().split("\n")
    return {
        (names[source], names[target]) for part in ("known", "held_out") for source, target in tensors[f"links.{part}"]
    }


@pytest.mark.parametrize(
    "data",
    [
        PETS.encode(),
        bz2.compress(PETS.encode()),
        PETS.replace("\n", "\r\n").encode("utf-16"),
        f'<?xml version="1.0" encoding="ISO-8859-2"?>\n<!-- saved -->\n{PETS}'.encode("iso-8859-2"),
        re.sub('<ns>.</ns>|<redirect title="Cat"/>', "", PETS).encode(),
        PETS.replace(' title="Cat"', "").encode(),
    ],
    ids=["plain", "bzip2", "utf-16", "declared", "oldest schema", "redirect without a target"],
)
def test_an_article_is_a_document(breakeven, tmp_path, data):
    (tmp_path / "dump").write_bytes(data)
    assert terms_by_document(breakeven, "dump") == PET_TERMS


def test_exports_keep_their_place_among_other_files(breakeven, tmp_path):
    (tmp_path / "all").mkdir()
    files = {"a": "one", "b": PETS, "c": "<mediawikis>two</mediawikis>", "d": export(page("Dog", "three")), "e": "four"}
    for name, text in files.items():
        (tmp_path / "all" / name).write_text(text, encoding="utf-8")
    expected = {"a": {"one"}, **PET_TERMS, "c": {"mediawikis", "two"}, "Dog": {"three"}, "e": {"four"}}
    assert list(terms_by_document(breakeven, "all").items()) == list(expected.items())
    assert list(terms_by_document(breakeven, "all/b", "--lines")) == list("1234567")


def test_more_exports_than_a_process_may_hold_open(breakeven, tmp_path):
    (tmp_path / "all").mkdir()
    for number in range(300):
        (tmp_path / f"all/{number}.bz2").write_bytes(bz2.compress(export(page(f"P {number}", f"w{number}")).encode()))
    done = breakeven.ok("tfidf", "all", "--out", "out", prefix=["prlimit", "--nofile=64"])
    assert done.stdout.startswith("300 documents, 300 terms")


def write_ring(folder):
    """Each article links to the next, in another way, and in the second file too."""
    ways = ["[[P {0}]]", "[[p_{0}#Part|x]]", "{{{{box|[[To {0}]]}}}}", "<ref>[[Twice to {0}]]</ref>"]
    no_links = "[[Circle]] [[Missing]] [[Talk:P 0]] [[#Top]] <!-- [[P 0]] --> <nowiki>[[P 0]]</nowiki>"
    pages = [page("Circle", "", redirect='<redirect title="Circle"/>'), page("Talk:P 0", "[[P 5]]", space="<ns>1</ns>")]
    for i in range(200):
        pages += [
            page(f"P {i}", f"w{i} w{i + 1} [[P {i}]] {no_links} " + ways[i % 4].format((i + 1) % 200) * 2),
            page(f"To {i}", "", redirect=f'<redirect title="P {i}"/>'),
            page(f"Twice to {i}", f"#WEITERLEITUNG [[to {i}]]", redirect="<redirect/>"),
        ]
    (folder / "ring.xml").write_text(export(*pages))
    (folder / "1.bz2").write_bytes(bz2.compress(export(*pages[:300]).encode()))
    (folder / "2.bz2").write_bytes(bz2.compress(export(*pages[300:]).encode()))


def test_links_go_through_redirects_and_across_files(breakeven, tmp_path):
    write_ring(tmp_path)
    assert links_of(breakeven, "1.bz2", "2.bz2") == {(f"P {i}", f"P {(i + 1) % 200}") for i in range(200)}
    backwards = {(f"P {i + 1}", f"P {i}") for i in range(199)}
    (tmp_path / "own.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in sorted(backwards)))
    assert links_of(breakeven, "ring.xml", "--links", "own.tsv") == backwards


def test_the_study_runs_on_an_export_or_its_head(breakeven, tmp_path):
    write_ring(tmp_path)
    run = smoke_run("ssi", backend="seq", variant="tuned", scope="resident", head="all,150")
    breakeven.ok(*run, "--input", "ring.xml", "--repetitions", 1)
    assert [row["status"] for row in rows_of(tmp_path)] == ["ok"] * 2


def test_what_is_no_whole_export_is_refused(breakeven, tmp_path):
    (tmp_path / "cut.xml").write_text(PETS.removesuffix("</mediawiki>"), encoding="utf-8")
    (tmp_path / "plain.txt").write_text("words")
    (tmp_path / "talk.xml").write_text(export(page("Talk:Cat", "chatter", space="<ns>1</ns>")))
    assert "cut.xml: line 7" in breakeven.refusal("tfidf", "cut.xml", "--out", "out")
    assert "has no articles" in breakeven.refusal("tfidf", "talk.xml", "--out", "out")
    assert "plain.txt: only a MediaWiki export has links" in breakeven.refusal(
        "ssi", "train", "plain.txt", "--model", "m"
    )
    assert "need --links" in breakeven.refusal("ssi", "train", "plain.txt", "--lines", "--model", "m")


class Oracle:
    """An export as lxml and mwparserfromhell read it, under the manual's rules for what is shown."""

    UNSHOWN = frozenset(
        {"ref", "references", "gallery", "imagemap", "math", "timeline", "includeonly", "mapframe", "maplink"}
    )
    JOINING = frozenset({"b", "i", "sub", "sup", "small", "big", "span", "u", "s", "code", "tt", "font", "nowiki"})

    def __init__(self, data):
        self.parser = pytest.importorskip("mwparserfromhell")
        root = etree.fromstring(data)
        names = {each.get("key"): each.text for each in root.iterfind(".//{*}namespace")}
        self.unshown = re.compile(
            rf"\s*((?i:file|image|category|{names['6']}|{names['14']})\s*|[a-z]{{2,3}}(-[a-z-]+)?|simple):"
        )
        self.articles, self.redirects = {}, {}
        for each in root.iterfind("{*}page[{*}ns='0']"):
            if (redirect := each.find("{*}redirect")) is not None:
                self.redirects[each.findtext("{*}title")] = redirect.get("title")
            else:
                text = each.findall("{*}revision/{*}text")[-1].text or ""
                self.articles[each.findtext("{*}title")] = self.parser.parse(text, skip_style_tags=True)

    def text_of(self, code):
        return "".join(map(self.text_of_node, code.nodes)) if code else ""

    def text_of_node(self, node):
        nodes = self.parser.nodes
        if isinstance(node, nodes.Wikilink):
            return " " if self.unshown.match(str(node.title)) else self.text_of(node.text or node.title)
        if isinstance(node, nodes.Tag):
            name = str(node.tag).lower()
            around = "" if name in self.JOINING else " "
            return " " if name in self.UNSHOWN else around + self.text_of(node.contents) + around
        if isinstance(node, nodes.ExternalLink | nodes.Heading):
            return f" {self.text_of(node.title)} "
        if isinstance(node, nodes.Text):
            return re.sub("'{5}|'{2,3}|__[A-Z]+__", "", node.value)
        return (
            node.normalize() if isinstance(node, nodes.HTMLEntity) else "" if isinstance(node, nodes.Comment) else " "
        )

    def links(self):
        def article_of(link):
            title = urllib.parse.unquote(html.unescape(str(link.title))).partition("#")[0].replace("\u200e", "")
            title = " ".join(title.replace("_", " ").split()).removeprefix(":").strip()
            title = title[:1].upper() + title[1:]
            for _ in range(3):
                title = self.redirects.get(title, title)
            return title

        def links_in(code):
            galleries = [self.parser.parse(str(tag.contents)) for tag in code.ifilter_tags() if tag.tag == "gallery"]
            return [link for each in [code, *galleries] for link in each.ifilter_wikilinks()]

        pairs = {(name, article_of(link)) for name, code in self.articles.items() for link in links_in(code)}
        return {(source, target) for source, target in pairs if target in self.articles and target != source}


@pytest.mark.real_data("wikipedia-dumps")
@pytest.mark.parametrize("dump", ["enwiki", "smallwiki", "sample-pages"])
def test_a_real_export_has_mwparserfromhells_links_and_nearly_its_terms(breakeven, tmp_path, dump):
    [data] = [data for name, data in real_files("wikipedia-dumps").items() if f"/{dump}" in name]
    (tmp_path / "dump").write_bytes(data)
    oracle = Oracle(bz2.decompress(data) if data.startswith(b"BZh") else data)
    # mwparserfromhell gives up before the end of one table, whose rows and cells never close.
    missed = {("Livonejis ordyna magistris", target) for target in ("Gothards Ketlers", "Gerhards fon Jorke")}
    assert links_of(breakeven, "dump") - missed == oracle.links()

    ours = terms_by_document(breakeven, "dump")
    assert list(ours) == list(oracle.articles)
    lines = (oracle.text_of(code).replace("\n", " ") + "\n" for code in oracle.articles.values())
    (tmp_path / "theirs.txt").write_text("".join(lines), encoding="utf-8")
    pairs = list(zip(ours.values(), terms_by_document(breakeven, "theirs.txt", "--lines").values(), strict=True))
    # The two read broken markup in different ways. mwparserfromhell then keeps tags and attributes as text.
    assert sum(one == other for one, other in pairs) > 0.98 * len(pairs)
    assert sum(len(one - other) for one, other in pairs) < 0.001 * sum(len(other) for _, other in pairs)
