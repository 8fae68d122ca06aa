"""The safetensors reader and writer of the Python peers, against a file that is laid out by hand."""

import json
import struct
import subprocess
import sys

import numpy
import pytest

from support import ROOT

HEADER = {
    "ends": {"dtype": "U64", "shape": [1], "data_offsets": [0, 8]},
    "rows": {"dtype": "F32", "shape": [2, 1], "data_offsets": [8, 16]},
    "none": {"dtype": "U32", "shape": [0, 2], "data_offsets": [16, 16]},
    "text": {"dtype": "U8", "shape": [3], "data_offsets": [16, 19]},
}
DATA = struct.pack("<Q2f3s", 2**40, 0.5, -2, b"abc")
TENSORS = {
    "text": numpy.array([97, 98, 99], "u1"),
    "rows": numpy.array([[0.5], [-2]], "<f4"),
    "none": numpy.empty((0, 2), "<u4"),
    "ends": numpy.array([2**40], "<u8"),
}


@pytest.fixture
def peer(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "harness/python")
    return __import__("breakeven_peer")


def test_tensors_are_written_widest_first_after_an_aligned_header(peer, tmp_path):
    peer.write_tensors(tmp_path / "file", TENSORS)
    written = (tmp_path / "file").read_bytes()
    [size] = struct.unpack("<Q", written[:8])
    assert (size % 8, json.loads(written[8 : 8 + size]), written[8 + size :]) == (0, HEADER, DATA)


def test_tensors_are_mapped_with_their_types_and_shapes(peer, tmp_path):
    header = json.dumps({"__metadata__": {}, **HEADER}).encode()
    (tmp_path / "file").write_bytes(struct.pack("<Q", len(header)) + header + DATA)
    mapped = peer.map_tensors(tmp_path / "file")
    assert mapped.keys() == TENSORS.keys()
    for name, array in TENSORS.items():
        assert (mapped[name].dtype, mapped[name].shape) == (array.dtype, array.shape)
        assert mapped[name].tolist() == array.tolist()


def test_the_module_needs_only_the_standard_library():
    without_packages = [sys.executable, "-B", "-S", "-c", "import breakeven_peer"]
    subprocess.run(without_packages, cwd=ROOT / "harness/python", check=True)
