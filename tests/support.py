import csv
import json
import os
import shutil
import struct
import subprocess
import tarfile
import time
from pathlib import Path

import numpy
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BREAKEVEN_BUILD", ROOT / "build")).resolve()
SAMPLE_BENCHMARKS = BUILD / "tests/sample_benchmarks"
SAMPLE_SECONDS = {
    "changing/manual_time": 0.001,
    r'odd<a[2], (b*)>+{"NaN\|$^?}./manual_time': 0.002,
    "twice/manual_time": 0.003,
    "twice/manual_time #2": 0.004,
    "family/5/manual_time": 0.005,
    "family/50/manual_time": 0.05,
}
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
# Open MPI leaks on purpose.
RANK_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0"}
MPIRUN = [
    *("mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe"),
    *("--mca", "pml", "ob1"),
    *("--mca", "btl", "self,vader"),
    # mpirun would wait a second or two after each refusal.
    *("--mca", "odls_base_sigkill_timeout", "0"),
]


class Program:
    """A built program, run in a test's own folder."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def start(self, *arguments, env=None, prefix=(), **options):
        return subprocess.Popen(
            [*prefix, self.path, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options},
        )

    def run(self, *arguments, timeout=300, **options):
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def exits(self, code, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == code, f"{done.stdout}\n{done.stderr}"
        return done

    def ok(self, *arguments, **options):
        return self.exits(0, *arguments, **options)

    def refusal(self, *arguments, **options):
        return self.exits(2, *arguments, **options).stderr


def sets(**settings):
    return [argument for key, value in settings.items() for argument in ("--set", f"{key}={value}")]


def smoke_run(workload, **settings):
    return ["run", workload, "--scale", "smoke", "--out", "out", *sets(**settings)]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert all(None not in row and None not in row.values() for row in rows), f"{path} has a ragged row"
    return rows


def read_tensors(path):
    """Those of a model of `ssi`."""
    data = path.read_bytes()
    [size] = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + size])
    assert header.pop("__metadata__")["format"] == "breakeven-ssi"
    kinds = {"F32": "<f4", "U8": "u1", "U32": "<u4", "U64": "<u8"}
    return {
        name: numpy.frombuffer(data[8 + size :][slice(*each["data_offsets"])], kinds[each["dtype"]]).reshape(
            each["shape"]
        )
        for name, each in header.items()
    }


def rows_of(tmp_path):
    return [row for path in sorted(tmp_path.glob("out/*/results.csv")) for row in read_csv(path)]


def real_files(name):
    """The contents of a real set's files, by their names."""
    folders = os.environ["BREAKEVEN_DATA"].split(":")
    archives = [path for folder in folders for path in Path(folder).glob(f"{name}.tar.xz")]
    if not archives:
        pytest.skip(f"{name} is not in BREAKEVEN_DATA as .tar.xz")
    with tarfile.open(archives[0]) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def peak_kilobytes(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def processes_in(folder):
    def works_there(process):
        try:
            return (process / "cwd").readlink() == folder
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if works_there(process)]


def on_ranks(breakeven, count):
    """Options that start a program under mpirun."""
    if not shutil.which("mpirun") or "no MPI" in breakeven.ok("list").stdout:
        pytest.skip("there is no MPI here")
    return {"prefix": [*MPIRUN, "-n", str(count)], "env": RANK_ENVIRONMENT}
