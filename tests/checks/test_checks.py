"""The project's own checks: no test is left out, and no job passes by being skipped."""

import json
import os
import re
import subprocess
import textwrap

import pytest

from support import BUILD, ROOT

TESTS = ROOT / "tests"
SPEED_WORKFLOW = (ROOT / ".github/workflows/pull-request.yml").read_text()


@pytest.fixture(scope="module")
def entries():
    command = ["ctest", "--test-dir", BUILD / "tests", "--show-only=json-v1"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(listing[listing.index("{") :])["tests"]


def test_every_suite_is_run(entries):
    arguments = {argument for entry in entries for argument in entry["command"]}
    has_cuda = (BUILD / "tests/gpu_tests").exists()
    sources = [path for path in TESTS.rglob("*_test.cpp") if has_cuda or not path.name.endswith("gpu_test.cpp")]
    suites = {suite for path in sources for suite in re.findall(r"_TEST_SUITE\((\w+)", path.read_text())}
    assert "runtime" in suites
    assert {f"--run_test={suite}" for suite in suites} <= arguments
    assert {str(path) for path in TESTS.rglob("test_*.py")} <= arguments


def test_every_suite_has_a_time_limit(entries):
    for entry in entries:
        assert any(each["name"] == "TIMEOUT" and each["value"] > 0 for each in entry["properties"]), entry["name"]


def test_a_missing_data_set_skips_only_its_own_tests(tmp_path):
    (tmp_path / "here.tar.xz").touch()
    (tmp_path / "gone-too.tar.xz").touch()
    (tmp_path / "conftest.py").write_text((TESTS / "conftest.py").read_text())
    cases = [f'@pytest.mark.real_data("{name}")\ndef test_{name}(): pass\n' for name in ("here", "gone")]
    (tmp_path / "test_sets.py").write_text("import pytest\n" + "".join(cases))
    environment = {**os.environ, "BREAKEVEN_DATA": f"/nowhere:{tmp_path}", "PYTHONPATH": str(TESTS)}
    done = subprocess.run(["sh", TESTS / "pytest.sh"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "1 passed, 1 skipped" in done.stdout
    assert "BREAKEVEN_DATA lacks gone" in done.stdout


def test_a_pull_request_depends_on_no_repository_variable():
    assert "vars." not in SPEED_WORKFLOW


@pytest.mark.parametrize(
    ("switch", "has_runner", "gpu", "passes"),
    [
        ("success", "true", "success", True),
        ("success", "true", "skipped", False),
        ("success", "true", "failure", False),
        ("success", "true", "cancelled", False),
        ("success", "", "skipped", True),
        ("failure", "", "skipped", False),
    ],
)
def test_the_gpus_verdict(switch, has_runner, gpu, passes):
    script = textwrap.dedent(SPEED_WORKFLOW.partition("\n  gpu-verdict:")[2].partition("run: |\n")[2])
    environment = {**os.environ, "SWITCH": switch, "HAS_RUNNER": has_runner, "GPU": gpu}
    assert (subprocess.run(["bash", "-ec", script], env=environment).returncode == 0) == passes
