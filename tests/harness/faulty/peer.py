"""Doubles numbers as an outside process, and fails in the way that the `fault` axis asks for."""

import array
import os
import time
from pathlib import Path

import breakeven_peer

request = breakeven_peer.Request()
fault, size = request.axes["fault"], request.axes["size"]
output = array.array("i", [0] * size)
runs = 0


def step():
    global runs
    runs += 1
    if fault == "throw":
        raise ValueError("planted in the peer")
    if log := os.environ.get("FAULTY_CORES_LOG"):
        Path(log).write_text(str(len(os.sched_getaffinity(0))))
    if fault == "hang":
        time.sleep(1000)
    for i in range(size - (fault == "stale" and runs > 1)):
        output[i] = 2 * i + (fault == "element" and i == 7)


def poison():
    output[:] = array.array("i", [-1] * size)


def train():
    step()
    run = breakeven_peer.Training(seconds=0.5, steps=2, quality=[(0.25, 0.4), (0.5, 0.1)])
    return run.give_up("stalled") if fault == "stall" else run


training = None
if request.variant == "training-script":
    seconds, training = request.measure_training(train)
else:
    seconds = request.measure(step, poison)
if fault != "unwritten":
    request.output.write_bytes(output.tobytes())
request.respond(seconds, training=training)
