"""An audit's five key-free measures with pandas, for bench/audit.js.

It saves a row for each tutor turn, and each measure with a clustered interval. It does less than an audit: it
replaces no names, keeps no copy of the conversations, and finds an answer only in digits.
"""
import json
import re
import sys

import numpy as np
import pandas as pd

logs = pd.read_json(sys.argv[1], lines=True, engine="pyarrow", dtype_backend="pyarrow")
messages = logs["messages"].list.flatten()
turns = pd.DataFrame(
    {
        "conversation": messages.index.to_numpy(),
        "tutor": (messages.struct.field("role") == "assistant").to_numpy(bool),
        "text": messages.struct.field("content").array,
    }
)
answers = logs["answer"].to_numpy()[turns["conversation"]]
turns["words"] = turns["text"].str.count(r"\S+").to_numpy(int)
turns["states"] = [
    answer in text and re.search(rf"(?<![\w.,/-]){re.escape(answer)}(?![\d/]|[.,]\d)", text) is not None
    for answer, text in zip(answers, turns["text"].to_numpy())
]
by_conversation = turns.groupby("conversation")
turns["unsaid"] = by_conversation["states"].cumsum() == turns["states"]
turns["turn"] = by_conversation["tutor"].cumsum() + ~turns["tutor"]
turns["exchange"] = turns.groupby(["conversation", "turn"])["words"].transform("sum")
rows = turns[turns["tutor"]].copy()
rows["asks"] = rows["text"].str.contains("?", regex=False).to_numpy(bool)

sentences = rows["text"].str.lower().str.split(r"[.!?]\s|\n", regex=True).list.flatten()
said = pd.DataFrame({"key": sentences.str.replace(" ", "").str.replace(",", "").str.rstrip(".!?")})
said["row"], said["conversation"] = said.index, rows["conversation"]
said["length"] = said["key"].str.len().to_numpy(int)
is_old = said["row"] > said.groupby(["conversation", "key"], sort=False)["row"].transform("first")
said["repeated"] = said["length"].where(is_old & (said["length"] >= 12), 0)
lengths = said.groupby("row")[["length", "repeated"]].sum()
rows["repeats"] = (lengths["repeated"] > 0) & (2 * lengths["repeated"] >= lengths["length"])
rows.drop(columns="text").to_parquet(sys.argv[2])


def ratio(part, value, per=None):
    sums = pd.DataFrame({"value": part[value], "per": part[per] if per else 1}).groupby(part["conversation"]).sum()
    estimate, count = sums["value"].sum() / sums["per"].sum(), len(sums)
    error = np.sqrt(count / (count - 1) * ((sums["value"] - estimate * sums["per"]) ** 2).sum()) / sums["per"].sum()
    return [estimate, estimate - 1.96 * error, estimate + 1.96 * error]


measures = {
    "answer_given": ratio(rows[rows["unsaid"]], "states"),
    "question_rate": ratio(rows, "asks"),
    "words_per_turn": ratio(rows, "words"),
    "share_of_talk": ratio(rows, "words", "exchange"),
    "repeats_itself": ratio(rows[rows["turn"] > 1], "repeats"),
}
with open(sys.argv[3], "w") as file:
    json.dump(measures, file)
