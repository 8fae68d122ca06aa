"""No command loses a file of the user's, mixes two outputs, leaves a draft, or reads what it writes."""

import contextlib
import fcntl
import json
import os
import random
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from support import BUILD, RANK_ENVIRONMENT, read_csv, sets, smoke_run, wait_until

EXPERIMENT = """
workload = "faulty"
fixed = { backend = "seq", variant = "plain" }
axes = { size = [10, 20] }
figure = { x = "size" }
"""
PLAIN = smoke_run("faulty", backend="seq", variant="plain")
RAW = ("recode", "--map", "map.u32", "column.u32", "--out")
RECODED = struct.pack("<4I", 5, 6, 7, 6)
TFIDF = ("tfidf", "a.txt", "--lines", "--out", "out")
RECODE = ("recode", "a.txt", "a.txt", "--out", "out")


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    (tmp_path / "map.u32").write_bytes(struct.pack("<3I", 5, 6, 7))
    (tmp_path / "column.u32").write_bytes(struct.pack("<4I", 0, 1, 2, 1))
    (tmp_path / "a.txt").write_text("cats dogs\ncats fish\nbirds\n")


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def measure(faulty, name, *options):
    (faulty.folder / f"{name}.toml").write_text(EXPERIMENT)
    faulty.ok("run", f"{name}.toml", "--scale", "smoke", "--no-report", "--out", name, *options)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (TFIDF, ["terms.txt", "thesis.tex"]),
        (TFIDF, ["similar.csv", "thesis.tex"]),
        (RECODE, ["dictionary.txt", "references.txt", "thesis.tex"]),
    ],
)
def test_a_tool_leaves_a_strangers_files(breakeven, tmp_path, command, names):
    fill(tmp_path / "out", *names)
    assert "would be overwritten" in breakeven.refusal(*command)
    assert contents(tmp_path / "out") == dict.fromkeys(names, b"mine")


def test_an_output_replaces_the_earlier_one_and_nothing_else(breakeven, tmp_path):
    out = tmp_path / "out"
    fill(out, "thesis.tex")
    folder = out.stat().st_ino
    breakeven.ok(*TFIDF, "--similar", 1)
    (out / "terms.txt").unlink()
    (out / "terms.txt").symlink_to("thesis.tex")
    breakeven.ok(*TFIDF, "--format", "npz")
    assert names_in(out) == ["documents.txt", "terms.txt", "tfidf.npz", "thesis.tex", "vocabulary.safetensors"]
    assert (out / "thesis.tex").read_text() == "mine"
    assert out.stat().st_ino == folder


def test_what_is_left_of_an_output_is_replaced(breakeven, tmp_path):
    breakeven.ok(*TFIDF)
    (tmp_path / "out/tfidf.mtx").unlink()
    breakeven.ok(*TFIDF)


def test_an_output_that_cannot_be_written_leaves_the_earlier_one(breakeven, tmp_path):
    breakeven.ok(*RECODE)
    before = contents(tmp_path / "out")
    (tmp_path / "a.txt").write_text("x\n" * 10_000)
    message = breakeven.refusal(*RECODE, prefix=["prlimit", "--fsize=4096"])
    assert "breakeven: out/references.txt: cannot write" in message
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(("command", "name"), [(RECODE, "out/dictionary.txt"), ((*RAW, "out.u32"), "out.u32")])
def test_a_rewritten_file_keeps_its_permissions(breakeven, tmp_path, command, name):
    breakeven.ok(*command)
    for mode in (0o600, 0o666):
        (tmp_path / name).chmod(mode)
        breakeven.ok(*command)
        assert (tmp_path / name).stat().st_mode & 0o777 == mode


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_appended_to(breakeven, tmp_path, name):
    fill(tmp_path, "all")
    with (tmp_path / "all").open("ab") as output:
        breakeven.ok(*RAW, name, stdout=output)
    assert (tmp_path / "all").read_bytes() == b"mine" + RECODED


def test_the_longest_name_can_be_written(breakeven, tmp_path):
    breakeven.ok(*RAW, "n" * 255)
    assert (tmp_path / ("n" * 255)).read_bytes() == RECODED


def test_two_commands_at_once_do_not_mix_their_files(breakeven, tmp_path):
    for count in (5, 50, 500):
        (tmp_path / f"{count}.txt").write_text("".join(f"{value}\n" for value in range(count)))
    for _ in range(25):
        processes = [breakeven.start("recode", f"{n}.txt", f"{n}.txt", "--out", "out") for n in (5, 50, 500)]
        assert [process.communicate()[1] for process in processes] == [""] * 3
        lines = {name: text.count(b"\n") for name, text in contents(tmp_path / "out").items()}
        count = lines["dictionary.txt"]
        assert lines == {"dictionary.txt": count, "references.txt": 2 * count, "main-map.txt": count, "merge.json": 1}


def has_open(process, folder):
    """Whether it has begun a file in the folder, with or without a name."""
    with contextlib.suppress(OSError):
        return any(link.readlink().parent == folder for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return False


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_tool_leaves_no_draft(breakeven, tmp_path, stop):
    fill(tmp_path, "out/column.u32")
    with breakeven.start(
        "recode", "--map", "map.u32", "-", "--out", "out/column.u32", stdin=subprocess.PIPE
    ) as process:
        wait_until(lambda: has_open(process, tmp_path / "out"))
        process.send_signal(stop)
        assert process.wait() == -stop
    assert contents(tmp_path / "out") == {"column.u32": b"mine"}


def test_a_tool_that_waits_for_the_folder_can_be_interrupted(breakeven, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with breakeven.start("recode", "pipe", "a.txt", "--out", "out") as process:
        with (tmp_path / "pipe").open("w") as pipe:
            fill(tmp_path, "out/.breakeven.lock")
            lock = (tmp_path / "out/.breakeven.lock").open()
            fcntl.flock(lock, fcntl.LOCK_EX)
            pipe.write("x\n")
        with lock:
            wait_until(lambda: list(tmp_path.glob("out/.*/new/references.txt")))
            process.terminate()
            assert process.wait() == -signal.SIGTERM
    assert names_in(tmp_path / "out") == [".breakeven.lock"]


def test_an_interrupted_training_loses_neither_model(breakeven, tmp_path):
    chance = random.Random(1)
    words = [[f"t{number % 10}w{chance.randrange(50)}" for _ in range(8)] for number in range(200)]
    (tmp_path / "docs.txt").write_text("".join(" ".join(line) + "\n" for line in words))
    links = [(source, chance.randrange(source % 10, 200, 10)) for source in range(200) for _ in range(8)]
    (tmp_path / "links.tsv").write_text("".join(f"{source + 1}\t{target + 1}\n" for source, target in links))
    train = ("ssi", "train", "docs.txt", "--lines", "--links", "links.tsv", "--model", "m.st", "--threads", 1)
    breakeven.ok(*train, "--epochs", 1)
    finished = (tmp_path / "m.st").read_bytes()
    for name in ("m.interrupted.st", "m.interrupted-2.st"):
        with breakeven.start(*train, "--dimensions", 2000) as process:
            assert any(line.startswith("epoch 1:") for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert name in process.communicate()[0]
        assert process.returncode == 130
        breakeven.ok("ssi", "evaluate", "--model", name)
    assert (tmp_path / "m.st").read_bytes() == finished


@pytest.mark.parametrize("name", ["summary.md", "overview.png", ".scratch/notes"])
def test_a_run_leaves_a_strangers_files(faulty, tmp_path, name):
    fill(tmp_path / "out", name)
    assert "would be overwritten" in faulty.refusal(*PLAIN)
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_report_replaces_only_an_earlier_report(faulty, tmp_path):
    docs = tmp_path / "docs"
    measure(faulty, "old_one")
    measure(faulty, "new")
    assert "whose own report would be lost" in faulty.refusal("report", "new", "--out", "old_one")
    for name in ("report.md", "figures/old_one.png"):
        fill(docs, name)
        assert f"{name} would be overwritten" in faulty.refusal("report", "old_one", "--out", "docs")
        (docs / name).unlink()
        assert contents(docs) in ({}, {"figures": False})

    fill(docs, "figures/photo.png")
    faulty.ok("report", "old_one", "--out", "docs")
    (docs / "report.md").chmod(0o600)
    faulty.ok("report", "new", "--out", "docs")
    assert names_in(docs / "figures") == ["new.csv", "new.pdf", "new.png", "new.svg", "photo.png"]
    assert (docs / "report.md").stat().st_mode & 0o777 == 0o600

    faulty.ok("report", "old_one", "new", "--out", "docs")
    assert names_in(docs) == ["1", "2", "agreement.csv", "figures", "report.html"]
    faulty.ok("report", "new", "--out", "docs")
    assert not (docs / "1").exists()

    before = contents(docs)
    with faulty.start("report", "old_one", "new", "old_one", "--out", "docs") as process:
        wait_until(lambda: list(docs.glob(".*/new/1")))
        process.terminate()
        process.communicate()
    assert process.returncode == 143
    assert contents(docs) == before


def test_the_page_of_trends_replaces_only_a_page(faulty, tmp_path):
    measure(faulty, "run")
    faulty.ok("history", "add", "run", "--store", "store")
    show = ("history", "show", "--store", "store", "--html")
    (tmp_path / "map.osm").write_text("<osm/>")
    assert "would be lost" in faulty.refusal(*show, "map.osm")
    faulty.ok(*show, "pages/trends")
    assert faulty.ok(*show, "/dev/stdout").stdout == (tmp_path / "pages/trends").read_text()
    faulty.ok(*show, "pages/trends")


def test_two_profiles_at_once_get_a_file_each(faulty, tmp_path):
    processes = [faulty.start("profile", *PLAIN[1:], *sets(size=10)) for _ in range(2)]
    for process in processes:
        message = process.communicate()[1]
        assert process.returncode == 0, message
    assert [path.suffix for path in (tmp_path / "out").iterdir()] == [".json"] * 2


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_output_within_the_corpus_is_not_read(breakeven, tmp_path, stream):
    fill(tmp_path, "corpus/a.txt", "corpus/z.txt", "words.txt")
    with (tmp_path / "corpus/z.txt").open("a") as output:
        done = breakeven.ok("segment", "--dict", "words.txt", "--count", "corpus", **{stream: output})
    printed = (done.stdout or done.stderr) + (tmp_path / "corpus/z.txt").read_text()
    assert "mine\t1\n" in printed
    assert "corpus/z.txt: skipped" in printed


@pytest.mark.parametrize("command", [("segment", "--dict", "a.txt", "doc.xml"), ("xml", "doc.xml"), ("xml", "-")])
def test_output_onto_an_input_is_refused(breakeven, tmp_path, command):
    path = tmp_path / "doc.xml"
    path.write_text("<a/>")
    with path.open() as source, path.open("a") as output:
        assert "both an input and" in breakeven.refusal(*command, stdin=source, stdout=output)
    assert path.read_text() == "<a/>"


def test_an_output_does_not_replace_standard_input(breakeven, tmp_path):
    with (tmp_path / "column.u32").open() as source:
        assert "would overwrite" in breakeven.refusal(*RAW[:3], "-", "--out", "column.u32", stdin=source)


def test_no_name_of_a_document_becomes_a_formula(breakeven, tmp_path):
    fill(tmp_path / "corpus", "=1+1", "@SUM(1,2)", "-2+3", "-7")
    (tmp_path / "corpus/other").write_text("birds")
    breakeven.ok("tfidf", "corpus", "--stop-words", "none", "--similar", 1, "--out", "out")
    names = [row["document"] for row in read_csv(tmp_path / "out/similar.csv")]
    assert names == ["'-2+3", "-7", "'=1+1", "'@SUM(1,2)"]


def test_results_hold_no_part_of_a_home_folder(breakeven, tmp_path):
    home = tmp_path / "staff/someone"
    fill(home, "c.txt")
    (tmp_path / "x.toml").write_text(f'workload = "recode"\ntitle = "Of {home}/c.txt"\n')
    options = ("--scale", "smoke", "--no-report", *sets(backend="seq", scope="resident", variant="tuned"))
    run = ("run", "x.toml", "--input=staff/someone/c.txt", "--machine", "at /home/someone", "--out", "out", *options)
    for _ in range(2):
        breakeven.ok(*run, env={"HOME": str(home)})
    assert not [name for name, text in contents(tmp_path / "out").items() if text and b"someone" in text]
    assert json.loads((tmp_path / "out/run.json").read_text())["experiments"][0]["title"] == "Of ~/c.txt"

    run = ("run", "segment", *options, *sets(dictionary="staff/someone/c.txt"))
    assert "through a home folder" in breakeven.refusal(*run, env={"HOME": str(home)})


def test_a_librarys_failure_is_not_taken_for_a_slowdown(breakeven, faulty, tmp_path):
    (tmp_path / "big.xml").write_text("<r>" + "<a/>" * 3_000_000 + "</r>")
    done = breakeven.exits(3, "xml", "big.xml", "--threads", 4, env={"OMP_STACKSIZE": "1000000G"})
    assert "libgomp" in done.stderr
    faulty.exits(3, "bench", "faulty", "--scale", "smoke", "--benchmark_out=no/such/folder.json")


def test_a_failure_of_mpi_is_not_taken_for_a_slowdown(breakeven, tmp_path):
    (tmp_path / "a.xml").write_text("<a/>")
    # Open MPI now and then loses its own message, so that cannot tell whether the build has MPI.
    code = 3 if (BUILD / "tests/mpi_caller").exists() else 2
    breakeven.exits(code, "xml", "a.xml", "--backend", "mpi", env={**RANK_ENVIRONMENT, "OMPI_MCA_pml": "nonsense"})


def test_a_message_for_a_closed_stream_does_not_enter_an_output(breakeven, tmp_path):
    breakeven.ok(*RAW, "/dev/stdout", prefix=["sh", "-c", 'exec "$@" >out.u32 2>&-', "sh"])
    assert (tmp_path / "out.u32").read_bytes() == RECODED
    assert "standard output" in breakeven.refusal(*RAW, "out.u32", prefix=["sh", "-c", 'exec "$@" >&-', "sh"])
