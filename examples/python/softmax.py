"""Does the GPU pay for a softmax over rows? Ask with: breakeven advise softmax.py"""

import numpy

from breakeven_workload import Workload

workload = Workload("softmax", rtol=1e-4)


@workload.input
def logits(size, seed, columns=256):
    rows = max(1, size // (4 * columns))
    return numpy.random.default_rng(seed).standard_normal((rows, columns), dtype=numpy.float32)


@workload.reference
@workload.variant("seq")
def with_numpy(x):
    powers = numpy.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@workload.variant("cuda")
def with_cupy(x):
    import cupy  # here, so that the rest runs where CuPy is missing

    powers = cupy.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
