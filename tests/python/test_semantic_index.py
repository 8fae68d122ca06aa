"""SemanticIndex learns what the tool does, and the two share their files."""

import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from breakeven import SemanticIndex
from support import ROOT

TOPICS = 10


def corpus():
    """A document links to others of its topic, which name the topic by other words."""
    chance = random.Random(1)
    texts = [
        f"t{row % TOPICS}s{chance.randrange(6)} t{row % TOPICS}s{chance.randrange(6)} n{chance.randrange(50)}"
        for row in range(300)
    ]
    return texts, [(row, (row + TOPICS * chance.randrange(1, 30)) % 300) for row in range(300) for _ in range(6)]


TEXTS, LINKS = corpus()
NAMES = [f"page{row:03}" for row in range(300)]


def assert_searches_as_the_tool(breakeven, model, query):
    hits = SemanticIndex.load(model).search(query)
    assert len(hits) == 10
    printed = breakeven.ok("ssi", "search", "--model", model, query).stdout
    assert printed == "".join(f"{rank}\t{hit.name}\t{hit.score:.6g}\n" for rank, hit in enumerate(hits, 1))


def test_it_learns_synonyms(device):
    index = SemanticIndex(dimensions=16, epochs=20, device=device).fit(pa.array(TEXTS), np.array(LINKS))
    ours, cosine = index.held_out_errors()
    assert ours < 0.1 < 0.2 < cosine
    hits = index.search("t3s0", top=25)
    assert {hit.document % TOPICS for hit in hits} == {3}
    assert any("t3s0" not in TEXTS[hit.document] for hit in hits)
    batch = index.search(["t3s0", "unknown", "t3s0"], top=25)
    assert [[hit.name for hit in each] for each in batch] == [
        [str(hit.document) for hit in hits] * n for n in (1, 0, 1)
    ]


def test_it_writes_the_tools_file_and_reads_it(breakeven, tmp_path):
    (tmp_path / "corpus").mkdir()
    for name, text in zip(NAMES, TEXTS, strict=True):
        (tmp_path / "corpus" / name).write_text(text)
    named = [(NAMES[source], NAMES[target]) for source, target in LINKS]
    (tmp_path / "links.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in named))
    breakeven.ok("ssi", "train", "corpus", "--links", "links.tsv", "--model", "tool", "--dimensions", 16, "--epochs", 5)
    for links in (named, pd.DataFrame(named), iter(LINKS)):
        SemanticIndex(dimensions=16, epochs=5, device="cpu").fit(TEXTS, links, pd.Series(NAMES)).save(tmp_path / "ours")
        assert (tmp_path / "ours").read_bytes() == (tmp_path / "tool").read_bytes()
    assert_searches_as_the_tool(breakeven, tmp_path / "tool", "t3s0 n7")


def test_a_released_model_opens(breakeven):
    folder = ROOT / "tests/released/0.1.0"
    query = (folder / "documents.txt").read_text(encoding="utf-8").splitlines()[3]
    assert_searches_as_the_tool(breakeven, folder / "model.safetensors", query)


def test_a_dictionary_is_kept_with_the_model(breakeven, tmp_path):
    texts = [f"{text} {'研究生命' if row == 7 else '天气'}" for row, text in enumerate(TEXTS)]
    SemanticIndex(dimensions=4, epochs=1, dictionary=["研究", "生命"]).fit(texts, LINKS).save(tmp_path / "model")
    assert_searches_as_the_tool(breakeven, tmp_path / "model", "生命起源")


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"links": [(0, 300)]}, ValueError, "row 300"),
        ({"links": np.array([(0, -1)])}, ValueError, "row -1"),
        ({"links": [(0, 1.5)]}, TypeError, "integer"),
        ({"links": [("0", "x")]}, ValueError, "'x', which is no document's name"),
        ({"links": [0, 1]}, ValueError, "pairs"),
        ({"links": [(0, 1)]}, ValueError, "too few links"),
        ({"names": ["a"]}, ValueError, "1 names for 300"),
        ({"names": ["a\nb", *NAMES[1:]]}, ValueError, "line break"),
        ({"documents": ["", "", ""]}, ValueError, "three documents"),
        ({"documents": "text"}, TypeError, "many strings"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    index = SemanticIndex(dimensions=4, epochs=1)
    with pytest.raises(error, match=cause):
        index.fit(**{"documents": TEXTS, "links": LINKS, **arguments})
    with pytest.raises(ValueError, match="call fit"):
        index.search("t1s1")


def test_bad_files(tmp_path):
    with pytest.raises(FileNotFoundError):
        SemanticIndex.load(tmp_path / "absent")
    with pytest.raises(ValueError, match="README"):
        SemanticIndex.load(ROOT / "README.md")
    with pytest.raises(OSError, match="absent"):
        SemanticIndex(dimensions=4, epochs=1).fit(TEXTS, LINKS).save("/dev/null/absent")
