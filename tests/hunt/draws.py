"""Random numbers and temperatures for the draw of models."""

import math
import random

ENDS_SHARE = 0.15


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return float(f"{low * (high / low) ** rng.random():.5g}")


def about(rng: random.Random, centre: float) -> float:
    return log_uniform(rng, centre / 3, centre * 3)


def draw_beta(rng: random.Random, critical: float) -> float:
    if rng.random() < ENDS_SHARE:
        hot, cold = log_uniform(rng, 1e-4, critical / 3), log_uniform(rng, 3 * critical, 100)
        return rng.choice([0, 100, hot, cold])
    return about(rng, critical)


def potts_transition(states: int) -> float:
    return math.log(1 + math.sqrt(states))
