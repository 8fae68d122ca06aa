"""Arrays of CuPy and PyTorch stay on the GPU, and on the caller's stream."""

import numpy as np
import pytest

from breakeven import TfidfVectorizer, recode, release_memory, xml
from test_xml import assert_tree_of, document

pytestmark = pytest.mark.gpu


class Library:
    def __init__(self, name):
        self.module = pytest.importorskip(name)
        self.is_torch = name == "torch"

    def put(self, array):
        return self.module.tensor(np.array(array), device="cuda") if self.is_torch else self.module.asarray(array)

    def get(self, array):
        return array.cpu().numpy() if self.is_torch else array.get()

    def own_stream(self):
        cuda = self.module.cuda
        return cuda.stream(cuda.Stream()) if self.is_torch else cuda.Stream(non_blocking=True)


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    return Library(request.param)


@pytest.mark.parametrize("entries", [5, 30_000, 20_000_000])
@pytest.mark.parametrize(("references", "values"), [(np.int32, np.int32), (np.int64, np.float32), (np.uint8, np.int64)])
def test_recode(library, entries, references, values):
    chance = np.random.default_rng(entries)
    mapping = chance.integers(-999, 999, entries).astype(values)
    column = chance.integers(0, min(entries, np.iinfo(references).max), 3_000_003).astype(references)
    on_gpu = library.put(column)
    for part in (slice(None), slice(1, None), slice(None, None, 2), slice(0)):
        for table in (mapping, library.put(mapping), library.put(np.insert(mapping, 0, 0))[1:]):
            result = recode(on_gpu[part], table)
            assert type(result) is type(on_gpu)
            np.testing.assert_array_equal(library.get(result), mapping[column[part]], strict=True)


def test_recode_follows_the_work_on_the_callers_stream(library):
    with library.own_stream():
        column, mapping = library.put(np.zeros(1 << 26, np.int32)), library.put(np.arange(201, dtype=np.int32) * 2)
        for _ in range(200):
            column += 1
        assert recode(column, mapping, out=column) is column
        assert (int(column.min()), int(column.max())) == (400, 400)


def test_recode_refuses(library):
    column = library.put(np.array([0, 1, 2], np.int32))
    with pytest.raises(IndexError, match="position 2"):
        recode(column, [5, 6])
    with pytest.raises(ValueError, match="the array is on cuda:0"):
        recode(column, [5, 6, 7], device="cpu")
    with pytest.raises(TypeError, match="the column is not"):
        recode([0], column)
    with pytest.raises(TypeError, match="host memory"):
        TfidfVectorizer().fit(column)
    assert recode(column, [5, 6, 7]).tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    "text", ["<a/>", "<!DOCTYPE a [<!ENTITY e '<b c=\"d\"/>'>]><a>&e;</a>", document(1, 30_000)], ids=len
)
def test_parse(library, text):
    with library.own_stream():
        source = library.put(np.frombuffer(text.encode(), np.uint8))
        tree = xml.parse(source)
        xml.parse(library.put(np.frombuffer(document(2, 30_000).encode(), np.uint8)))
        release_memory()
        assert type(tree.parent) is type(tree.text) is type(source)
        assert_tree_of(tree, text)
        with pytest.raises(ValueError, match=f"line {text.count(chr(10)) + 1}, "):
            xml.parse(source[:-1])
