"""Timelines as stages, on made-up events."""

import gzip
import json

import pytest

from breakeven_plots import timeline as timeline_module
from breakeven_plots.figures.gantt import visible_bars
from breakeven_plots.results import ResultError
from breakeven_plots.timeline import Bar, read_timeline


def event(category, name, start, length, tid=1, **arguments):
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "ts": start,
        "dur": length,
        "pid": 1,
        "tid": tid,
        "args": arguments,
    }


def written(tmp_path, events, version=1):
    named = {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "example"}}
    about = {"format_version": version, "cautions": []}
    (tmp_path / "trace.json").write_text(json.dumps({"traceEvents": [named, *events], "otherData": about}))
    return tmp_path / "trace.json"


def test_a_phase_is_drawn_where_its_work_was_done(tmp_path):
    events = [
        event("range", "repetition", 0, 100),
        event("range", "stage", 0, 10, batch=40),
        event("range", "stage", 5, 10, tid=2, batch=80),
        event("range", "IO", 10, 2, batch=40),
        event("call", "cudaMemcpyAsync", 10, 1),
        event("copy", "device to host", 60, 20, tid=3, phase="IO", batch=40),
        event("copy", "host to device", 12, 20, tid=3, phase="IO", batch=40),
        event("kernel", "cut", 32, 20, tid=4),
    ]
    timeline = read_timeline(written(tmp_path, events))
    assert timeline.seconds == pytest.approx(100e-6)
    assert [stage.label for stage in timeline.stages] == ["stage (CPU)", "IO (upload)", "other (GPU)", "IO (download)"]
    assert [(bar.lane, bar.turn) for bar in timeline.stages[0].bars] == [(0, 0), (1, 1)]


def test_only_bars_too_short_to_see_are_merged():
    bars = [Bar(0, 0.25, 0, 0), Bar(0.5, 1.25, 0, 1), Bar(1.5, 5, 0, 2), Bar(9, 9.25, 0, 3)]
    assert visible_bars(bars, 1) == [Bar(0, 1.25, 0, 0), Bar(1.5, 5, 0, 2), Bar(9, 10, 0, 3)]


@pytest.mark.parametrize(("events", "version", "message"), [([], 2, "version 2"), ([{"ph": "X"}], 1, "damaged")])
def test_a_bad_timeline_is_named(tmp_path, events, version, message):
    with pytest.raises(ResultError, match=f"trace.json: .*{message}"):
        read_timeline(written(tmp_path, events, version))


def test_a_gzipped_timeline_is_the_same_unless_it_is_cut_or_huge(tmp_path, monkeypatch):
    plain = written(tmp_path, [event("kernel", "cut", 32, 20)])
    packed = tmp_path / "trace.json.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    assert read_timeline(packed) == read_timeline(plain)
    packed.write_bytes(packed.read_bytes()[:-20])
    with pytest.raises(ResultError, match="damaged"):
        read_timeline(packed)
    monkeypatch.setattr(timeline_module, "MOST_UNPACKED_BYTES", 10)
    with pytest.raises(ResultError, match="more than 10 bytes"):
        read_timeline(packed)
