"""What documents are called, and how links name them. However the same links are written, the model is the same."""

import json
import random

import pytest

COUNT = 30
CHANCE = random.Random(1)
TEXTS = [" ".join(f"t{number % 3}w{CHANCE.randrange(9)}" for _ in range(6)) for number in range(COUNT)]
LINKS = [(source, CHANCE.randrange(source % 3, COUNT, 3)) for source in range(COUNT) for _ in range(9)]
IDS = CHANCE.sample(range(1, COUNT + 1), COUNT)


def lines_of(pattern, name=lambda number: number + 1):
    return "".join(pattern.format(name(s), name(t), n=n) + "\n" for n, (s, t) in enumerate(LINKS))


@pytest.fixture
def train(breakeven, tmp_path):
    """Returns the links that the model holds, as positions, or the message of a refusal."""
    (tmp_path / "docs.txt").write_text("".join(f"{text}\n" for text in TEXTS))

    def run(links, *corpus, code=0):
        (tmp_path / "links").write_bytes(links if isinstance(links, bytes) else links.encode())
        options = ("--links", "links", "--model", "m", "--epochs", 1, "--dimensions", 4, "--holdout", 0)
        done = breakeven.exits(code, "ssi", "train", *(corpus or ("docs.txt", "--lines")), *options)
        if code != 0:
            return done.stderr
        model = (tmp_path / "m").read_bytes()
        start = 8 + int.from_bytes(model[:8], "little")
        first, end = json.loads(model[8:start])["links.known"]["data_offsets"]
        ends = memoryview(model[start + first : start + end]).cast("I")
        return set(zip(ends[::2], ends[1::2], strict=True))

    return run


EXPECTED = {(source, target) for source, target in LINKS if source != target}


@pytest.mark.parametrize(
    ("top", "pattern"),
    [
        ("", "{}\t{}"),
        ("# Nodes: 30 Edges: 9\n# From\tTo\n", "  {}   {} "),
        ("Links of 5 May 2024\n\nsource target\n", "{} {} 1"),
        ("Source,Target,Weight\n", "{},{},1.0"),
        ("Weight;Target;Source\n", "1;{1};{0}"),
        (",citing,cited\n", "{n},{},{}"),
        (",0,1\n", "{n},{}.0,{}.0"),
        ("edge_id,source_id,target_id\n", "{n},{},{}"),
        ("id,linked_id,weight\n", "{},{},2"),
        ("target_id,source_id\n", "{1},{0}"),
        ("# target source\n", "{1} {0}"),
        ("# links to a page from another\n", "{} {}"),
        ('"from" "to"\n', '"{n}" {} {}'),
        ("", '"{}", "{}" # why'),
    ],
)
def test_links_as_people_save_them(train, top, pattern):
    assert train(top + lines_of(pattern)) == EXPECTED


def test_links_that_count_from_zero_need_the_flag(train):
    links = lines_of("{}\t{}", name=int)
    assert "links:1: this link names document 0" in train(links, code=2)
    assert "give --first-id 0" in train(links, code=2)
    assert train(links, "docs.txt", "--lines", "--first-id", 0) == EXPECTED


@pytest.mark.parametrize(("top", "pattern", "columns"), [("", "{n},{},{}", "2,3"), ("k,a,b\n", "7,{},{}", "a,b")])
def test_columns_that_cannot_be_told_must_be_given(train, top, pattern, columns):
    assert "--link-columns" in train(top + lines_of(pattern), code=2)
    assert train(top + lines_of(pattern), "docs.txt", "--lines", "--link-columns", columns) == EXPECTED


def test_a_header_that_numbers_the_columns_is_no_link(train):
    assert "or --first-id 1 to skip it" in train("0,1\n" + lines_of("{},{}"), code=2)
    assert train("0,1\n" + lines_of("{},{}"), "docs.txt", "--lines", "--first-id", 1) == EXPECTED


def test_a_line_that_lists_several_targets_is_refused(train):
    assert "links:1: this line names 4 documents" in train("1 2 3 4\n2 3\n", code=2)


@pytest.mark.parametrize("name", ["docs.csv", "docs.jsonl"])
def test_a_column_of_ids_that_fits_the_links_is_not_passed_over(train, tmp_path, name):
    def write(ids):
        rows = [{"id": each, "stars": each % 5, "text": text} for each, text in zip(ids, TEXTS, strict=True)]
        table = ["id,stars,text", *("{id},{stars},{text}".format(**row) for row in rows)]
        (tmp_path / name).write_text("\n".join(table if name == "docs.csv" else map(json.dumps, rows)))

    corpus = (name, "--column", "text")
    by_id, by_number = lines_of("{},{}", name=IDS.__getitem__), lines_of("{},{}")
    write(IDS)
    assert "give --id-column id if they name its ids, or --first-id 1" in train(by_id, *corpus, code=2)
    assert train(by_id, *corpus, "--id-column", "id") == EXPECTED
    assert train(by_number, *corpus, "--first-id", 1) == EXPECTED
    for harmless in (range(1, COUNT + 1), range(1000, 1000 + COUNT)):
        write(harmless)
        assert train(by_number, *corpus) == EXPECTED


def test_names_may_start_with_a_hash_hold_spaces_and_follow_the_encoding(train, tmp_path):
    def name(number):
        return f"#tag{number}" if number % 2 else f"Łódź {number}"

    table = "name\ttext\n" + "".join(f"{name(number)}\t{text}\n" for number, text in enumerate(TEXTS))
    (tmp_path / "docs.tsv").write_bytes(table.encode("cp1250"))
    links = ("# from\tto\n" + lines_of("{}\t{}", name)).encode("cp1250")
    assert train(links, "docs.tsv", "--column", "text", "--id-column", "name", "--encoding", "cp1250") == EXPECTED


def test_documents_go_by_their_ids_or_by_numbers_from_any_start(breakeven, tmp_path):
    def names(table, *flags):
        (tmp_path / "t.csv").write_text(table)
        done = breakeven.run("tfidf", "t.csv", "--column", "text", "--out", "out", *flags)
        return (tmp_path / "out/documents.txt").read_text().split() if done.returncode == 0 else done.stderr

    assert names("id,text\nb,cat\na,dog\n", "--id-column", "id") == ["b", "a"]
    assert names("id,text\nb,cat\na,dog\n", "--first-id", 7) == ["7", "8"]
    assert "t.csv:3: an earlier document has the id 'b' too" in names("id,text\nb,cat\nb,dog\n", "--id-column", 1)
    assert "t.csv:2: the id is empty" in names("id,text\n,cat\n", "--id-column", "id")
    assert "unknown column 'key'" in names("id,text\nb,cat\n", "--id-column", "key")
