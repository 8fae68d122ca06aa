"""The peer's end of the protocol for outside processes. The harness puts this module on a peer's path."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PROTOCOL_VERSION = 1

Step = Callable[[], object]
Clock = Callable[[Step], float]


def host_clock(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


class Request:
    """What the harness asks of this process."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = json.loads(Path(sys.argv[-1]).read_text(encoding="utf-8"))
        if self._fields["version"] != PROTOCOL_VERSION:
            sys.exit(f"this peer speaks protocol {PROTOCOL_VERSION}, the harness {self._fields['version']}")
        self.scope: str = self._fields["scope"]
        self.axes: dict[str, Any] = self._fields["axes"]
        self.threads: int = self._fields["threads"]
        self.device: int = self._fields["device"]
        self.folder = Path(self._fields["folder"])
        self.output = Path(self._fields["output"])

    def measure(self, step: Step, poison: Step, clock: Clock = host_clock) -> list[float]:
        """Warms up, then repeats. The output is poisoned before the last repetition, which the harness checks."""
        clock(step)
        seconds: list[float] = []
        deadline = time.monotonic() + self._fields["budget"]
        while len(seconds) + 1 < self._fields["min_repetitions"] or (
            len(seconds) + 1 < self._fields["max_repetitions"] and time.monotonic() < deadline
        ):
            seconds.append(clock(step))
        poison()
        return [*seconds, clock(step)]

    def respond(self, seconds: list[float], counters: dict[str, float] | None = None) -> None:
        response = {"seconds": seconds, "counters": counters or {}}
        Path(self._fields["response"]).write_text(json.dumps(response), encoding="utf-8")
