"""Any discrete model on any lattice, by a sum over all of its states.

An array over the states is a matrix: the first half of the sites picks the row, and the rest the
column. So what depends on a few sites stays small until it is added to the whole.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ensemble import Ensemble, excitations_are_common, mean_and_variance, variance_is_common
from lattice import Lattice

SAME = 1e-9  # sums over the lattice that are closer than this differ only by rounding


def values_of(model: dict) -> list[float]:
    if model["name"] == "potts":
        return list(range(model["states"]))
    return model.get("values", [-1, 1])


def terms_of(model: dict) -> dict[str, dict]:
    """As a job of the spins model would write them, with every J."""
    if "terms" in model:
        return {name: {"J": 1} | term for name, term in model["terms"].items()}
    lattice = Lattice.of(model)
    terms = {"bonds": {"J": model.get("J", 1), "clusters": lattice.bond_clusters}}
    if "field" in model:
        terms["field"] = {"J": model["field"], "clusters": [[[0] * len(lattice.shape)]]}
    return terms


def lacks_flip(model: dict) -> bool:
    """Whether the magnetisation is more than zero by symmetry."""
    if model["name"] not in ("ising", "spins"):
        return False
    values, terms = values_of(model), terms_of(model).values()
    is_odd = any(len(cluster) % 2 for term in terms if term["J"] for cluster in term["clusters"])
    return is_odd or set(values) != {-value for value in values}


class States:
    """What is measured on each state of a model whose sites hold numbers."""

    def __init__(self, model: dict):
        self.model, self.lattice = model, Lattice.of(model)
        self.values, self.half = np.array(values_of(model), float), self.lattice.sites // 2
        rows, columns = (
            self.values[np.indices([len(self.values)] * sites).reshape(sites, -1)]
            for sites in (self.half, self.lattice.sites - self.half)
        )
        self.spins = [*rows[:, :, None], *columns[:, None, :]]
        self.nothing = np.zeros((rows.shape[1], columns.shape[1]))
        self.points = np.array(self.lattice.points)

    def over_sites(self, parts: list[np.ndarray]) -> np.ndarray:
        return (sum(parts[: self.half]) + sum(parts[self.half :])).ravel()

    def product(self, sites: tuple[int, ...]) -> np.ndarray:
        return math.prod(self.spins[site] for site in sorted(sites))

    def term(self, clusters: list) -> np.ndarray:
        total = self.nothing.copy()
        for sites in self.lattice.placements(clusters):
            total += self.product(sites)
        return total.ravel()

    def spin_sum(self) -> np.ndarray:
        return self.over_sites(self.spins)

    def power(self, turns: np.ndarray, spins: list[np.ndarray]) -> np.ndarray:
        """|sum s exp(2 pi i turns)|^2, which is exactly 0 where the terms cancel."""
        power = sum(
            self.over_sites([s * factor for s, factor in zip(spins, wave, strict=True)]) ** 2
            for wave in (np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns))
        )
        return power * (power > SAME**2)

    def waves(self) -> Iterator[np.ndarray]:
        """k.x at each site, for each vector of the order."""
        for vector in self.model.get("order", [[0] * len(self.lattice.shape)]):
            yield self.points @ [float(Fraction(component)) for component in vector]

    def abs_m(self) -> np.ndarray:
        return np.sqrt(sum(self.power(k, self.spins) for k in self.waves())) / self.lattice.sites

    def mode(self, turns: np.ndarray) -> np.ndarray:
        """The power of a wave across the planes."""
        return sum(self.power(k + turns, self.spins) for k in self.waves())

    def uniform_surplus(self) -> np.ndarray:
        """The power of the uniform mode, less (N m)^2."""
        return self.nothing.ravel()


class PottsStates(States):
    def __init__(self, model: dict):
        super().__init__(model)
        self.states = model["states"]
        self.counts = [
            self.over_sites([(s == colour).astype(np.int16) for s in self.spins])
            for colour in range(self.states)
        ]

    def product(self, sites: tuple[int, ...]) -> np.ndarray:
        return self.spins[sites[0]] == self.spins[sites[1]]

    def spin_sum(self) -> np.ndarray:
        return self.nothing.ravel()

    def abs_m(self) -> np.ndarray:
        largest = np.max(self.counts, axis=0) / self.lattice.sites
        return (self.states * largest - 1) / (self.states - 1)

    def mode(self, turns: np.ndarray) -> np.ndarray:
        """Right on average over the colours' permutations: one colour stands for all."""
        return self.power(turns, [s == 0 for s in self.spins]) * self.states**2 / (self.states - 1)

    def uniform_surplus(self) -> np.ndarray:
        alike = sum(count**2 for count in self.counts) / self.lattice.sites**2
        square = (self.states * alike - 1) / (self.states - 1)
        return self.lattice.sites**2 * (square - self.abs_m() ** 2)


class Enumeration:
    """States that agree in every term, in the sum of spins and in |m| are kept as one class."""

    def __init__(self, model: dict):
        self.model, self.lattice, terms = model, Lattice.of(model), terms_of(model)
        self.couplings = {name: term["J"] for name, term in terms.items()}
        states = (PottsStates if model["name"] == "potts" else States)(model)
        sums = [states.term(term["clusters"]) for term in terms.values()]
        columns = [states.abs_m(), states.spin_sum() / self.lattice.sites, *sums]

        key = np.zeros(len(columns[0]), np.uint64)  # a hash of the columns
        for column in columns:
            key += np.rint(column / SAME).astype(np.int64).view(np.uint64)
            key *= np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(32)
        _, first, self.class_of, self.counts = np.unique(key, True, True, True)
        self.abs_m, self.m, *sums = (column[first] for column in columns)
        self.sums = dict(zip(terms, sums, strict=True))
        self.excess = None if self.lattice.correlator_axis is None else self.find_excess(states)

    def find_excess(self, states: States) -> np.ndarray:
        """[t, class]: G(t) - (N/L) m^2 along the first axis. Equivalent axes have the same mean."""
        side = self.lattice.correlator_side
        planes = states.points[:, self.lattice.correlator_axis]
        powers = [states.mode(q * planes / side) for q in range(1, side)]
        means = [np.bincount(self.class_of, p) for p in (states.uniform_surplus(), *powers)]
        cosines = np.cos(2 * np.pi / side * np.outer(range(side // 2 + 1), range(side)))
        return cosines @ means / (self.counts * side * self.lattice.sites)

    def weigh(self, beta: float, couplings: dict) -> tuple[np.ndarray, float, np.ndarray]:
        """Each class's energy, ln Z, and each class's share."""
        energy = -sum(j * self.sums[name] for name, j in (self.couplings | couplings).items())
        weight = self.counts * np.exp(-beta * (energy - energy.min()))
        return energy, math.log(weight.sum()) - beta * energy.min(), weight / weight.sum()

    def ensemble(self, beta: float, couplings: dict | None = None) -> Ensemble:
        """`couplings` take the place of the model's."""
        energy, log_z, shares = self.weigh(beta, couplings or {})
        sites, side = self.lattice.sites, self.lattice.correlator_side
        abs_m, variance = mean_and_variance(shares, self.abs_m)

        def share_below(edge: float) -> float:
            is_on_a_level = shares[abs(energy - edge) < SAME].sum() > SAME
            return math.nan if is_on_a_level else shares[energy < edge].sum()

        sign_variance = None
        if lacks_flip(self.model) and "order" not in self.model:
            sign_variance = 4 * (shares @ self.m.clip(min=0)) * (shares @ (-self.m).clip(min=0))
        return Ensemble(
            sites,
            side,
            beta,
            log_z,
            *mean_and_variance(shares, energy),
            abs_m,
            variance,
            m4=shares @ self.abs_m**4,
            connected=self.excess @ shares + sites / side * variance if side else None,
            excitations_are_common=excitations_are_common(shares, self.abs_m)
            and variance_is_common(shares, energy.round(9)),
            share_below=share_below,
            magnetization=None if self.model["name"] == "potts" else shares @ self.m,
            sign_variance=sign_variance,
            terms={name: shares @ self.sums[name] / sites for name in self.model.get("terms", {})},
        )

    def mutual_information(self, partition: str) -> float:
        shares = self.weigh(self.model["beta"], {})[2]
        chance = (shares / self.counts)[self.class_of]
        chance = chance.reshape([len(values_of(self.model))] * self.lattice.sites)
        inside = np.array(self.lattice.is_in_part(partition))

        def entropy(summed_over: np.ndarray) -> float:
            marginal = chance.sum(axis=tuple(np.flatnonzero(summed_over))).ravel()
            return -marginal @ np.log(np.maximum(marginal, 1e-300))

        return entropy(inside) + entropy(~inside) - entropy(inside & ~inside)
