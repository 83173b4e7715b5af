"""python figure-peer.py RUN FIGURE: the same leaderboard with pandas, SciPy and Altair. Prints its estimates."""
import json
import sys

import altair as alt
import numpy as np
import pandas as pd
from scipy.stats import bootstrap

run, figure = sys.argv[1:]
with open(f"{run}/items.jsonl") as lines:
    items = pd.DataFrame((i["id"], i["cluster"], i["facts"]["gold"]) for i in map(json.loads, lines))
with open(f"{run}/results.jsonl") as lines:
    results = pd.DataFrame(
        (r["item"], r["tutor"], r["condition"]["mode"], r["fields"]["appropriate"], not r["fields"]["overscaffolded"])
        for r in map(json.loads, lines)
    )
items.columns, results.columns = ["item", "lesson", "gold"], ["item", "tutor", "mode", "appropriate", "avoids"]
rows = results.merge(items, on="item")
values = pd.concat([
    rows.assign(metric="appropriate_" + rows.gold, value=rows.appropriate),
    rows.assign(metric="avoids_overscaffolding", value=rows.avoids),
])
lessons = values.groupby(["tutor", "mode", "metric", "lesson"]).value.agg(["sum", "count"])

scores, random = [], np.random.default_rng(1)
for (tutor, mode, metric), cell in lessons.groupby(["tutor", "mode", "metric"]):
    sums, counts = cell["sum"].to_numpy(float), cell["count"].to_numpy(float)
    lower, upper = bootstrap(
        (sums, counts), lambda s, c, axis: s.sum(axis) / c.sum(axis),
        paired=True, vectorized=True, n_resamples=2000, method="percentile", rng=random,
    ).confidence_interval
    scores.append(dict(tutor=tutor, mode=mode, metric=metric, estimate=sums.sum() / counts.sum(), lower=lower, upper=upper))

base = alt.Chart(pd.DataFrame(scores), width=180).encode(y="tutor:N", yOffset="mode:N", color="mode:N")
dots = base.mark_point(filled=True).encode(x=alt.X("estimate:Q").scale(domain=[0, 1]), shape="mode:N")
chart = (base.mark_rule().encode(x="lower:Q", x2="upper:Q") + dots).facet(column="metric:N")
chart.save(figure, **({"scale_factor": 300 / 96} if figure.endswith(".png") else {}))
print(json.dumps(scores))
