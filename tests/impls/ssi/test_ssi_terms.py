"""A model reads a query by the rule that made its own terms."""

import json
import struct
from pathlib import Path

import pytest

# Release 0.1.0 trained this on 72 lines, each of which starts with one of the twelve spellings below. To that release
# they were twelve different words. Beside each is the line that its `ssi search --top 1` printed.
OLD_MODEL = Path(__file__).with_name("model-0.1.0.safetensors")
OLD_ANSWERS = {
    "Straße": (7, 85.9036),
    "STRASSE": (44, 71.137),
    "νόμος": (33, 81.0113),
    "νόμοσ": (10, 69.548),
    "of\ufb01ces": (47, 71.668),
    "offices": (6, 101.232),
    "cafe\u0301": (7, 69.4675),
    "caf\xe9": (32, 92.4678),
    "infor\xadmation": (33, 78.3261),
    "information": (10, 67.7586),
    "km²": (47, 74.864),
    "km2": (6, 86.8875),
}


@pytest.mark.parametrize("query", OLD_ANSWERS)
def test_a_model_of_version_1_gives_the_answers_that_it_gave(breakeven, query):
    _, document, score = breakeven.ok("ssi", "search", "--model", OLD_MODEL, query, "--top", 1).stdout.split("\t")
    assert (int(document), float(score)) == pytest.approx(OLD_ANSWERS[query], rel=1e-5)


def test_a_new_model_records_its_rule_and_folds_queries(breakeven, tmp_path):
    spellings = list(OLD_ANSWERS)
    (tmp_path / "docs.txt").write_text("".join(f"{spellings[i % 12]} c{i % 5}\n" for i in range(72)), encoding="utf-8")
    (tmp_path / "links.tsv").write_text("".join(f"{i}\t{j}\n" for i in range(1, 73) for j in range(i + 12, 73, 12)))
    breakeven.ok("ssi", "train", "docs.txt", "--lines", "--links", "links.tsv", "--model", "m.st", "--epochs", 1)

    data = (tmp_path / "m.st").read_bytes()
    metadata = json.loads(data[8 : 8 + struct.unpack_from("<Q", data)[0]])["__metadata__"]
    assert (metadata["version"], metadata["tokens"], metadata["folding"]) == ("2", "words", "nfkc-casefold")
    answers = [breakeven.ok("ssi", "search", "--model", "m.st", query).stdout for query in spellings]
    assert answers[0::2] == answers[1::2]
    assert len(set(answers) - {""}) == 6
