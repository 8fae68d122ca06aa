#!/usr/bin/env python3
""".ci/includes.py FILE...: checks who includes whom, and how large folders are. docs/architecture.md has the rules."""

import re
import sys
from collections import Counter
from pathlib import Path

MOST_FILES_IN_A_FOLDER = 27
INCLUDE = re.compile(r'^#\s*(?:include|define HWY_TARGET_INCLUDE) "([^"]+)"', re.MULTILINE)

RUNTIME = "harness/runtime/.*"
PUBLIC_HEADERS = r"impls/\w+/[^/]+"
OWN_CORE = "impls/{workload}/core/.*"
OWN_ROOM = "impls/{workload}/{room}/.*"
# The first pattern that a file's path matches gives the headers that it may include.
RULES = {
    r"harness/runtime/[^/]+": ["harness/runtime/[^/]+"],
    RUNTIME: [RUNTIME],
    "harness/os/.*": [RUNTIME, "harness/os/.*"],
    "harness/mpi/(?!ranks).*": [RUNTIME, "harness/mpi/.*"],
    "harness/.*": ["harness/.*", "datasets/formats/(tables/records|safetensors).hpp"],
    "datasets/(?P<room>io|formats|generate)/.*": [RUNTIME, "harness/os/.*", "datasets/(io|{room})/.*"],
    "datasets/.*": ["harness/.*", "datasets/.*"],
    PUBLIC_HEADERS: ["harness/runtime/[^/]+", "harness/mpi/(placement|world).hpp", PUBLIC_HEADERS],
    r"impls/(?P<workload>\w+)/(?P<room>core|cpu|cuda)/.*": [RUNTIME, PUBLIC_HEADERS, OWN_CORE, OWN_ROOM],
    r"impls/(?P<workload>\w+)/(?P<room>mpi)/.*": [RUNTIME, "harness/mpi/.*", PUBLIC_HEADERS, OWN_CORE, OWN_ROOM],
    r"impls/(?P<workload>\w+)/(?P<room>files)/.*": [RUNTIME, "harness/os/.*", "datasets/.*", PUBLIC_HEADERS, OWN_ROOM],
    r"impls/(?P<workload>\w+)/(?P<room>bench|query|tool)/.*": [
        "harness/.*",
        "datasets/.*",
        PUBLIC_HEADERS,
        OWN_CORE,
        "impls/{workload}/(files|query)/.*",
        OWN_ROOM,
    ],
    r"impls/\w+/.*": [],
    "python/.*": ["harness/.*", "datasets/.*", PUBLIC_HEADERS, r"impls/\w+/(core|files|query)/.*", "python/.*"],
}


def faults_of(path: str) -> list[str]:
    if re.fullmatch(PUBLIC_HEADERS, path) and not path.endswith(".hpp"):
        return [f"{path}: the top of a workload's folder is for its public headers"]
    for pattern, allowed in RULES.items():
        if place := re.fullmatch(pattern, path):
            permitted = "|".join(allowed).format(**place.groupdict())
            headers = INCLUDE.findall(Path(path).read_text(encoding="utf-8"))
            return [f"{path}: it may not include {each}" for each in headers if not re.fullmatch(permitted, each)]
    return []


def main() -> int:
    paths = sys.argv[1:]
    faults = [fault for path in paths for fault in faults_of(path)]
    for folder, count in Counter(Path(path).parent for path in paths).items():
        if count > MOST_FILES_IN_A_FOLDER:
            faults.append(f"{folder}: it holds {count} sources; split it")
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
