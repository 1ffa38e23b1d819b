"""Ising and Potts models by their density of states, and its enumeration on small lattices.

The Ising model is Q = 2, with the energy 2N - 2b in place of -b for b bonds that join equal sites.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemble import Ensemble, excitations_are_common, mean_and_variance
from lattice import Lattice


def states_of(model: dict) -> int:
    return model.get("states", 2)


def energies_of(model: dict) -> np.ndarray:
    bonds = np.arange(2 * model["L"] ** 2 + 1.0)
    return bonds[-1] - 2 * bonds if model["name"] == "ising" else -bonds


def bonds_of(side: int) -> list[tuple[int, int]]:
    sites = range(side**2)
    across = [(i, i - i % side + (i + 1) % side) for i in sites]
    return across + [(i, (i + side) % side**2) for i in sites]


@dataclass(frozen=True)
class Density:
    """Each array's first index is b."""

    log_count: np.ndarray
    largest: np.ndarray  # [b, n]: the share of states whose commonest colour has n sites
    alike: np.ndarray  # [b, t]: the chance that sites from two lines t apart are equal

    @staticmethod
    def from_sums(log_count: np.ndarray, largest: np.ndarray, alike: np.ndarray) -> "Density":
        total = np.maximum(largest.sum(axis=1, keepdims=True), 1e-300)
        return Density(log_count, largest / total, alike / total)

    def levels(self, model: dict, beta: float) -> tuple[float, np.ndarray]:
        """ln Z, and the share of each b."""
        log_weight = self.log_count - beta * energies_of(model)
        weight = np.exp(log_weight - log_weight.max())
        return log_weight.max() + math.log(weight.sum()), weight / weight.sum()

    def ensemble(self, model: dict, beta: float) -> Ensemble:
        side, states, energies = model["L"], states_of(model), energies_of(model)
        log_z, shares = self.levels(model, beta)
        m = (states * np.arange(side**2 + 1) / side**2 - 1) / (states - 1)
        m_shares = shares @ self.largest
        abs_m, abs_m_variance = mean_and_variance(m_shares, m)
        excess = (states * self.alike - 1) / (states - 1) - (self.largest @ m**2)[:, None]
        return Ensemble(
            side**2,
            side,
            beta,
            log_z,
            *mean_and_variance(shares, energies),
            abs_m,
            abs_m_variance,
            m4=m_shares @ m**4,
            connected=side * (shares @ excess + abs_m_variance),
            excitations_are_common=excitations_are_common(m_shares, m),
            share_below=lambda energy: shares[energies < energy].sum(),
        )


def partitions(start: np.ndarray, sites: int, states: int) -> Iterator[np.ndarray]:
    """The colourings whose colours first appear in rising order, in pieces [site, colouring]."""
    if len(start) == sites:
        yield start
        return
    used = start.max(axis=0) + 1
    kept = [start[:, used >= colour] for colour in range(min(states, used.max() + 1))]
    grown = np.hstack(
        [np.vstack([old, np.full(old.shape[1], c, np.int8)]) for c, old in enumerate(kept)]
    )
    for first in range(0, grown.shape[1], 1 << 15):
        yield from partitions(grown[:, first : first + (1 << 15)], sites, states)


def enumerate_density(side: int, states: int) -> Density:
    sites, levels = side**2, 2 * side**2 + 1
    colourings = np.array([float(math.perm(states, used)) for used in range(sites + 1)])
    largest, alike = np.zeros(levels * (sites + 1)), np.zeros((levels, side // 2 + 1))
    for spins in partitions(np.zeros((1, 1), np.int8), sites, states):
        spins = np.ascontiguousarray(spins)
        count = colourings[spins.max(axis=0) + 1]
        bonds = sum((spins[i] == spins[j]).view(np.int8) for i, j in bonds_of(side)).astype(int)
        colours = range(spins.max() + 1)
        most = np.max([(spins == c).sum(axis=0, dtype=np.int8) for c in colours], axis=0)
        largest += np.bincount(bonds * (sites + 1) + most, count, largest.size)
        for t in range(alike.shape[1]):  # by symmetry, one site stands for its line
            equal = (spins[t * side : (t + 1) * side] == spins[0]).sum(axis=0, dtype=np.int8)
            alike[:, t] += np.bincount(bonds, count * equal, levels)
    largest = largest.reshape(levels, -1)
    with np.errstate(divide="ignore"):
        return Density.from_sums(np.log(largest.sum(axis=1)), largest, alike / side)


def phases(density: Density, model: dict, cut: float, width: float) -> dict[str, float]:
    """For bins of this width, of which one is centred on the cut; both are per site."""
    energies = energies_of(model) / model["L"] ** 2
    is_ordered = energies < cut + 1e-9
    bins = np.rint((energies - cut) / width).astype(int)
    valley = -bins.min()

    def split(beta: float) -> tuple[list[float], list[float]]:
        shares = density.levels(model, beta)[1]
        parts = [shares * is_ordered, shares * ~is_ordered]
        return [part.sum() for part in parts], [part @ energies / part.sum() for part in parts]

    def histogram(beta: float) -> np.ndarray:
        return np.bincount(bins + valley, density.levels(model, beta)[1])

    def beta_where(is_too_cold) -> float:
        low, high = 0.0, 10.0
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (low, middle) if is_too_cold(middle) else (middle, high)
        return low

    with np.errstate(all="ignore"):
        weight, energy = split(model["beta"])
        even = beta_where(lambda beta: np.divide(*split(beta)[0]) > states_of(model))
        level = histogram(beta_where(lambda beta: histogram(beta).argmax() < valley))
        return {
            "ordered_weight": weight[0],
            "disordered_weight": weight[1],
            "ordered_energy": energy[0],
            "disordered_energy": energy[1],
            "equal_weight_beta": even,
            "latent_heat": -np.subtract(*split(even)[1]),
            "interface_tension": np.log(level.max() / level[valley]) / (2 * model["L"]),
        }


def mutual_information(density: Density, model: dict, partition: str) -> float:
    side, states, beta = model["L"], states_of(model), model["beta"]
    log_z, shares = density.levels(model, beta)
    log_p = -beta * energies_of(model) - log_z
    chance = states * np.exp(log_p)  # of one state, given the colour of one site

    def entropy(region: list[int]) -> float:
        order = region + [i for i in range(side**2) if i not in region]
        bonds = np.zeros((), np.int8)
        spin = {}
        for site in reversed(order):  # each new site is a new first axis; the last keeps colour 0
            colours = np.arange(1 if site == region[0] else states)
            spin[site] = colours.reshape(-1, *[1] * len(spin))
            drawn = [(i, j) for i, j in bonds_of(side) if site in (i, j) and {i, j} <= set(spin)]
            bonds = bonds + sum((spin[i] == spin[j] for i, j in drawn), 0 * spin[site]).astype("i1")
        rows = bonds.reshape(states ** (len(region) - 1), -1)
        marginal = np.array([chance[row].sum() for row in rows])
        return math.log(states) - marginal @ np.log(np.maximum(marginal, 1e-300))

    inside = Lattice.of(model).is_in_part(partition)
    regions = [[i for i in range(side**2) if inside[i] == part] for part in (True, False)]
    return entropy(regions[0]) + entropy(regions[1]) + shares @ log_p
