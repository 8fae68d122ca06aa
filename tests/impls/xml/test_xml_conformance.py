"""The W3C's conformance suite: its XML 1.0 cases that need no external entity."""

import os
import pyexpat
import re
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from xml_oracle import json_lines, read_with_expat

from support import BUILD, Program, on_ranks

pytestmark = pytest.mark.real_data("xmlconf")
CATALOGUES = ["xmltest/xmltest.xml", "oasis/oasis.xml", "sun/sun-*.xml", "ibm/ibm_oasis_*.xml"]
NOTE = "expanded the document"


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    archives = [Path(folder, "xmlconf.tar.xz") for folder in os.environ.get("BREAKEVEN_DATA", "").split(":")]
    archive = next((path for path in archives if path.exists()), None)
    if archive is None:
        pytest.skip("xmlconf.tar.xz is not in BREAKEVEN_DATA")
    root = tmp_path_factory.mktemp("xmlconf")
    with tarfile.open(archive) as files:
        for member in filter(tarfile.TarInfo.isfile, files):
            (root / member.name).parent.mkdir(parents=True, exist_ok=True)
            (root / member.name).write_bytes(files.extractfile(member).read())

    well_formed, flawed, earlier = {}, [], []
    for catalogue in (path for pattern in CATALOGUES for path in sorted(root.glob(f"xmlconf/{pattern}"))):
        text = re.sub(r"<!--.*?-->", "", catalogue.read_text(encoding="latin-1"), flags=re.S)
        for tag in re.findall(r"<TEST\s[^>]*>", text):
            test = {name: value for name, _, value in re.findall(r"(\w+)\s*=\s*([\"'])(.*?)\2", tag, flags=re.S)}
            if test.get("ENTITIES", "none") != "none" or test.get("VERSION", "1.0") != "1.0":
                continue
            if "5" not in test.get("EDITION", "5"):
                # Most of these have a name that only the editions before the fifth forbid.
                earlier.append(catalogue.parent / test["URI"])
            elif test["TYPE"] == "not-wf":
                flawed.append(catalogue.parent / test["URI"])
            elif test["TYPE"] != "error":
                well_formed[catalogue.parent / test["URI"]] = test.get("OUTPUT") and catalogue.parent / test["OUTPUT"]
    assert (len(well_formed), len(flawed), len(earlier)) == (394, 856, 309)
    return well_formed, flawed, earlier


def run_each(paths, *arguments, at_once=2, **options):
    def run(path):
        program = Program(BUILD / "breakeven", path.parent)
        done = program.run("xml", path, *arguments, stdin=subprocess.DEVNULL, timeout=120, **options)
        return done.stdout, done.stderr, done.returncode

    with ThreadPoolExecutor(at_once) as pool:
        return zip(paths, pool.map(run, paths), strict=True)


def declares_more_than_a_schema(path):
    found = []
    parser = pyexpat.ParserCreate()
    parser.SetParamEntityParsing(pyexpat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.EntityDeclHandler = lambda _name, is_parameter, *_rest: found.append(not is_parameter)
    parser.AttlistDeclHandler = lambda _tag, _name, kind, default, _needed: found.append(
        kind != "CDATA" or default is not None
    )
    parser.Parse(path.read_bytes(), True)
    return any(found)


def expect_expats_trees(paths, *arguments, **options):
    for path, (stdout, stderr, code) in run_each(paths, "--dump", *arguments, **options):
        assert (code, json_lines(stdout)) == (0, read_with_expat(path.read_bytes())[0]), f"{path}: {stderr}"
        assert (NOTE in stderr) == declares_more_than_a_schema(path), path


@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize("backend", ["seq", "omp"])
def test_well_formed_cases_give_expats_tree(cases, backend, variant):
    expect_expats_trees(cases[0], "--backend", backend, "--variant", variant)


def test_an_unchecked_parse_gives_it_too(cases):
    expect_expats_trees(cases[0], "--no-check")
    assert sum(map(declares_more_than_a_schema, cases[0])) == 151


def test_text_agrees_with_the_suites_canonical_forms(cases):
    canonical = {path: output for path, output in cases[0].items() if output}
    for path, (stdout, _, _) in run_each(canonical, "--select", "//*", "--json"):
        assert json_lines(stdout) == read_with_expat(canonical[path].read_bytes())[1], path


@pytest.fixture(scope="module")
def refusals(cases):
    """The message for each case that is not well-formed."""
    return dict(run_each(cases[1], "--backend", "seq"))


def test_the_others_are_rejected(refusals):
    assert [path for path, (_, stderr, code) in refusals.items() if code != 2 or ", column " not in stderr] == []


def expect_the_same_refusals(refusals, paths, *arguments, **options):
    for path, (_, stderr, code) in run_each(paths, *arguments, **options):
        assert (code, refusals[path][1] in stderr) == (2, True), f"{path}: {stderr}"


@pytest.mark.parametrize("engine", [["--piece", 7], ["--variant", "paper"]])
def test_each_engine_rejects_them_alike(refusals, engine):
    expect_the_same_refusals(refusals, list(refusals), *engine)


def test_names_that_the_fifth_edition_allows(cases):
    refused = {path.stem: stderr for path, (_, stderr, code) in run_each(cases[2]) if code != 0}
    # These have another fault besides, for which libxml2 refuses them too.
    assert list(refused) == [f"ibm89n{number:02}" for number in range(6, 13)]
    assert all("a second root element" in message for message in refused.values())


def sample_of(paths):
    """A start of mpirun or of a GPU takes a while, so only .ci/full tries them all."""
    return list(paths)[:: 1 if os.environ.get("BREAKEVEN_ALL_CASES") else 25]


@pytest.mark.parametrize(("variant", "ranks"), [("tuned", 3), ("paper", 2)])
def test_cases_on_ranks(breakeven, cases, refusals, variant, ranks):
    arguments = ["--backend", "mpi", "--variant", variant, "--ranks-on", "cpu"]
    expect_expats_trees(sample_of(cases[0]), *arguments, at_once=1, **on_ranks(breakeven, ranks))
    expect_the_same_refusals(refusals, sample_of(refusals), *arguments, at_once=1, **on_ranks(breakeven, ranks))


@pytest.mark.gpu
@pytest.mark.parametrize("variant", ["tuned", "paper"])
def test_cases_on_a_gpu(cases, refusals, variant):
    expect_expats_trees(sample_of(cases[0]), "--backend", "cuda", "--variant", variant, at_once=8)
    expect_the_same_refusals(refusals, sample_of(refusals), "--backend", "cuda", "--variant", variant, at_once=8)
