"""The launchers: with scripts in the tools' place, and with the real ones where those are installed."""

import shlex
import shutil
import subprocess

import pytest

from support import sets

CASE = "faulty:seq:plain:end-to-end:generated"
WORKLOADS = ("recode", "tfidf", "ssi", "segment", "xml")


@pytest.fixture(autouse=True)
def built_with_cuda(faulty):
    if "no CUDA" in faulty.refusal("profile", CASE, "--tool", "nsys", env={"BREAKEVEN_NSYS": "no-such-program"}):
        pytest.skip("this build has no CUDA")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not on the PATH")


def stand_in(tmp_path, script):
    path = tmp_path / "tool"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"BREAKEVEN_NSYS": str(path), "BREAKEVEN_NCU": str(path)}


def printed_command(output):
    return next(shlex.split(line) for line in output.splitlines() if "--tool=none" in line)


def test_the_printed_command_is_the_one_that_ran(faulty, tmp_path):
    tool = stand_in(tmp_path, 'printf "%s\\n" "$@" >arguments')
    command = ("profile", f"{CASE}:tag=it's%20$HOME", "--tool", "nsys", "--out", "50% off")
    printed = faulty.exits(2, *command, "--", "-t", "nvtx,osrt", env=tool).stdout
    arguments = (tmp_path / "arguments").read_text().splitlines()
    assert printed_command(printed)[1:] == arguments
    assert {"--capture-range=nvtx", "--nvtx-capture=capture@breakeven", "--capture-range-end=stop"} < set(arguments)
    assert any(argument.startswith("--output=50%% off/") for argument in arguments)
    assert "nvtx,osrt" in arguments
    assert not any(argument.startswith("--trace") for argument in arguments)


def test_a_missing_permission_gets_its_remedy(faulty, tmp_path):
    tool = stand_in(tmp_path, "echo '==ERROR== ERR_NVGPUCTRPERM'; exit 1")
    assert "NVreg_RestrictProfilingToAdminUsers" in faulty.refusal("profile", CASE, "--tool", "nsys", env=tool)


def test_a_report_is_dropped_unless_its_case_was_verified(faulty, tmp_path):
    leaves_report = 'for each; do case $each in --output=*) touch "${each#--output=}";; esac; done'
    faulty.refusal("profile", CASE, "--tool", "nsys", "--out", "out", env=stand_in(tmp_path, leaves_report))
    hides_exit = f'{leaves_report}; while [ ! -x "$1" ]; do shift; done; "$@"; exit 0'
    wrong = ("profile", f"{CASE}:fault=element", "--tool", "nsys", "--out", "out")
    assert "is wrong" in faulty.exits(3, *wrong, env=stand_in(tmp_path, hides_exit)).stderr
    assert not list(tmp_path.glob("out/*.nsys-rep"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tool", "nsight"], "unknown tool"),
        (["--tool", "ncu"], "launches no kernel"),
        (["--tool", "none", "--out", "out"], "takes no --out"),
        (["--kernel", "add"], "for --tool ncu"),
        (["--", "--stats=true"], "for --tool nsys or ncu"),
        (["--tool", "nsys", "--", "-o", "elsewhere"], "--out"),
    ],
)
def test_what_cannot_work_is_refused(faulty, tmp_path, arguments, message):
    assert message in faulty.refusal("profile", CASE, *arguments, env=stand_in(tmp_path, "exit 9"))


@needs("nsys")
def test_nsys_captures_one_repetition(faulty, tmp_path):
    printed = faulty.ok("profile", f"{CASE}:delay=0.01", "--tool", "nsys", "--out", "out").stdout
    assert [line.split()[1] for line in printed.splitlines() if line.startswith("doubling")] == ["1"]
    assert len(list(tmp_path.glob("out/*.nsys-rep"))) == 1


def first_column(output, head, title):
    table = next(part for part in output.split("\n\n") if part.startswith(head) and title in part)
    return {line.split("  ")[0] for line in table.splitlines()[1:] if not line.startswith("and ")}


def kernels_in(output, title):
    return first_column(output, "kernel ", title)


@pytest.mark.gpu
@needs("nsys")
@pytest.mark.parametrize("workload", WORKLOADS)
def test_nsys_sees_kernels_and_the_phases_of_the_timeline(breakeven, workload):
    case = [workload, "--scale", "smoke", *sets(backend="cuda", variant="tuned", scope="end-to-end")]
    printed, own = (breakeven.ok("profile", *case, "--tool", tool).stdout for tool in ("nsys", "timeline"))
    assert kernels_in(printed, "launches")
    assert first_column(printed, "phase ", "ranges") == first_column(own, "phase ", "ranges")


@pytest.mark.gpu
@needs("ncu")
@pytest.mark.parametrize("workload", WORKLOADS)
def test_ncu_takes_every_kernel_of_the_timeline(breakeven, workload):
    case = [workload, "--scale", "smoke", *sets(backend="cuda", variant="tuned", scope="resident")]
    printed = breakeven.ok("profile", *case, "--tool", "ncu", "--", "--set", "basic").stdout
    assert kernels_in(printed, "limited by") >= kernels_in(printed, "launches")


@pytest.mark.gpu
@needs("ncu")
def test_ncu_takes_few_launches_of_a_phase_and_embeds_their_source(breakeven, tmp_path):
    case = ["recode", "--scale", "smoke", *sets(backend="cuda", variant="paper", scope="end-to-end")]
    breakeven.ok("profile", *case, "--tool", "ncu", "--phase", "process references", "--out", "out")
    [report] = tmp_path.glob("out/*.ncu-rep")

    def page(*arguments):
        return subprocess.run(["ncu", "-i", report, *arguments], capture_output=True, text=True, check=True).stdout

    assert len(page("--csv", "--page", "raw").splitlines()) == 2 + 2
    assert "__global__" in page("--page", "source", "--print-source", "cuda")
    assert "No kernel matched" in breakeven.refusal("profile", *case, "--tool", "ncu", "--kernel", "absent")
