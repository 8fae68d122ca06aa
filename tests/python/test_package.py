"""What holds for the whole package: its examples, its command, threads, signals and forks."""

import doctest
import importlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
import threadpoolctl

import breakeven as package
from breakeven import _native
from support import NO_GPU, ROOT


def python(code, env=None):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, env={**os.environ, **(env or {})}
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("module", ["", ".columns", ".segment", ".similar", ".ssi", ".tfidf", ".xml"])
def test_the_docstrings_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(f"breakeven{module}"))
    assert failed == 0 < attempted


def test_the_manuals_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "".join((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/python.md"))
    examples = "\n".join(re.findall(r"(?ms)^```pycon\n(.*?)^```$", page))
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, "manual", None, 0)
    )
    assert failed == 0 < attempted


def test_every_name_is_there_and_the_stub_has_the_modules():
    assert all(getattr(package, name).__doc__ for name in package.__all__)
    stub = Path(package.__file__).with_name("_native.pyi").read_text()
    assert set(re.findall(r"(?m)^(?:class |def |)([A-Za-z]\w+)[(:]", stub)) == {n for n in dir(_native) if n[0] != "_"}


def test_the_command_is_the_program(breakeven):
    command = [sys.executable, "-m", "breakeven"]
    assert subprocess.check_output([*command, "--version"], text=True) == breakeven.ok("--version").stdout
    assert package.__version__ in breakeven.ok("--version").stdout
    assert subprocess.run([*command, "nonsense"], capture_output=True).returncode == 2
    assert python("import sys, breakeven.__main__; print('numpy' in sys.modules)") == "False\n"


def test_without_a_gpu_auto_takes_the_cpu_and_cuda_says_why():
    code = """if True:
        import breakeven
        print(breakeven.TfidfVectorizer().fit_transform(["aa bb"] * 99999).nnz, bool(breakeven.gpu_obstacle()))
        try:
            breakeven.recode([0], [0], device="cuda")
        except RuntimeError as error:
            print(error)"""
    assert python(code, NO_GPU).startswith("199998 True\ndevice='cuda': ")


@pytest.mark.gpu
def test_auto_takes_the_gpu_for_a_large_input_only():
    package.release_memory()
    for count, gpus in ((10, [-1]), (100_000, [0, -1])):
        package.TfidfVectorizer().fit(["aa bb"] * count)
        assert [key[0] for key, _ in importlib.import_module("breakeven.tfidf")._engines.idle] == gpus


def test_threadpoolctl_limits_the_threads():
    with threadpoolctl.threadpool_limits(1):
        assert _native.threads() == 1


def test_load_is_the_exported_table(breakeven, tmp_path):
    folders = [ROOT / "tests/released/0.1.0/run", ROOT / "results/commands"]
    (tmp_path / "cases.csv").write_text(breakeven.ok("export", *folders, "--format", "csv").stdout)
    table = package.load(*folders)
    assert len(table) > 0
    pd.testing.assert_frame_equal(
        table,
        pd.read_csv(tmp_path / "cases.csv", dtype={"commit": str}, keep_default_na=False, na_values=[""]),
        check_dtype=False,
    )
    with pytest.raises(FileNotFoundError):
        package.load(tmp_path)


def test_threads_share_one_object(device):
    vectorizer = package.TfidfVectorizer(device=device).fit([f"w{number}" for number in range(10, 50)])
    segmenter = package.Segmenter(["研究"], device=device)

    def work(number):
        count = 1000 * number
        vectors = vectorizer.transform([f"w{number}"] * count)
        return set(vectors.indices) == {number - 10} and segmenter.count(["研究"] * count) == {"研究": count}

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(10, 50)))


def test_other_threads_run_during_a_call():
    texts = ["word " * 20_000] * 1500
    ticks, is_done = [], threading.Event()

    def tick():
        while not is_done.wait(0.001):
            ticks.append(time.monotonic())

    vectorizer = package.TfidfVectorizer(device="cpu").fit(texts[:1])
    interval = sys.getswitchinterval()
    # The ticker now gets the GIL only where it is released.
    sys.setswitchinterval(100)
    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        before = len(ticks)
        vectorizer.fit(texts)
        assert len(ticks) > before + 10
    finally:
        is_done.set()
        ticker.join()
        sys.setswitchinterval(interval)


# Each takes minutes or more.
ENDLESS = {
    "tfidf": "call = lambda: breakeven.TfidfVectorizer(device='cpu').fit(['word ' * 200_000] * 999_999)",
    "count": "call = lambda: breakeven.Segmenter(['研究'], device='cpu').count(['研究' * 200_000] * 999_999)",
    "top_k": "call = lambda: breakeven.top_k(numpy.random.randn(900_000, 2), k=1, device='cpu')",
    "parse": "call = lambda: breakeven.xml.parse(f'/proc/self/fd/{os.pipe()[0]}')",
    "records": "call = breakeven.xml.records(os.fdopen(os.pipe()[0], 'rb', 0), '//a', {'a': '.'}).read_all",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_ends_a_long_call(name):
    code = f"""if True:
        import os, numpy, breakeven
        breakeven.TfidfVectorizer, breakeven.top_k, breakeven.xml
        {ENDLESS[name]}
        try:
            print("started", flush=True)
            call()
        except KeyboardInterrupt:
            print(breakeven.TfidfVectorizer().fit_transform(["aa bb"]).nnz)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "started\n"
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=20)[0], process.returncode) == ("2\n", 0)
        finally:
            process.kill()


@pytest.mark.parametrize("device_name", ["cpu", pytest.param("auto", marks=pytest.mark.gpu)])
def test_a_forked_child_works(device_name):
    code = f"""if True:
        import multiprocessing, warnings, breakeven
        warnings.simplefilter("ignore", DeprecationWarning)
        def work(count):
            return breakeven.TfidfVectorizer(device={device_name!r}).fit_transform(["aa bb"] * count).nnz
        work(500_000)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, [500_000] * 2), work(500_000))"""
    assert python(code, {"OMP_NUM_THREADS": "2"}) == "[1000000, 1000000] 1000000\n"


def test_the_process_can_end_while_a_stream_is_open():
    code = """if True:
        import io, breakeven
        reader = breakeven.xml.records(io.BytesIO(b"<a>" + b"<b/>" * 20_000_000), "//b", {"b": "."}, batch_size=9)
        print(len(reader.read_next_batch()))"""
    assert python(code) == "9\n"


@pytest.mark.parametrize(
    "call",
    [
        "breakeven.TfidfVectorizer(min_df=2).fit_transform(['cats run and sleep'] * 5000)",
        "breakeven.TfidfVectorizer().fit(['word ' * 200_000] * 999_999)",
        "breakeven.xml.parse(io.BytesIO(b'<a>' + b'<b/>' * 99_999 + b'</a>'))",
    ],
)
def test_the_process_can_end_while_a_daemon_thread_is_in_a_call(call):
    code = f"""if True:
        import io, threading, time, breakeven
        breakeven.TfidfVectorizer, breakeven.xml
        def work():
            while True:
                {call}
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.5)
        print("done")"""
    assert python(code, NO_GPU) == "done\n"


def test_a_forked_child_is_refused_its_parents_stream():
    code = """if True:
        import os, sys, warnings, breakeven
        warnings.simplefilter("ignore", DeprecationWarning)
        reader = breakeven.xml.records(b"<a>" + b"<b/>" * 9999 + b"</a>", "//b", {"b": "."}, batch_size=9)
        if os.fork() == 0:
            try:
                reader.read_all()
            except RuntimeError as error:
                print(error)
            sys.exit()
        print(os.wait()[1], len(reader.read_all()))"""
    assert python(code) == "a forked child cannot read its parent's stream of records\n0 9999\n"
