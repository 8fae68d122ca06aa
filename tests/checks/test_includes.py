"""The check of who may include whom."""

import subprocess
import sys

import pytest

from support import ROOT


def check(folder, files):
    for path, header in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f'#include "{header}"\n')
    command = [sys.executable, ROOT / ".ci/includes.py", *files]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("path", "allowed", "refused"),
    [
        ("impls/a/a.hpp", "harness/runtime/backend.hpp", "impls/a/core/rules.hpp"),
        ("impls/a/a.hpp", "impls/a/types.hpp", "harness/runtime/host/cores.hpp"),
        ("impls/a/core/engine.cpp", "impls/a/a.hpp", "impls/a/cpu/tuned.hpp"),
        ("impls/a/core/engine.cpp", "impls/b/b.hpp", "impls/b/core/rules.hpp"),
        ("impls/a/cpu/tuned.cpp", "impls/a/core/rules.hpp", "impls/a/cuda/tuned.hpp"),
        ("impls/a/cuda/tuned.cu", "harness/runtime/kernel.cuh", "harness/os/files.hpp"),
        ("impls/a/cuda/tuned.cu", "impls/a/cuda/paper.hpp", "harness/mpi/message.hpp"),
        ("impls/a/mpi/tuned.cpp", "harness/mpi/world.hpp", "harness/measure/ranks.hpp"),
        ("impls/a/bench/data.cpp", "datasets/io/input.hpp", "impls/a/tool/command.hpp"),
        ("impls/a/tool/command.cpp", "harness/tool/flags.hpp", "impls/a/bench/data.hpp"),
        ("datasets/io/file.cpp", "harness/os/files.hpp", "datasets/formats/links.hpp"),
        ("datasets/formats/links.cpp", "datasets/io/input.hpp", "harness/tool/notes.hpp"),
        ("harness/runtime/host/system.cpp", "harness/runtime/error.hpp", "harness/os/files.hpp"),
        ("harness/cli/run.cpp", "harness/sweep/plan.hpp", "impls/a/a.hpp"),
    ],
)
def test_each_room_has_its_rule(tmp_path, path, allowed, refused):
    assert check(tmp_path, {path: allowed}).returncode == 0
    found = check(tmp_path, {path: refused})
    assert (found.returncode, found.stdout) == (1, f"{path}: it may not include {refused}\n")


def test_no_source_lies_among_the_public_headers(tmp_path):
    assert "public headers" in check(tmp_path, {"impls/a/a.cpp": "impls/a/a.hpp"}).stdout


def test_a_crowded_folder_is_named(tmp_path):
    files = {f"impls/a/core/{number}.cpp": "impls/a/a.hpp" for number in range(30)}
    assert "impls/a/core: it holds 30 sources" in check(tmp_path, files).stdout
