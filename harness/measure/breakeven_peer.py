"""The peer's end of the protocol for outside processes. The harness puts this module on a peer's path."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PROTOCOL_VERSION = 1

Step = Callable[[], object]
Clock = Callable[[Step], float]


def host_clock(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


@dataclass
class Training:
    """One run toward a target of quality."""

    seconds: float = 0
    steps: int = 0
    quality: list[tuple[float, float]] = field(
        default_factory=list
    )  # after each step: the seconds so far, and its value
    gave_up: str = ""

    def give_up(self, why: str) -> Training:
        self.gave_up = why
        return self


class Request:
    """What the harness asks of this process."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = json.loads(Path(sys.argv[-1]).read_text(encoding="utf-8"))
        if self._fields["version"] != PROTOCOL_VERSION:
            sys.exit(f"this peer speaks protocol {PROTOCOL_VERSION}, the harness {self._fields['version']}")
        self.case: str = self._fields["case"]
        self.variant: str = self._fields["variant"]
        self.scope: str = self._fields["scope"]
        self.axes: dict[str, Any] = self._fields["axes"]
        self.threads: int = self._fields["threads"]
        self.seed: int = self._fields["seed"]
        self.training_budget: float = self._fields["training_budget"]
        self.device: int = self._fields["device"]
        self.folder = Path(self._fields["folder"])
        self.output = Path(self._fields["output"])

    def measure(self, step: Step, poison: Step, clock: Clock = host_clock) -> list[float]:
        """Warms up, then repeats. The output is poisoned before the last repetition, which the harness checks."""
        clock(step)
        seconds: list[float] = []
        deadline = time.monotonic() + self._fields["budget"]
        while self._wants_more(len(seconds) + 1, deadline):
            seconds.append(clock(step))
        poison()
        return [*seconds, clock(step)]

    def measure_training(self, train: Callable[[], Training]) -> tuple[list[float], Training]:
        """Repeats whole runs until one gives up, and returns their times and the last. The caller warms up."""
        deadline = time.monotonic() + self._fields["budget"]
        runs = [train()]
        while not runs[-1].gave_up and self._wants_more(len(runs), deadline):
            runs.append(train())
        return [run.seconds for run in runs], runs[-1]

    def _wants_more(self, repetitions: int, deadline: float) -> bool:
        least: int = self._fields["min_repetitions"]
        return repetitions < least or (repetitions < self._fields["max_repetitions"] and time.monotonic() < deadline)

    def respond(
        self, seconds: list[float], counters: dict[str, float] | None = None, training: Training | None = None
    ) -> None:
        response = {"seconds": seconds, "counters": counters or {}} | (
            {"training": asdict(training)} if training else {}
        )
        Path(self._fields["response"]).write_text(json.dumps(response), encoding="utf-8")
