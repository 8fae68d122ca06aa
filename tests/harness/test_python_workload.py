"""A Python file as a workload: run, advise, ab and profile, and the line of each mistake."""

import csv
import json
import shutil
import subprocess
import sys
import textwrap

import pytest

from support import BUILD, NO_GPU, ROOT, read_csv, rows_of, sets

EXAMPLE = ROOT / "examples/python/softmax.py"
HEAD = """\
import time
import numpy
from breakeven_workload import Workload
workload = Workload("own"{options})
@workload.input
def make(size, seed, step=1):
    return numpy.arange(size // 8, 0, -1) * step
@workload.reference
def right(x):
    return numpy.sort(x)
"""
FIRST_OWN_LINE = HEAD.count("\n") + 1
ONE_CASE = ["--scale", "smoke", "--no-report", "--out", "out", *sets(size="8KiB", scope="resident")]


def write(path, body, options=""):
    path.write_text(HEAD.format(options=options) + textwrap.dedent(body).lstrip("\n"))


def sleeping(seconds):
    return f'@workload.variant("seq")\ndef slept(x):\n    time.sleep({seconds})\n    return right(x)\n'


def by_variant(tmp_path):
    return {row["variant"]: row for row in rows_of(tmp_path)}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def test_the_example_is_swept_and_drawn_without_a_gpu(breakeven, tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    breakeven.ok("run", "softmax.py", "--scale", "smoke", "--out", "out", *sets(columns=64), env=NO_GPU)
    rows = rows_of(tmp_path)
    assert {(row["backend"], row["status"]) for row in rows} == {("seq", "ok"), ("cuda", "skipped")}
    timed = [row for row in rows if row["status"] == "ok"]
    assert {(row["size"], row["bytes"], row["columns"]) for row in timed} == {(n, n, "64") for n in ("16384", "65536")}
    assert all(float(row["ceiling_share"]) > 0 for row in timed)
    assert (tmp_path / "out/figures/softmax.svg").exists()
    assert "numpy" in json.loads((tmp_path / "out/run.json").read_text())["peers"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "softmax.py"]
    assert "--reference" in breakeven.refusal("advise", "softmax.py", env=NO_GPU)
    assert EXAMPLE.read_text() in (ROOT / "docs/python-workloads.md").read_text()


def test_advise_estimates_from_a_run_with_a_gpu(breakeven, tmp_path):
    """The CPU's cases of a run are relabelled as a GPU's, which then takes 1 ms where the CPU takes 20."""
    gpu = sleeping(0.001).replace("slept", "quick")
    write(tmp_path / "own.py", gpu, options=", largest=2**16")
    breakeven.ok("run", "own.py", "--scale", "smoke", "--no-report", "--out", "out", env=NO_GPU)
    for file in [tmp_path / "out/run.json", *tmp_path.glob("out/own/*.csv")]:
        file.write_text(file.read_text().replace(":seq:", ":cuda:"))
    # Other tests may have disturbed the run, and advise leaves such cases out.
    for name, column in (("results.csv", "disturbed"), ("samples.csv", "lost_s")):
        rows = [row | {column: "0"} for row in read_csv(tmp_path / "out/own" / name)]
        with (tmp_path / "out/own" / name).open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    record = json.loads((tmp_path / "out/run.json").read_text())
    record["machine"]["gpu"] = {"name": "Some GPU", "free_bytes": 2**30}
    (tmp_path / "out/run.json").write_text(json.dumps(record))

    write(tmp_path / "own.py", sleeping(0.02) + gpu.replace('"seq"', '"cuda"'), options=", largest=2**16")
    done = breakeven.run("advise", "own.py", "--reference", "out", "--json", env=NO_GPU)
    assert done.returncode in (0, 4), done.stderr
    assert {scope["gpu_wins"] for scope in json.loads(done.stdout)["scopes"]} <= {"always", "disturbed", "not measured"}
    assert any(scope["points"] or scope["disturbed"] for scope in json.loads(done.stdout)["scopes"])


def test_each_variant_is_judged_alone(breakeven, tmp_path):
    write(
        tmp_path / "own.py",
        """
        @workload.variant("seq")
        def raises(x):
            return x[len(x)]
        @workload.variant("seq")
        def lazy(x):
            return (each for each in right(x))
        @workload.variant("seq")
        def forgets(x):
            x.sort()
        @workload.variant("seq")
        def takes_two(x, y):
            return x
        @workload.variant("seq")
        def off_by_one(x):
            return right(x) + (numpy.arange(len(x)) == 7)
        @workload.variant("seq")
        def crashes(x):
            import os; os.abort()
        calls = []
        @workload.variant("seq")
        def only_at_first(x):
            calls.append(1)
            return right(x) if len(calls) == 1 else x
        @workload.variant("seq")
        def in_place(x):
            assert x[0] > x[1], "it got its own output"
            x.sort()
            return x
        kept = []
        @workload.variant("seq")
        def stale(x):
            return (kept or kept.append(right(x)) or kept)[0]
        @workload.variant("omp")
        def threads(x):
            import os
            assert os.environ["OMP_NUM_THREADS"] == os.environ["OPENBLAS_NUM_THREADS"] == "3"
            time.sleep(0.02)
            return right(x)
        """,
    )
    breakeven.exits(3, "run", "own.py", *ONE_CASE, *sets(threads=3))
    rows = by_variant(tmp_path)
    expected = {
        "raises": ("failed", f"own.py:{FIRST_OWN_LINE + 2}: IndexError: index 1024 is out of bounds"),
        "lazy": ("failed", f"own.py:{FIRST_OWN_LINE + 4}: lazy: it returns a generator"),
        "forgets": ("failed", f"own.py:{FIRST_OWN_LINE + 7}: forgets: it returns None"),
        "takes_two": ("failed", f"own.py:{FIRST_OWN_LINE + 10}: takes_two: missing a required argument: 'y'"),
        "off_by_one": ("wrong", "output[7] is 9, and the reference's 8"),
        "crashes": ("failed", "its process crashed with signal 6"),
        "only_at_first": ("wrong", "output[0] is 1024, and the reference's 1"),
        "stale": ("wrong", "output[0] is 85"),
        "in_place": ("ok", ""),
        "threads": ("ok", ""),
    }
    assert {
        name: (rows[name]["status"], rows[name]["note"][: len(note)]) for name, (_, note) in expected.items()
    } == expected
    assert float(rows["threads"]["median_s"]) >= 0.02


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import time", "import time(", "own.py:1: SyntaxError"),
        ("import time", "import no_such_module", "own.py:1: ModuleNotFoundError"),
        ("import time", "raise SystemExit(0)", "own.py:1: SystemExit"),
        ('"own"', '"own", rtol="small"', "own.py:4: rtol takes a number"),
        ('"own"', '"own", tolerance=1', "own.py:4: TypeError"),
        ('"own"', '"a:b"', "own.py:4: the workload's name takes"),
        ('"own"', '"tfidf"', "already a workload called 'tfidf'"),
        ("size, seed, ", "n, ", "own.py:5: the parameters of the @input function must start with (size, seed)"),
        ("step=1", "step", "own.py:5: the parameter 'step' needs a default"),
        ("step=1", "step=1, status=2", "itself uses the name 'status'"),
        ("size // 8", "size", "own.py:6: make: it makes 65536 bytes for the size 8192"),
        ("@workload.reference", "", "no function is marked with @workload.reference"),
        ("numpy.sort(x)", "x * numpy.nan", "own.py:9: right: it returns an array that is all NaN"),
        ("numpy.sort(x)", "x.sorted()", "own.py:10: AttributeError"),
        ('variant("seq")', 'variant("gpu")', "own.py:11: unknown backend 'gpu'; choose from seq, omp, cuda"),
        ('variant("seq")', 'variant("seq")\n@__import__("functools").cache', "own.py:11: slept caches its results"),
        ('variant("seq")', "variant", "own.py:11: @variant needs a backend"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(breakeven, tmp_path, old, new, message):
    (tmp_path / "own.py").write_text((HEAD.format(options="") + sleeping(0)).replace(old, new))
    assert message in breakeven.refusal("run", "own.py", *ONE_CASE)


def test_outputs_agree_as_worked_examples_say(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "harness/python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from numpy import array, inf, ma, nan

    from breakeven_workload import Workload
    from breakeven_workload.checks import mismatch

    def agrees(actual, expected, **rule):
        return not mismatch(Workload("own", **rule), actual, expected)

    assert agrees(array([1.05, nan, inf]), array([1, nan, inf]), rtol=0.1)
    assert not agrees(array([1.15]), array([1.0]), rtol=0.1)
    assert not agrees(array([nan]), array([1.0]), rtol=0.1)
    assert not agrees(array([1e-9]), array([0.0]))
    assert not agrees(array([1_000_001]), array([1_000_000]), rtol=0.1)
    assert not agrees(array([2**62 + 1]), array([2**62]))
    assert agrees(array([0, 255], "u1"), array([1, 254], "u1"), atol=1)
    assert agrees(array([-1], "i1"), array([0], "i1"), atol=1)
    assert not agrees(array([-128], "i1"), array([127], "i1"), atol=1)
    assert not agrees(array([[1, 1]]), array([1, 1]))
    assert not agrees(ma.array([0, 1], mask=[1, 0]), array([0, 1]))
    assert agrees({"a": (array(2.0), "x")}, {"a": [2, "x"]})
    assert not agrees({"a": 1}, {"a": 1, "b": 1})
    assert not agrees([1], [1, 1])
    assert agrees([1, 2], array([1, 2]))
    assert not agrees(array([2**62 + 1]).astype(float), array([2**62 + 1]))
    with pytest.raises(Exception, match="must return True or False"):
        agrees(1, 2, agree=lambda actual, expected: abs(actual - expected))
    assert agrees([2, 1], [1, 2], agree=lambda actual, expected: sorted(actual) == expected)
    assert mismatch(Workload("own"), (1, array([[1, 2]])), (1, array([[1, 3]]))).startswith("output[1][0, 1] is 2")


def test_an_experiment_names_the_file_and_resumes_only_the_same_code(breakeven, tmp_path):
    (tmp_path / "own").mkdir()
    write(tmp_path / "own/sorting.py", "import helper\n" + sleeping("helper.SECONDS"))
    (tmp_path / "own/helper.py").write_text("SECONDS = 0\n")
    (tmp_path / "own/steps.toml").write_text('version = 1\nworkload = "sorting.py"\naxes = { step = [1, 2] }\n')
    breakeven.ok("run", "own/steps.toml", *ONE_CASE)
    assert sorted(row["step"] for row in rows_of(tmp_path)) == ["1", "2"]
    assert "2 cases are finished" in breakeven.ok("run", "own/steps.toml", *ONE_CASE).stderr
    (tmp_path / "own/helper.py").write_text("SECONDS = 1\n")
    assert "Python code differ" in breakeven.refusal("run", "own/steps.toml", *ONE_CASE)


@pytest.mark.skipif("sanitize" in BUILD.name, reason="Python cannot load a recorder that has AddressSanitizer")
def test_a_profile_has_the_function_as_a_phase(breakeven, tmp_path):
    write(tmp_path / "own.py", sleeping(0.03))
    assert "verified" in breakeven.ok("profile", "own.py:seq:slept:resident:generated:size=8KiB", "--out", "p").stdout
    [file] = (tmp_path / "p").glob("*.json")
    [compute] = [each for each in json.loads(file.read_text())["traceEvents"] if each["name"] == "compute"]
    assert compute["dur"] >= 30_000


QUICK_AB = ["--budget", "120", "--repetitions", "3", "--format", "json", *sets(size="8KiB", scope="resident")]


def test_ab_compares_two_files(breakeven, tmp_path):
    write(tmp_path / "old.py", sleeping(0.002))
    write(tmp_path / "new.py", sleeping(0.02))
    [case] = json.loads(breakeven.exits(1, "ab", "old.py", "new.py", *QUICK_AB).stdout)["cases"]
    assert case["verdict"] == "slower"


def test_ab_checks_the_new_side_against_the_bases_reference(breakeven, tmp_path):
    write(tmp_path / "old.py", sleeping(0))
    (tmp_path / "new.py").write_text((tmp_path / "old.py").read_text().replace("numpy.sort(x)", "x * 0"))
    arguments = ["ab", "old.py", "new.py", "--budget", "0", "--scale", "smoke"]
    assert "against the base's reference, output[0] is 0" in breakeven.exits(3, *arguments).stdout
    assert breakeven.run(*arguments, "--ignore-output").returncode in (0, 1, 4)


def test_ab_takes_each_revisions_own_code(breakeven, tmp_path):
    for folder in ("bench", "src", "elsewhere"):
        (tmp_path / folder).mkdir()
    write(tmp_path / "bench/own.py", "import helper\n" + sleeping("helper.SECONDS"))
    git(tmp_path, "init")
    for seconds in (0.002, 0.02):
        (tmp_path / "src/helper.py").write_text(f"SECONDS = {seconds}\n")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "--message", "Change")
    # As after an editable install.
    installed = {"PYTHONPATH": str(tmp_path / "src")}
    breakeven.ok("run", "bench/own.py", *ONE_CASE)
    assert json.loads((tmp_path / "out/run.json").read_text())["commit"] == git(tmp_path, "rev-parse", "HEAD").strip()
    done = breakeven.exits(1, "ab", "HEAD~1", "HEAD", "bench/own.py", *QUICK_AB, env=installed)
    assert [case["verdict"] for case in json.loads(done.stdout)["cases"]] == ["slower"]

    git(tmp_path, "mv", "src/helper.py", "elsewhere")
    git(tmp_path, "commit", "--message", "Move")
    elsewhere = {"PYTHONPATH": str(tmp_path / "elsewhere")}
    assert "comes from your working tree" in breakeven.refusal("ab", "HEAD~1", "HEAD", "bench/own.py", env=elsewhere)
    write(tmp_path / "new.py", sleeping(0))
    assert "is not in the revision" in breakeven.refusal("ab", "HEAD~1", "HEAD", "new.py")


@pytest.mark.gpu
def test_the_clock_covers_every_stream_and_the_transfers(breakeven, tmp_path):
    pytest.importorskip("cupy")
    write(
        tmp_path / "own.py",
        """
        import cupy
        spin = cupy.RawKernel('''extern "C" __global__ void spin() {
            for (long long start = clock64(); clock64() - start < 60000000;) {} }''', "spin")
        @workload.variant("cuda")
        def aside(x):
            with cupy.cuda.Stream(non_blocking=True):
                spin((1,), (1,), ())
            return cupy.sort(x)
        @workload.variant("cuda")
        def in_place(x):
            assert x[0] > x[1], "it got its own output"
            x.sort()
            return x
        @workload.variant("cuda")
        def unsorted(x):
            return x
        @workload.variant("cuda", library="numpy")
        def by_itself(x):
            return cupy.sort(cupy.asarray(x)).get()
        @workload.variant("seq")
        def mislabelled(x):
            return cupy.sort(cupy.asarray(x))
        """,
    )
    breakeven.exits(3, "run", "own.py", "--scale", "smoke", "--no-report", "--out", "out", *sets(size="1MiB"))
    rows = rows_of(tmp_path)
    statuses = {"aside": "ok", "in_place": "ok", "unsorted": "wrong", "by_itself": "ok", "mislabelled": "failed"}
    assert {(row["variant"], row["status"]) for row in rows} == set(statuses.items())
    assert {row["scope"] for row in rows if row["variant"] == "by_itself"} == {"end-to-end"}
    # No GPU's clock runs at 3 GHz.
    assert all(float(row["median_s"]) > 0.02 for row in rows if row["variant"] == "aside")
    phases = [row["phase"] for row in read_csv(tmp_path / "out/own/phases.csv") if ":aside:end-to-end" in row["case"]]
    assert phases == ["upload", "compute", "download"] * 2  # from pinned and from pageable memory


@pytest.mark.gpu
def test_advise_measures_both_sides_of_the_example(breakeven):
    pytest.importorskip("cupy")
    advice = json.loads(breakeven.ok("advise", EXAMPLE, "--budget", "20", "--json").stdout)
    assert not advice["estimated"]
    assert [bool(scope["points"] or scope["disturbed"]) for scope in advice["scopes"]] == [True] * 3


@pytest.mark.gpu
def test_pytorch_gets_tensors(breakeven, tmp_path):
    pytest.importorskip("torch")
    body = "def with_torch(x):\n    return x.sort().values if x.is_cuda else x\n"
    write(tmp_path / "own.py", '@workload.variant("cuda", library="torch")\n' + body)
    breakeven.ok("run", "own.py", *ONE_CASE, *sets(scope="end-to-end"))
    assert {row["status"] for row in rows_of(tmp_path)} == {"ok"}
