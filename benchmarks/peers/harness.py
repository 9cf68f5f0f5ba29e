"""Times the peers of one benchmark: harness.py MODULE INPUT.npz OUTPUT.npz."""

import importlib
import json
import statistics
import sys
import time

import numpy as np


def measure(work, warm_up, share):
    """The median time of one call, by the same rule as the TypeScript side."""
    times = []
    if warm_up:
        start = time.perf_counter()
        while time.perf_counter() - start < 0.5 * share:
            work()
    while sum(times) < 1.5 * share or len(times) < 3:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def main(module, source, destination):
    data = dict(np.load(source))
    try:
        peers = getattr(importlib.import_module(module.split(".")[0]), module.split(".")[1])(data)
    except ImportError as error:
        return {"missing": str(error)}
    timed = {name: measure(work, not data.get("slow"), data["share"]) for name, work in peers.items()}
    fastest = min(timed, key=lambda name: timed[name][0])
    np.savez(destination, result=np.asarray(timed[fastest][1], dtype=float))
    return {"peer": fastest, "seconds": timed[fastest][0]}


print(json.dumps(main(*sys.argv[1:])))
