"""Times SciPy or NumPy on one case from bootstrap.mjs, read as JSON from standard input."""

import json
import sys
import time

import numpy as np
import scipy
from scipy import stats

case = json.load(sys.stdin)
values = np.array(case["values"], dtype=float)
resamples = case["resamples"]
# The peer gets its clusters ready coded, and skips the denominator where it is constant.
clusters = None if case["clusters"] is None else np.array(case["clusters"])


def with_scipy(batch):
    result = stats.bootstrap(
        (values,), np.mean, n_resamples=resamples, batch=batch, method=case["method"], rng=np.random.default_rng(1)
    )
    return result.confidence_interval


def with_numpy(batch):
    rng = np.random.default_rng(1)
    sums, sizes = np.bincount(clusters, values), np.bincount(clusters).astype(float)
    is_balanced = sizes.min() == sizes.max()
    replicates = []
    for start in range(0, resamples, batch):
        drawn = rng.integers(0, len(sums), (min(batch, resamples - start), len(sums)))
        replicates.append(sums[drawn].sum(axis=1) / (len(values) if is_balanced else sizes[drawn].sum(axis=1)))
    return np.quantile(np.concatenate(replicates), [0.025, 0.975])


def timed(batch):
    wall, cpu = time.perf_counter(), time.process_time()
    lower, upper = (with_scipy if clusters is None else with_numpy)(batch)
    return {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "lower": lower, "upper": upper}


units = len(values) if clusters is None else clusters.max() + 1
batches = [batch for batch in (3, 10, 30, 100, 300, 1000, 3000) if 1e4 <= batch * units <= 1e6]
best = min(batches, key=lambda batch: min(timed(batch)["cpu"] for _ in range(2)))
peer = f"SciPy {scipy.__version__}" if clusters is None else f"NumPy {np.__version__}"
json.dump({"peer": f"{peer}, batch {best}", "runs": [timed(best) for _ in range(case["runs"])]}, sys.stdout)
