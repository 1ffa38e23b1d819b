"""The Potts model's density of states on larger lattices, from the walks of multicanonical.c.

A change of one site from b to b' bonds has its reverse, so g(b) N(b -> b') = g(b') N(b' -> b), with
N the mean number of such changes that a state offers (de Oliveira et al., cond-mat/9610041).
"""

import math
import subprocess

import numpy as np

from colours import Density

BLOCKS = 32
CHANGES = 9  # of b, from -4 to 4


def log_counts(changes: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """ln g by weighted least squares, as 0 in the ground state."""
    levels = len(changes)
    visits = changes.sum(axis=1)
    matrix, right = np.zeros((levels, levels)), np.zeros(levels)
    for step in range(1, 5):
        low = np.arange(levels - step)
        up, down = changes[low, 4 + step], changes[low + step, 4 - step]
        usable = (up > 0) & (down > 0)
        low, up, down = low[usable], up[usable], down[usable]
        high = low + step
        weight = 1 / (1 / up + 1 / down)
        rise = np.log(up / visits[low] * visits[high] / down)
        for one, other, sign in ((high, low, 1), (low, high, -1)):
            matrix[one, one] += weight
            matrix[one, other] -= weight
            right[one] += sign * weight * rise
    free = np.flatnonzero(is_seen & (matrix.diagonal() > 0))[:-1]
    result = np.full(levels, -np.inf)
    result[free] = np.linalg.solve(matrix[np.ix_(free, free)], right[free])
    result[-1] = 0
    return result


def density_of(sums: np.ndarray, side: int, states: int) -> Density:
    sites = side**2
    changes, largest, alike = np.split(sums, [CHANGES, CHANGES + sites + 1], axis=1)
    is_seen = changes.any(axis=1)
    log_count = log_counts(changes, is_seen) + math.log(states)
    log_count[~largest.any(axis=1)] = -np.inf
    # There are Q ground states and Q^N in all. What the walk misses of that ratio is put between
    # the phases, where it is slowest.
    missed = sites * math.log(states) - np.logaddexp.reduce(log_count)
    from_the_valley = np.arange(len(sums)) / sites - 1 - 1 / math.sqrt(states)
    log_count += missed * np.clip(0.5 - from_the_valley / 0.8, 0, 1)
    return Density.from_sums(log_count, largest, alike / side**3)


def jackknife(side: int, states: int, sweeps: int) -> list[Density]:
    """From all blocks, and then with each left out."""
    command = ["multicanonical", *map(str, (states, side, BLOCKS, sweeps // BLOCKS))]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    blocks = np.frombuffer(output, np.int64).reshape(BLOCKS, 2 * side**2 + 1, -1).astype(float)
    reaches_both_ends = blocks[:, [2 * side**2 // states, -1]].any(axis=2).all(axis=1)
    if reaches_both_ends.mean() < 0.75:
        raise RuntimeError(f"Q = {states}, L = {side} needs more than {sweeps} sweeps")
    total = blocks.sum(axis=0)
    return [density_of(total - block, side, states) for block in [0, *blocks]]
