"""A dict that notices edits, so that what was made from it need not be compared with it at each use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def _editing(method: Callable[..., Any]) -> Any:
    def edit(self: WatchedDict, /, *arguments: Any, **keywords: Any) -> Any:
        self.is_edited = True
        return method(self, *arguments, **keywords)

    return edit


class WatchedDict(dict[str, int]):
    """Every method that can change it sets `is_edited`. Its copies and pickles are plain dicts."""

    is_edited = False

    __delitem__ = _editing(dict.__delitem__)
    __ior__ = _editing(dict.__ior__)
    __setitem__ = _editing(dict.__setitem__)
    clear = _editing(dict.clear)
    pop = _editing(dict.pop)
    popitem = _editing(dict.popitem)
    setdefault = _editing(dict.setdefault)
    update = _editing(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
