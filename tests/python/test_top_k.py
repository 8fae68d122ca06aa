"""top_k, against the dense product."""

import numpy as np
import pytest
import scipy.sparse

from breakeven import top_k


def small_integers(chance, rows, columns, least=0):
    """Their sums are exact, so ties are true ones."""
    return chance.integers(least, 4, (rows, columns)) * (chance.random((rows, columns)) < 0.2)


def expected(scores, k, min_score=0):
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    best = np.take_along_axis(scores, order, axis=1)
    counts = (best > 0) & (best >= min_score)
    return np.where(counts, order, -1), np.where(counts, best, 0)


@pytest.mark.parametrize("seed", range(20))
def test_the_best_rows_are_those_of_the_dense_product(seed, device):
    chance = np.random.default_rng(seed)
    x, y = (small_integers(chance, rows, 30, least=-(seed % 2)) for rows in (25, chance.integers(1, 300)))
    k = int(chance.integers(1, 12))
    formats = [scipy.sparse.csr_matrix, scipy.sparse.coo_array, scipy.sparse.csc_array, np.asarray]
    queries, corpus = formats[seed % 4](x), formats[seed // 4 % 4](y)
    np.testing.assert_equal(
        tuple(top_k(queries, corpus, k, metric="dot", min_score=3, device=device)), expected(x @ y.T, k, 3)
    )

    lengths = np.sqrt(np.outer((x * x).sum(axis=1), (y * y).sum(axis=1)))
    cosines = np.divide(x @ y.T, lengths, out=np.zeros(lengths.shape), where=lengths > 0)
    np.testing.assert_equal(tuple(top_k(queries, corpus, k, device=device)), expected(cosines, k))

    own = y @ y.T
    np.fill_diagonal(own, 0)
    np.testing.assert_equal(tuple(top_k(corpus, k=k, metric="dot", device=device)), expected(own, k))


def test_repeated_entries_are_summed_and_the_input_stays():
    matrix = scipy.sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert top_k(matrix, np.eye(2), 2, metric="dot").scores.tolist() == [[5, 2]]
    assert matrix.indices.tolist() == [1, 0, 1]


def test_a_very_wide_matrix_takes_no_memory_for_its_empty_columns():
    matrix = scipy.sparse.csr_array(([1, 1, 1], [2**40, 5, 2**40], [0, 1, 2, 3]), shape=(3, 2**41))
    assert top_k(matrix, k=1).indices.tolist() == [[2], [-1], [0]]


def test_no_rows():
    assert top_k(np.ones((0, 2)), np.ones((3, 2)), 2).indices.shape == (0, 2)
    assert top_k(np.ones((3, 2)), np.ones((0, 2)), 2).scores.shape == (3, 0)


def damaged():
    matrix = scipy.sparse.csr_array(np.eye(2))
    matrix.indices[1] = 7
    return matrix


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"Y": np.ones((2, 3))}, ValueError, "X has 2 columns and Y has 3"),
        ({"Y": np.array([[np.nan, 1]])}, ValueError, "NaN"),
        ({"Y": np.array([[1e300, 1]])}, ValueError, "too large"),
        ({"Y": damaged()}, ValueError, "damaged"),
        ({"Y": np.ones(2)}, ValueError, "two dimensions"),
        ({"Y": 5}, TypeError, "Y must be a matrix"),
        ({"k": 0}, ValueError, "k must be from 1"),
        ({"k": 1.5}, TypeError, "k must be an integer"),
        ({"metric": "l2"}, ValueError, "'cosine', 'dot'"),
        ({"min_score": np.nan}, ValueError, "min_score"),
        ({"device": "gpu"}, ValueError, "device must be"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        top_k(np.eye(2), **arguments)
