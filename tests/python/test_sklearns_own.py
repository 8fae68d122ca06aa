"""The installed scikit-learn's tests of its text vectorizers, with ours in the place of its TfidfVectorizer."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from sklearn.feature_extraction.tests import test_text

from support import ROOT


def test_they_pass_but_for_what_the_manual_lists(tmp_path):
    theirs = Path(test_text.__file__).read_text(encoding="utf-8")
    ours, swaps = re.subn(
        r"(?m)^    TfidfVectorizer,\n((?:    \w+,\n)+\)\n)",
        r"\1from breakeven import TfidfVectorizer\n",
        theirs,
        count=1,
    )
    assert swaps == 1
    (tmp_path / "test_text.py").write_text(ours, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-p", "sklearn.conftest", "--junitxml=report.xml", "test_text.py"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    cases = list(ElementTree.parse(tmp_path / "report.xml").iter("testcase"))
    failures = [(case.get("name"), fault.text) for case in cases for fault in case if fault.tag in ("failure", "error")]
    listed = re.findall(r"`(test_\w+)`", (ROOT / "docs/python.md").read_text(encoding="utf-8"))
    assert {name.partition("[")[0] for name, _ in failures} == set(listed)
    assert [text for _, text in failures if "TfidfVectorizer does not support" not in text] == []
    assert len(cases) - len(failures) > 100
