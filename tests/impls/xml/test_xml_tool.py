"""`breakeven xml`, as a user runs it."""

import bz2
import gzip
import json
import lzma
import random
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from xml_oracle import json_lines, read_with_expat

from support import NO_GPU, on_ranks, peak_kilobytes, real_files

EXAMPLE = """<?xml version="1.0"?>
<lib xmlns="urn:x">
 <book id='1' note="a > b&#10;&quot;c&quot;\r\n\td"
 ><title>R&amp;D <i>in</i><![CDATA[ <b>&amp;]]]><!-- <no/> --></title></book>
 <shelf><book id="2"><title>Two\r\nlines é&#x4e2d;</title></book><title/></shelf>
</lib>
"""
SUMMARY = {"elements": 8, "attributes": 4, "max_depth": 4}


@pytest.fixture
def example(tmp_path):
    (tmp_path / "a.xml").write_bytes(EXAMPLE.encode())
    return "a.xml"


def random_document(seed, elements):
    dice = random.Random(seed)
    texts = [
        "x",
        "é中",
        "&lt;",
        "&#13;",
        "\r\n",
        "\r",
        "]] >",
        '"\\',
        "<![CDATA[<a>\r\n&]]]>",
        "<!-- <b> -->",
        "<?p <a>?>",
    ]
    parts, open_names = ["<a>"], ["a"]
    for _ in range(elements):
        name = dice.choice("ab")
        parts.append(f"<{name}" + dice.choice(["", " k='>'", ' j="&amp;\n" k="\\"']) + ">")
        open_names.append(name)
        while len(open_names) > 1 and dice.random() < 0.3 + len(open_names) / 20:
            parts += [*dice.choices(texts, k=dice.randrange(12)), f"</{open_names.pop()}>"]
    return "".join([*parts, *(f"</{name}>" for name in reversed(open_names))]).encode()


def expect_expats_output(breakeven, path, *arguments, **options):
    elements, texts = read_with_expat(path.read_bytes())
    assert json_lines(breakeven.ok("xml", path, "--dump", *arguments, **options).stdout) == elements
    selected = breakeven.ok("xml", path, "--select", "//b", "--json", *arguments, **options).stdout
    assert json_lines(selected) == [
        text for element, text in zip(elements, texts, strict=True) if element["name"] == "b"
    ]


def test_the_summary_and_the_dump(breakeven, example):
    assert json.loads(breakeven.ok("xml", example).stdout) == SUMMARY
    for flag in ("--check", "--no-check"):
        assert json.loads(breakeven.ok("xml", example, flag).stdout) == SUMMARY
    assert json_lines(breakeven.ok("xml", example, "--dump").stdout)[:3] == [
        {"id": 0, "parent": None, "name": "lib", "attributes": {"xmlns": "urn:x"}},
        {"id": 1, "parent": 0, "name": "book", "attributes": {"id": "1", "note": 'a > b\n"c"  d'}},
        {"id": 2, "parent": 1, "name": "title", "attributes": {}},
    ]


@pytest.mark.parametrize(
    ("path", "matches"),
    [
        ("/lib/book/title", ["R&D in <b>&amp;]"]),
        ("//title", ["R&D in <b>&amp;]", "Two\nlines é中", ""]),
        ("/lib/*/title", ["R&D in <b>&amp;]", ""]),
        ("//shelf//title", ["Two\nlines é中", ""]),
        ("//book/@id", ["1", "2"]),
        ("/lib/shelf//@*", ["2"]),
        ("//@xmlns", ["urn:x"]),
        ("/lib/book//*", ["R&D in <b>&amp;]", "in"]),
        ("/book", []),
    ],
)
def test_select(breakeven, example, path, matches):
    assert json_lines(breakeven.ok("xml", example, "--select", path, "--json").stdout) == matches
    assert breakeven.ok("xml", example, "--select", path).stdout == "".join(f"{text}\n" for text in matches)


@pytest.mark.parametrize("path", ["title", "", "/", "//a/", "//a[1]", "//a/text()", "//@a/b", "/a|/b", "///a", "/a/.."])
def test_other_paths_are_refused(breakeven, example, path):
    assert "Paths look like" in breakeven.refusal("xml", example, "--select", path)


@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize("piece", [1, 23, 1000, 100000])
def test_output_does_not_depend_on_the_cuts(breakeven, tmp_path, variant, piece):
    (tmp_path / "r.xml").write_bytes(random_document(piece, 3000))
    expect_expats_output(breakeven, tmp_path / "r.xml", "--variant", variant, "--piece", piece, "--threads", 3)


def test_nested_matches_beyond_memory_wait_in_a_file(breakeven, tmp_path):
    inner = [f"{i:020}" for i in range(600000)]
    (tmp_path / "n.xml").write_text("<a><a>" + "".join(f"<a>{text}</a>" for text in inner) + "</a>!</a>")
    lines = breakeven.ok("xml", "n.xml", "--select", "//a").stdout.splitlines()
    assert lines == ["".join(inner) + "!", "".join(inner), *inner]


def zstd(data):
    if not shutil.which("zstd"):
        pytest.skip("zstd is not installed")
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd])
def test_compressed_streams_from_a_file_and_a_pipe(breakeven, tmp_path, compress):
    data = compress(EXAMPLE.encode()[:100]) + compress(EXAMPLE.encode()[100:])
    (tmp_path / "packed").write_bytes(data)
    assert json.loads(breakeven.ok("xml", "packed").stdout) == SUMMARY
    piped = subprocess.run([breakeven.path, "xml"], input=data, capture_output=True, check=True)
    assert json.loads(piped.stdout) == SUMMARY
    (tmp_path / "cut").write_bytes(data[:-40])
    assert "breakeven: cut: " in breakeven.refusal("xml", "cut")


@pytest.mark.parametrize(
    ("codec", "declared", "text"),
    [
        ("utf-8-sig", "UTF-8", "é中"),
        ("utf-16", "UTF-16", "é中😀"),
        ("utf-16-be", "utf-16", "é中"),
        ("utf-32", "UTF-32", "😀"),
        ("latin-1", "ISO-8859-1", "é"),
        ("cp1251", "windows-1251", "Ж"),
        ("shift_jis", "Shift_JIS", "表示"),
        ("gb18030", "GB18030", "中文"),
        ("cp037", "IBM037", "é"),
    ],
)
def test_encodings(breakeven, tmp_path, codec, declared, text):
    body = "x" * 70001 + text * 30000
    (tmp_path / "e.xml").write_bytes(f"<?xml version='1.0' encoding='{declared}'?><a>{body}</a>".encode(codec))
    assert breakeven.ok("xml", "e.xml", "--select", "/a").stdout == body + "\n"


@pytest.mark.parametrize(
    ("document", "option", "message"),
    [
        (b"<a>\n<\xc3\xa9></b>", [], "line 2, column 4: mismatched tag: </b> where <é> is open"),
        (b"<a>\r\n<b>", [], "line 2, column 4: the document ends before <b> is closed"),
        (b"", [], "line 1, column 1: the document is empty"),
        (b"a,b\n1,2\n", [], "line 1, column 1: this is not XML"),
        (b"<a>\n<b>\n</a>", ["--no-check"], "line 3, column 1: mismatched tag: </a> where <b> is open"),
        (b"<!DOCTYPE a [<!ENTITY e ''>]>", [], "line 1, column 30: the document ends before its root element does"),
        (b"<a><b>", ["--no-check"], "line 1, column 7: the document ends before <b> is closed"),
        (b"\xef\xbb\xbf<a><1/></a>", [], "line 1, column 5: a name cannot start with '1'"),
        ("<a>\n</b>".encode("utf-16"), [], "line 2, column 1: mismatched tag"),
        ("<a>\n </a>".encode("utf-16")[:-1], [], "line 2, column 5: this is not UTF-16LE"),
        (
            b"<?xml version='1.0' encoding='UTF-16'?><a/>",
            [],
            "line 1, column 1: the document declares the encoding UTF-16",
        ),
        (b"<?xml version='1.0' encoding='nonsense'?><a/>", [], "line 1, column 1: unknown encoding 'nonsense'"),
        (b"<a>\n x &y; </a>", ["--no-check", "--select", "/a"], "line 2, column 4: the entity &y; is not declared"),
        (b"<a>a & b</a>", ["--no-check", "--select", "/a"], "line 1, column 6: '&' must start a reference"),
        (b"<a>&#0;</a>", ["--no-check", "--select", "/a"], "line 1, column 4: &#0; is no character of XML"),
        (b"<a>caf\xe9</a>", ["--no-check", "--select", "/a"], "line 1, column 7: this is not UTF-8"),
        (
            b"<a>\x01</a>",
            ["--no-check", "--select", "/a"],
            "line 1, column 4: XML does not allow this control character",
        ),
        (b"<a><b c='' c=''/></a>", ["--no-check", "--dump"], "line 1, column 12: duplicate attribute c"),
        (b"<a>\n]]></a>", [], "line 2, column 1: ']]>' may only end a CDATA section"),
    ],
)
def test_an_error_gives_line_column_and_cause(breakeven, tmp_path, document, option, message):
    (tmp_path / "bad.xml").write_bytes(document)
    (tmp_path / "bad.gz").write_bytes(gzip.compress(document))
    for name in ("bad.xml", "bad.gz"):
        assert f"breakeven: {name}: {message}" in breakeven.refusal("xml", name, *option)


@pytest.mark.parametrize("fault", ["", "&am", "<", "<b c", "</x>", "<!--", "&no;</b></a>", "<b c/><b>3</b></b></a>"])
@pytest.mark.parametrize("engine", [[], ["--backend", "seq"], ["--variant", "paper"], ["--no-check"], ["--piece", 999]])
def test_all_that_precedes_a_fault_is_printed(breakeven, tmp_path, fault, engine):
    (tmp_path / "cut.xml").write_text("<a>" + "<b>1</b>" * 9000 + "<b>2" + fault)
    assert breakeven.exits(2, "xml", "cut.xml", "--select", "/a/b", "--json", *engine).stdout == '"1"\n' * 9000


def test_all_that_precedes_damage_is_printed(breakeven, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"<a>" + b"<b>1</b>" * 90000) + gzip.compress(b"</a>")[:12])
    assert breakeven.exits(2, "xml", "cut.gz", "--select", "//b").stdout.startswith("1\n" * 80000)
    (tmp_path / "own.xml").write_text("<!DOCTYPE a [<!ENTITY e '1'>]><a><b>&e;</b><b>&f;</b></a>")
    assert breakeven.exits(2, "xml", "own.xml", "--select", "//b").stdout == "1\n"
    (tmp_path / "two.xml").write_text("<a><b/></a><a><b/></a>")
    assert len(json_lines(breakeven.exits(2, "xml", "two.xml", "--dump").stdout)) == 2


def test_a_path_without_a_match_gets_a_note(breakeven, example):
    assert "nothing matches //titel" in breakeven.ok("xml", example, "--select", "//titel").stderr
    assert breakeven.ok("xml", example, "--select", "//title").stderr == ""


def test_an_unread_entity_in_a_default_is_kept(breakeven, tmp_path):
    subset = "<!ENTITY e 'E'><!ATTLIST a z CDATA 'p&u;&e;\"' t NMTOKENS ' &u;  x' z CDATA 'later' y CDATA '&e;'>"
    (tmp_path / "d.xml").write_text(f"<!DOCTYPE a SYSTEM 'a.dtd' [{subset}]><a/>")
    assert json.loads(breakeven.ok("xml", "d.xml", "--dump").stdout)["attributes"] == {
        "z": 'p&u;E"',
        "t": "&u; x",
        "y": "E",
    }


def test_bad_usage(breakeven, example):
    assert "none.xml" in breakeven.refusal("xml", "none.xml")
    assert "give one of them" in breakeven.refusal("xml", example, "--dump", "--select", "//a")
    assert "not both" in breakeven.refusal("xml", example, "--check", "--no-check")
    assert "--backend cuda" in breakeven.refusal("xml", example, "--backend", "cuda", env=NO_GPU)
    with Path("/dev/full").open("w") as full:
        assert "standard output" in breakeven.refusal("xml", example, "--dump", stdout=full)


@pytest.mark.parametrize("subset", ["", "[<!ENTITY own 'O&ouml;'>]"])
def test_an_entity_of_an_external_dtd_is_kept(breakeven, tmp_path, subset):
    own, expanded = ("&own;", "O&ouml;") if subset else ("", "")
    (tmp_path / "d.xml").write_text(
        f'<!DOCTYPE a SYSTEM "a.dtd" {subset}><a k="&uuml;\n&lt;{own}">&auml;&amp;{own}</a>'
    )
    (tmp_path / "a.dtd").write_text("<!ENTITY uuml 'fetched'>")
    dump = breakeven.ok("xml", "d.xml", "--dump")
    assert json.loads(dump.stdout)["attributes"] == {"k": f"&uuml; <{expanded}"}
    assert "&uuml; are kept as written" in dump.stderr
    assert ("expanded the document" in dump.stderr) == bool(subset)
    assert breakeven.ok("xml", "d.xml", "--select", "/a").stdout == f"&auml;&{expanded}\n"


def test_external_entities_are_never_fetched(breakeven, tmp_path):
    (tmp_path / "secret").write_text("leaked")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        entities = f'<!ENTITY f SYSTEM "secret"><!ENTITY u SYSTEM "{address}"><!ENTITY % p SYSTEM "{address}">%p;'
        (tmp_path / "x.xml").write_text(f'<!DOCTYPE a SYSTEM "{address}" [{entities}]><a>&f;&u;</a>')
        assert breakeven.ok("xml", "x.xml", "--select", "/a").stdout == "&f;&u;\n"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_expansion_is_capped(breakeven, tmp_path):
    entities = "".join(f"<!ENTITY e{i + 1} '{f'&e{i};' * 10}'>" for i in range(12))
    (tmp_path / "x.xml").write_text(f"<!DOCTYPE a [<!ENTITY e0 '{'ha' * 50}'>{entities}]><a>&e12;</a>")
    assert "entities expand to more than" in breakeven.refusal("xml", "x.xml")


@pytest.mark.parametrize("option", [[], ["--select", "//t"]])
def test_memory_does_not_grow_with_the_document(breakeven, option):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "encoding": None}
    with breakeven.start("xml", *option, env={"ASAN_OPTIONS": "quarantine_size_mb=1"}, **pipes) as process:
        # More than a pipe holds, so the program has started. Under the sanitizers, that alone takes over 100 MB.
        process.stdin.write(b"<r>" + b" " * 2000000)
        at_start = peak_kilobytes(process)
        for opening, filler, closing in [
            (b"<t>", b"x", b"</t>"),
            (b"<![CDATA[", b"<]", b"]]>"),
            (b"", b"<a b=''/>", b"</r>"),
        ]:
            process.stdin.writelines([opening, *[filler * (1000000 // len(filler))] * 200, closing])
        growth = peak_kilobytes(process) - at_start
        process.stdin.close()
    assert process.returncode == 0
    assert growth < 175000


@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_give_expats_output(breakeven, tmp_path, variant, ranks):
    options = on_ranks(breakeven, ranks)
    arguments = ["--backend", "mpi", "--variant", variant, "--piece", 5000]
    (tmp_path / "r.xml").write_bytes(random_document(ranks, 3000))
    expect_expats_output(breakeven, tmp_path / "r.xml", *arguments, **options)
    assert breakeven.ok("xml", "r.xml", *arguments, **options).stdout == breakeven.ok("xml", "r.xml").stdout


@pytest.mark.parametrize("section", ["<![CDATA[{}]]>", "<!--{}-->", "<?p {}?>"])
@pytest.mark.parametrize("hidden", ["<b>x</b>", "<b x <![CDATA["])
def test_a_range_may_start_within_a_section(breakeven, tmp_path, section, hidden):
    (tmp_path / "s.xml").write_text(f"<r><b>{section.format(hidden * 500)}<b/></b></r>")
    expect_expats_output(breakeven, tmp_path / "s.xml", "--backend", "mpi", **on_ranks(breakeven, 3))


@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize("ending", ["<b x></b></r>", "</b></r>", "", "</r><r/>"])
def test_a_fault_on_the_last_rank_ends_the_job(breakeven, tmp_path, variant, ending):
    (tmp_path / "bad.xml").write_text("<r>" + "<a>\n</a>" * 500 + ending)
    message = breakeven.refusal("xml", "bad.xml")
    assert message in breakeven.refusal(
        "xml", "bad.xml", "--backend", "mpi", "--variant", variant, **on_ranks(breakeven, 3)
    )


def test_ranks_check_and_print_up_to_a_fault(breakeven, tmp_path):
    options = on_ranks(breakeven, 2)
    (tmp_path / "bad.xml").write_text("<r><b>1</b>]]>")
    assert "may only end a CDATA section" in breakeven.refusal("xml", "bad.xml", "--backend", "mpi", **options)
    assert breakeven.exits(2, "xml", "bad.xml", "--backend", "mpi", "--select", "//b", **options).stdout == "1\n"


@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize(
    ("document", "flags"),
    [
        ("<?xml version='1.0'?><!DOCTYPE><r/>", []),
        ("<r>" + "<a/>" * 500 + "</b>", []),
        ("<!DOCTYPE r [<!ENTITY e '<b>'>]><r>&e;</r>", []),
        ("<r><a>&e;</a>" + "<a>x</a>" * 20000 + "</r>", ["--no-check", "--select", "//a"]),
    ],
    ids=["prolog", "body", "expansion", "printed-text"],
)
def test_ranks_refuse_without_aborting(breakeven, tmp_path, variant, document, flags):
    (tmp_path / "bad.xml").write_text(document)
    alone = breakeven.exits(2, "xml", "bad.xml", *flags).stderr
    arguments = ["xml", "bad.xml", *flags, "--backend", "mpi", "--variant", variant]
    options = on_ranks(breakeven, 3)
    options["prefix"].remove("--quiet")
    together = breakeven.exits(2, *arguments, **options).stderr
    assert alone in together
    assert "MPI_ABORT" not in together


def test_a_rank_that_lacks_the_file_ends_the_job(breakeven, example, tmp_path):
    options = on_ranks(breakeven, 2)
    (tmp_path / "elsewhere").mkdir()
    arguments = ["xml", example, "--backend", "mpi"]
    third = [":", "-n", 1, "--wdir", tmp_path / "elsewhere", breakeven.path, *arguments]
    assert "breakeven: rank 2: a.xml" in breakeven.refusal(*arguments, *third, **options)


def test_rank_0_reads_what_cannot_be_shared_out(breakeven, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(EXAMPLE.encode()))
    result = breakeven.ok("xml", "a.gz", "--backend", "mpi", "--variant", "paper", **on_ranks(breakeven, 2))
    assert (json.loads(result.stdout), "rank 0 parsed alone" in result.stderr) == (SUMMARY, True)


@pytest.mark.gpu
@pytest.mark.parametrize("variant", ["tuned", "paper"])
def test_the_gpu_alone_and_on_ranks(breakeven, tmp_path, variant):
    (tmp_path / "r.xml").write_bytes(random_document(1, 3000))
    arguments = [tmp_path / "r.xml", "--variant", variant, "--piece", 30000, "--backend"]
    expect_expats_output(breakeven, *arguments, "cuda")
    expect_expats_output(breakeven, *arguments, "mpi", "--ranks-on", "gpu", **on_ranks(breakeven, 3))


@pytest.mark.real_data("wikipedia-dumps", "xml-shapes")
def test_the_real_documents(breakeven, tmp_path):
    files = real_files("wikipedia-dumps") | real_files("xml-shapes")
    assert len(files) == 13
    for name, data in files.items():
        (tmp_path / "real").write_bytes(data)
        if name.endswith(("-index.xml.bz2", "_ja.bz2", ".dtd")):
            assert ", column " in breakeven.refusal("xml", "real")
            continue
        expected = read_with_expat(bz2.decompress(data) if name.endswith(".bz2") else data)[0]
        assert json_lines(breakeven.ok("xml", "real", "--dump").stdout) == expected, name
