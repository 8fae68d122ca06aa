"""Does one task with a workload's file.

run_workload.py describe FILE RESPONSE
run_workload.py make|measure FILE CHECKSUM REQUEST
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

# Python's cache of compiled modules would litter the user's folder, and can miss a change within the same second.
sys.dont_write_bytecode = True

import breakeven_peer  # noqa: E402

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def confine(request: breakeven_peer.Request) -> None:
    """Gives the libraries the case's threads and its one GPU. They read these variables as they are imported."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(request.threads)))
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    chosen = [str(request.device)] if visible is None else visible.split(",")[request.device : request.device + 1]
    os.environ["CUDA_VISIBLE_DEVICES"] = "".join(chosen)


def main() -> None:
    task, file, third, *_ = sys.argv[1:]
    request = None if task == "describe" else breakeven_peer.Request()
    if request:
        confine(request)

    from breakeven_workload import tasks
    from breakeven_workload.declaration import MistakeError
    from breakeven_workload.source import Source

    source = Source(Path(file))
    response = (request.response if request else Path(third)).absolute()  # the file may change the current folder
    try:
        workload = source.load()
        if not request:
            answer = tasks.describe(workload, source)
        elif source.checksum() != third:
            raise MistakeError("it, or a module that it imports, has changed since the run began")
        else:
            answer = (tasks.make if task == "make" else tasks.measure)(workload, request)
        source.require_one_revision()
    except (Exception, SystemExit) as error:
        answer = {"error": source.explain(error).encode(errors="replace").decode()}
    response.write_text(json.dumps(answer), encoding="utf-8")


if __name__ == "__main__":
    main()
