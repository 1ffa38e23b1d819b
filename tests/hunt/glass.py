#!/usr/bin/python3 -B
"""Exact results of a small glass, by enumeration. Usage: glass.py RUN [COUPLINGS]

It prints them as JSON. The couplings are those that the run keeps, or else a file of i j J."""

import json
import sys

import h5py
import numpy as np


def walsh_transform(values):
    cube = values.reshape([2] * (len(values).bit_length() - 1))
    for axis in range(cube.ndim):
        low, high = cube.take(0, axis), cube.take(1, axis)
        cube = np.stack([low + high, low - high], axis)
    return cube.ravel()


def overlap_results(spins, p, shape):
    """Two samples differ by a pattern whose probability is the autocorrelation of p."""
    patterns = walsh_transform(walsh_transform(p) ** 2) / len(p)
    q = spins.mean(1)
    square, fourth = patterns @ q**2, patterns @ q**4
    results = {
        "overlap_squared": square,
        "overlap_fourth": fourth,
        "overlap_binder": 1 - fourth / (3 * square**2),
        "overlap_shares": np.bincount((spins > 0).sum(1), patterns).tolist(),
    }
    if shape:
        side, places = max(shape), np.indices(shape[::-1])[::-1]
        waves = [
            np.exp(2j * np.pi * x.ravel() / side)
            for x, own in zip(places, shape, strict=True)
            if own == side
        ]
        at_momentum = np.mean([patterns @ abs(spins @ wave / len(wave)) ** 2 for wave in waves])
        results["overlap_length"] = np.sqrt(max(square / at_momentum - 1, 0)) / (
            2 * np.sin(np.pi / side)
        )
    return results


def exact_results(bonds, sites, beta, shape):
    spins = 1.0 - 2 * (np.arange(2**sites)[:, None] >> np.arange(sites) & 1)
    energy = np.zeros(len(spins))
    for i, j, coupling in bonds:
        energy -= coupling * spins[:, int(i)] * (spins[:, int(j)] if i != j else 1)
    p = np.exp(-beta * (energy - energy.min()))
    log_z = np.log(p.sum()) - beta * energy.min()
    p /= p.sum()
    return overlap_results(spins, p, shape) | {
        "log_z": log_z,
        "energy": p @ energy / sites,
        "specific_heat": beta**2 * (p @ (energy - p @ energy) ** 2) / sites,
        "abs_magnetization": p @ abs(spins.mean(1)),
        "magnetization": p @ spins.mean(1),
        "lowest_energy": energy.min(),
    }


def main():
    with h5py.File(f"{sys.argv[1]}/samples.h5") as file:
        bonds, sites, shape = (
            file["couplings"][:],
            int(file.attrs["couplings_sites"]),
            file["examples"].shape[:0:-1],
        )
        job = np.array(file.attrs["job"]).astype(str).item()
    if len(sys.argv) > 2:
        bonds = np.loadtxt(sys.argv[2])
    beta = float(job.split("beta: ")[1].split()[0])
    print(
        json.dumps(
            exact_results(bonds, sites, beta, shape if "boundary: periodic" in job else None)
        )
    )


if __name__ == "__main__":
    main()
