"""`breakeven bzip2`, and the other tools on its files, against Python's bz2."""

import bz2
import random
import select
import subprocess

import pytest

from support import NO_GPU, peak_kilobytes, real_files

BACKENDS = ["seq", "omp", pytest.param("cuda", marks=pytest.mark.gpu)]
BINARY = {"encoding": None}
# It does not shrink, so its file takes several of the reader's parts.
NOISE = random.Random(1).randbytes(700_000)
NOISE_STREAM = bz2.compress(NOISE, 1)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_file_and_a_pipe_give_the_text(breakeven, tmp_path, backend):
    zeros = bytes(30_000_000)
    (tmp_path / "in.bz2").write_bytes(NOISE_STREAM * 9 + bz2.compress(zeros) * 4 + bz2.compress(b"") + NOISE_STREAM * 7)
    text = NOISE * 9 + zeros * 4 + NOISE * 7
    assert breakeven.ok("bzip2", "in.bz2", "--out", "out", "--backend", backend).stdout == ""
    assert (tmp_path / "out").read_bytes() == text
    with subprocess.Popen(["cat", "in.bz2"], cwd=tmp_path, stdout=subprocess.PIPE) as cat:
        assert breakeven.ok("bzip2", "--backend", backend, stdin=cat.stdout, **BINARY).stdout == text


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("ending", "offset", "cause"),
    [
        (NOISE_STREAM[:5000], 4, "it is cut short"),
        (NOISE_STREAM[:10] + b"\0" + NOISE_STREAM[11:], 4, "a block's CRC is wrong"),
        (b"\n", 0, "bytes follow the last stream"),
        (bytes(-len(NOISE_STREAM) * 3 % 10240), 0, "bytes follow the last stream"),
    ],
    ids=["cut", "crc", "trailing", "zeros"],
)
def test_damage_is_named_and_leaves_no_output(breakeven, tmp_path, backend, ending, offset, cause):
    (tmp_path / "in.bz2").write_bytes(NOISE_STREAM * 3 + ending)
    (tmp_path / "out").write_text("mine")
    message = breakeven.refusal("bzip2", "in.bz2", "--out", "out", "--backend", backend)
    assert f"in.bz2: cannot unpack past byte {len(NOISE_STREAM) * 3 + offset}: " in message
    assert cause in message
    assert {path.name: path.read_bytes() for path in tmp_path.glob("*out*")} == {"out": b"mine"}
    assert breakeven.exits(2, "bzip2", "in.bz2", "--backend", backend, **BINARY).stdout == NOISE * 3


def test_what_cannot_be_done_is_refused(breakeven, tmp_path):
    (tmp_path / "in.bz2").write_bytes(NOISE_STREAM)
    (tmp_path / "plain").write_text("hello")
    assert "plain: cannot unpack past byte 0: it is no bzip2 file\n" in breakeven.refusal("bzip2", "plain")
    assert "would overwrite the input" in breakeven.refusal("bzip2", "in.bz2", "--out", "./in.bz2")
    with (tmp_path / "in.bz2").open("ab") as itself:
        assert "both an input and" in breakeven.refusal("bzip2", "in.bz2", stdout=itself)
    assert "tuned" in breakeven.refusal("bzip2", "in.bz2", "--variant", "paper")
    assert "--backend cuda" in breakeven.refusal("bzip2", "in.bz2", "--backend", "cuda", env=NO_GPU)
    assert (tmp_path / "in.bz2").read_bytes() == NOISE_STREAM


def test_memory_grows_with_neither_the_size_nor_the_ratio(breakeven):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, **BINARY}
    with breakeven.start("bzip2", "--threads", 2, env={"ASAN_OPTIONS": "quarantine_size_mb=1"}, **pipes) as process:
        process.stdin.write(NOISE_STREAM * 3)
        at_start = peak_kilobytes(process)
        process.stdin.write(bz2.compress(bytes(40_000_000)) * 50 + NOISE_STREAM * 30)
        growth = peak_kilobytes(process) - at_start
        process.stdin.close()
    assert process.returncode == 0
    assert growth < 175_000


@pytest.mark.parametrize("threads", [1, 2])
def test_a_stream_from_a_pipe_is_answered_before_the_next_comes(breakeven, tmp_path, threads):
    (tmp_path / "words.txt").write_text("研究\n", encoding="utf-8")
    with breakeven.start(
        "segment", "--dict", "words.txt", "--threads", threads, stdin=subprocess.PIPE, **BINARY
    ) as tool:
        for line in (b"one line of text\n", b"another\n", b"the last\n"):
            tool.stdin.write(bz2.compress(line))
            tool.stdin.flush()
            assert select.select([tool.stdout], [], [], 30)[0]
            assert tool.stdout.readline() == line
        tool.stdin.close()
    assert tool.returncode == 0


@pytest.mark.parametrize("backend", BACKENDS)
def test_xml_reads_a_long_file_with_a_tars_padding(breakeven, tmp_path, backend):
    part = bz2.compress(b"<a>" + NOISE.hex().encode() + b"</a>", 1)
    data = bz2.compress(b"<r>") + part * 24 + bz2.compress(b"</r>")
    (tmp_path / "in.bz2").write_bytes(data + bytes(-len(data) % 10240))
    assert breakeven.ok("xml", "in.bz2", "--backend", backend).stdout.startswith('{"elements":25,')


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (b"<r>", b"</r>", '{"elements":101,"attributes":100,"max_depth":2}'),
        (b"<!DOCTYPE r [<!ENTITY e '<b/>'>]><r>", b"&e;</r>", '{"elements":102,'),
        (b"<?xml version='1.0' encoding='ISO-8859-1'?><r>", b"\xe9</r>", '{"elements":101,'),
        (b"<?xml version='1.0' encoding='US-ASCII'?><r>", "é</r>".encode(), "line 101, column 1"),
        (b"<r>", b"</s>", "in.bz2: line 101, column 1: mismatched tag"),
    ],
    ids=["plain", "entities", "latin-1", "not-as-declared", "fault"],
)
def test_xml_on_the_gpu_that_decodes_answers_as_the_cpu_does(breakeven, tmp_path, start, end, expected):
    part = bz2.compress(b"<a n='1'>" + NOISE.hex().encode() + b"</a>\n")
    (tmp_path / "in.bz2").write_bytes(bz2.compress(start) + part * 100 + bz2.compress(end))
    cpu, gpu = (breakeven.run("xml", "in.bz2", "--backend", backend) for backend in ("omp", "cuda"))
    assert expected in gpu.stdout + gpu.stderr
    assert (gpu.returncode, gpu.stdout, gpu.stderr) == (cpu.returncode, cpu.stdout, cpu.stderr)


@pytest.mark.gpu
@pytest.mark.parametrize("end", [b"</r>", b"<p><t>late</t></p><p></q></r>", b"<p>"], ids=["sound", "fault", "cut"])
@pytest.mark.parametrize(
    "query",
    [
        ["--select", "//t"],
        ["--select", "//p/@n"],
        ["--select", "//p[t='k']/a"],
        ["--select", "//p/*"],
        ["--records", "//p", "--field", "t=t", "--field", "n=@n", "--piece", "300kB"],
        ["--records", "//p", "--field", "all=.", "--piece", "300kB"],
    ],
)
def test_a_query_on_the_gpu_that_decodes_prints_what_the_cpu_does(breakeven, tmp_path, query, end):
    text = b"\n".join(NOISE[at : at + 500].hex().encode() for at in range(0, len(NOISE), 500))
    part = bz2.compress(b"<p n='>'>" + b" " * 200 + b"<t>k</t><a>" + text + b"<e/>tail</a><![CDATA[<t>]]></p>\n")
    (tmp_path / "in.bz2").write_bytes(bz2.compress(b"<r>") + part * 100 + bz2.compress(end))
    cpu, gpu = (breakeven.run("xml", "in.bz2", *query, "--backend", backend) for backend in ("omp", "cuda"))
    assert cpu.stdout.count("\n") >= 100
    assert (gpu.returncode, gpu.stderr, gpu.stdout == cpu.stdout) == (cpu.returncode, cpu.stderr, True)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("cause", ["it is cut short", "a block's CRC is wrong"], ids=["cut", "crc"])
def test_a_query_prints_nothing_from_beyond_the_damage(breakeven, tmp_path, backend, cause):
    sound, late = (bz2.compress(b"<p><t>%b</t>%b</p>" % (title, NOISE.hex().encode())) for title in (b"k", b"late"))
    before = bz2.compress(b"<r>") + sound * 20
    spoilt = late[:5000] if "cut" in cause else late[:10] + bytes([late[10] ^ 1]) + late[11:] + bz2.compress(b"</r>")
    (tmp_path / "in.bz2").write_bytes(before + spoilt)
    result = breakeven.exits(2, "xml", "in.bz2", "--select", "//t", "--piece", "300kB", "--backend", backend)
    assert f"in.bz2: cannot unpack past byte {len(before) + 4}: " in result.stderr
    assert cause in result.stderr
    assert set(result.stdout.splitlines()) == {"k"}


@pytest.mark.parametrize(
    ("command", "size"),
    [
        (["xml"], 512 << 20),
        (["xml", "--select", "//a"], 512 << 20),
        (["xml", "--dump"], 2 << 30),
        (["bzip2"], 2 << 30),
        (["tfidf", "--out", "out"], 2 << 30),
    ],
)
def test_only_a_large_file_wakes_the_gpu_unasked(breakeven, tmp_path, command, size):
    def wakes_driver(file_bytes, *flags):
        # The zeros after the stream take no room on the disk, and end the job early.
        with (tmp_path / "in.bz2").open("wb") as file:
            file.write(bz2.compress(b"<r/>"))
            file.truncate(file_bytes)
        result = breakeven.run(command[0], "in.bz2", *command[1:], *flags, env={"LD_DEBUG": "libs"})
        assert (result.returncode, "in.bz2: cannot unpack" in result.stderr) == (2, True)
        return "libcuda.so" in result.stderr

    assert not wakes_driver(size - 1)
    assert not wakes_driver(size, "--threads", 2)
    assert not wakes_driver(size, "--backend", "omp")
    has_cuda = "no CUDA" not in breakeven.refusal("bzip2", "in.bz2", "--backend", "cuda")
    assert wakes_driver(size) == has_cuda


@pytest.mark.real_data("wikipedia-dumps")
def test_the_real_dumps(breakeven, tmp_path):
    dumps = [data for name, data in real_files("wikipedia-dumps").items() if name.endswith(".bz2")]
    assert len(dumps) == 6
    for data in dumps:
        (tmp_path / "in.bz2").write_bytes(data)
        assert breakeven.ok("bzip2", "in.bz2", **BINARY).stdout == bz2.decompress(data)
