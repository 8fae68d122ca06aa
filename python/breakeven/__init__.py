"""Fast TF-IDF, similarity, word segmentation, XML parsing, dictionary recoding and semantic search, on CPUs and GPUs.

>>> import breakeven
>>> vectors = breakeven.TfidfVectorizer().fit_transform(["Cats purr.", "Dogs bark.", "Cats sleep."])
>>> breakeven.top_k(vectors, k=1).indices.tolist()
[[2], [-1], [0]]

Every `device` is "auto", "cpu", "cuda" or "cuda:N". "auto" takes the GPU from the size at which it pays. The manual is
docs/python.md.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import xml
    from ._places import gpu_obstacle, release_memory
    from .columns import merge, recode
    from .results import load
    from .segment import Segmenter
    from .similar import Neighbours, top_k
    from .ssi import Hit, SemanticIndex
    from .tfidf import TfidfVectorizer, UnsupportedError

    __version__: str

__all__ = [
    "Hit",
    "Neighbours",
    "Segmenter",
    "SemanticIndex",
    "TfidfVectorizer",
    "UnsupportedError",
    "gpu_obstacle",
    "load",
    "merge",
    "recode",
    "release_memory",
    "top_k",
    "xml",
]

# A name is imported on first use: scikit-learn alone takes a second, which the command must not wait for.
_MODULES = {
    "_places": ("__version__", "gpu_obstacle", "release_memory"),
    "columns": ("merge", "recode"),
    "results": ("load",),
    "segment": ("Segmenter",),
    "similar": ("Neighbours", "top_k"),
    "ssi": ("Hit", "SemanticIndex"),
    "tfidf": ("TfidfVectorizer", "UnsupportedError"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "xml":
            return importlib.import_module(".xml", __name__)
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f".{module}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
