"""What the peers for similarity share."""

from __future__ import annotations

from typing import Any

import numpy
import scipy.sparse

import breakeven_peer


def read_matrix(request: breakeven_peer.Request) -> Any:
    arrays = breakeven_peer.map_tensors(request.folder / f"matrix-{request.axes['prefix']}-{request.axes['stem']}")
    parts = arrays["values"].copy(), arrays["columns"].astype(numpy.int32), arrays["row_offsets"].astype(numpy.int32)
    return scipy.sparse.csr_matrix(parts, shape=(len(parts[2]) - 1, len(arrays["frequencies"])))
