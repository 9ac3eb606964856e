"""Draws batches.csv, a made-up table. Needs only Python 3: python3 draw.py"""

import math
import random
from pathlib import Path
from statistics import NormalDist

# Only random() is used, since Python keeps its sequence the same in every release.
uniform = random.Random(0).random


def normal(mean: float, deviation: float) -> float:
    return NormalDist(mean, deviation).inv_cdf(uniform())


lines = ["temperature,moisture,speed,supplier,failed"]
for _ in range(1200):
    temperature = round(normal(180, 10), 1)
    moisture = round(normal(6, 1.5), 1)
    speed = round(normal(50, 8), 1)
    supplier = "ABC"[int(3 * uniform())]
    log_odds = (
        -6.5
        + 1.2 * ((temperature - 180) / 10) ** 2
        + 1.0 * (moisture - 6)
        + 1.5 * (supplier == "C")
    )
    failed = "yes" if uniform() < 1 / (1 + math.exp(-log_odds)) else "no"
    lines.append(f"{temperature},{moisture},{speed},{supplier},{failed}")

Path(__file__).with_name("batches.csv").write_bytes(("\n".join(lines) + "\n").encode())
