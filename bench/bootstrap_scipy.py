"""The baseline of bootstrap.ts: scipy.stats.bootstrap, paired and vectorised."""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

Column = NDArray[np.float64]


def difference(hits: Column, shots: Column, other_hits: Column, other_shots: Column, axis: int) -> Column:
    ratios: Column = hits.sum(axis) / shots.sum(axis) - other_hits.sum(axis) / other_shots.sum(axis)
    return 100 * ratios


request = json.load(sys.stdin)
columns = [np.array(column, dtype=np.float64) for column in request["columns"]]
seconds = []
for _ in range(request["repeats"]):
    began = time.perf_counter()
    # Batches that fit the cache are faster than one large one.
    result = bootstrap(columns, difference, n_resamples=10_000, batch=100, paired=True, method="percentile", rng=0)
    seconds.append(time.perf_counter() - began)
low, high = result.confidence_interval
print(json.dumps({"seconds": seconds, "low": low, "high": high}))
