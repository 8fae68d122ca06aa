"""Reads a timeline's trace events as the stages of a pipeline."""

from __future__ import annotations

import gzip
import json
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from .results import Json, ResultError

FORMAT_VERSION = 1
MOST_UNPACKED_BYTES = 2**30
REPETITION = "repetition"
HOST = "CPU"
COPY_PLACES = {"host to device": "upload", "device to host": "download"}


@dataclass(frozen=True)
class Bar:
    start: float  # seconds
    end: float
    lane: int  # which of the stage's threads
    turn: int  # which of the stage's batches


@dataclass(frozen=True)
class Stage:
    label: str
    bars: list[Bar]


@dataclass(frozen=True)
class Timeline:
    seconds: float
    stages: list[Stage]
    cautions: list[str]


def bars_of(events: list[Json], on_host: bool) -> list[Bar]:
    lanes = {tid: lane for lane, tid in enumerate(sorted({event["tid"] for event in events}))}
    turns = {batch: turn for turn, batch in enumerate(sorted({event["args"].get("batch", 0) for event in events}))}
    return [
        Bar(
            event["ts"] * 1e-6,
            (event["ts"] + event["dur"]) * 1e-6,
            lanes[event["tid"]] if on_host else 0,
            turns[event["args"].get("batch", 0)],
        )
        for event in events
    ]


def stages_of(events: list[Json]) -> list[Stage]:
    """A stage is a phase in one place. Where a phase has work on the GPU, its range shows only the enqueueing."""
    processes = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    found: dict[tuple[int, str, str], list[Json]] = defaultdict(list)
    for event in sorted((event for event in events if event["ph"] == "X"), key=lambda event: event["ts"]):
        if event["cat"] == "range":
            found[event["pid"], event["name"], HOST].append(event)
        elif event["cat"] != "call":
            found[event["pid"], event["args"].get("phase", "other"), COPY_PLACES.get(event["name"], "GPU")].append(
                event
            )
    on_gpu = {(pid, phase) for pid, phase, place in found if place != HOST}
    stages = []
    for pid, phase, place in sorted(found, key=lambda key: key[0]):
        is_all_there_is = sum(key[0] == pid for key in found) == 1
        if place == HOST and ((pid, phase) in on_gpu or (phase == REPETITION and not is_all_there_is)):
            continue
        process = f"{processes[pid]}: " if len(processes) > 1 else ""
        stages.append(Stage(f"{process}{phase} ({place})", bars_of(found[pid, phase, place], place == HOST)))
    return stages


def text_of(path: Path) -> str:
    if path.suffix != ".gz":
        return path.read_text(encoding="utf-8-sig")
    with gzip.open(path) as file:
        unpacked = file.read(MOST_UNPACKED_BYTES + 1)
    if len(unpacked) > MOST_UNPACKED_BYTES:
        raise ResultError(f"{path}: it unpacks to more than {MOST_UNPACKED_BYTES:,} bytes")
    return unpacked.decode("utf-8-sig")


def read_timeline(path: Path) -> Timeline:
    try:
        trace = json.loads(text_of(path))
        about, events = trace["otherData"], trace["traceEvents"]
        if about["format_version"] != FORMAT_VERSION:
            raise ResultError(f"{path}: format version {about['format_version']}; this build reads {FORMAT_VERSION}")
        seconds = max(event["ts"] + event["dur"] for event in events if event["ph"] == "X") * 1e-6
        return Timeline(seconds, stages_of(events), about["cautions"])
    except (ValueError, TypeError, RecursionError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ResultError(f"{path}: it is damaged: {error}") from error
    except KeyError as error:
        raise ResultError(f"{path}: it is damaged: the key {error} is missing") from error
