"""Writes TutorBench-shaped Parquet with pyarrow, and prints each task's image hash as JSON.

    python write-parquet.py FILE ROWS IMAGE_BYTES [pyarrow's write_table options as JSON]
"""
import hashlib, json, random, sys

import pyarrow as pa
import pyarrow.parquet as pq

path, count, image_bytes = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
draw = random.Random(1)
attributes = {"severity": "critical", "eval_dimension": "visual_perception", "tutoring_skill": "Not applicable"}
rows, hashes = [], {}
for index in range(count):
    task_id = f"{index:024x}"
    image = None
    if index % 9 < 5:
        # A PNG's signature, then noise with a stretch that compresses. One image in five repeats the one before.
        size = int(image_bytes * draw.uniform(0.1, 1.9))
        fresh = b"\x89PNG\r\n\x1a\n" + draw.randbytes(size) + bytes(draw.choices(b"ab", k=2000)) + bytes(size // 50)
        image = rows[-1]["Image"]["bytes"] if index % 9 == 4 else fresh
    hashes[task_id] = image and hashlib.sha256(image).hexdigest()
    rows.append({
        "TASK_ID": task_id,
        "BATCH": f"USE_CASE_{index % 2 + 2}_{'MULTIMODAL' if image else 'TEXT'}",
        "SUBJECT": "Physics",
        "PROMPT": f"Find Δv in problem {task_id}.",
        "IMAGE_URL": None,
        "UC1_INITIAL_EXPLANATION": None,
        "FOLLOW_UP_PROMPT": "" if image else "I got 3 m/s.",
        "RUBRICS": json.dumps([{"attributes": attributes, "criteria": f"Criterion {n}."} for n in range(10)]),
        "bloom_taxonomy": "Apply",
        "Image": {"bytes": image, "path": f"{task_id}.png"} if image else [None, {"bytes": None, "path": None}][index % 2],
    })
pq.write_table(pa.Table.from_pylist(rows), path, **json.loads(sys.argv[4] if len(sys.argv) > 4 else "{}"))
print(json.dumps(hashes))
