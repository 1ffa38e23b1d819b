"""The free field on any lattice, and phi^4 on 3 x 3 sites by the trapezoidal rule.

On that torus both forms of the action are S = kappa sum (phi - phi')^2 + sum V(phi), over bonds and
sites, with V = a phi^2 + lambda phi^4, and every two sites of a line are neighbours. So with the
sums R of the rows, C of the columns and M of all,

    sum (phi - phi')^2 = 6 sum phi^2 - sum R^2 - M^2 / 3 - sum (C - M / 3)^2.

A Gaussian field z in the plane z_1 + z_2 + z_3 = 0 makes the last term linear. At each z, what is
left is a convolution of three sites into a row, and of three rows into the lattice.
"""

import math
from dataclasses import dataclass

import numpy as np

from ensemble import Ensemble, excitations_are_common, mean_and_variance
from lattice import Lattice


def couplings(model: dict) -> tuple[float, float, float]:
    """kappa, a and lambda."""
    quartic = model["lambda"]
    if "kappa" in model:
        return model["kappa"], 1 - 2 * quartic - 4 * model["kappa"], quartic
    return 1, model["m2"], quartic


def gamma_distribution(shape: float, x: float) -> float:
    if x <= 0:
        return 0
    powers = (shape + k for k in range(int(2 * x) + 100))
    return sum(math.exp(p * math.log(x) - x - math.lgamma(p + 1)) for p in powers)


def quadratic_form(model: dict) -> np.ndarray:
    """A, with S = phi A phi + lambda sum phi^4."""
    lattice = Lattice.of(model)
    neighbours = np.zeros((lattice.sites, lattice.sites))
    for i, j in lattice.bonds:
        neighbours[[i, j], [j, i]] += 1
    if "kappa" in model:
        return (1 - 2 * model["lambda"]) * np.eye(lattice.sites) - model["kappa"] * neighbours
    return np.diag(model["m2"] + neighbours.sum(axis=0)) - neighbours


def free_field(model: dict) -> Ensemble:
    lattice, form = Lattice.of(model), quadratic_form(model)
    sites, side = lattice.sites, lattice.correlator_side
    covariance = np.linalg.inv(2 * form)
    m2, connected = covariance.mean(), None
    if side:
        planes = np.array(lattice.points)[:, lattice.correlator_axis]
        apart = (planes[:, None] - planes) % side
        function = np.bincount(apart.ravel(), covariance.ravel())[: side // 2 + 1] / sites
        connected = function - sites / side * 2 / math.pi * m2
    return Ensemble(
        sites,
        side,
        beta=1,
        log_z=-np.linalg.slogdet(form / np.pi)[1] / 2,
        energy=sites / 2,
        energy_variance=sites / 2,
        abs_m=math.sqrt(2 / math.pi * m2),
        abs_m_variance=(1 - 2 / math.pi) * m2,
        m4=3 * m2**2,
        connected=connected,
        excitations_are_common=True,
        phi_squared=covariance.trace() / sites,
        share_below=lambda action: gamma_distribution(sites / 2, action),
    )


# What is kept of a set of states: its ln weight, the first two derivatives of that by a factor beta
# on the action, and its means of sum phi^2 and sum R^2. All add up over independent sets.
LOG_WEIGHT, SLOPE, CURVATURE, SQUARES, ROW_SQUARES = range(5)


def pool(sets: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The unions of the stretches that begin at `starts` along the last axis."""
    owner = np.repeat(np.arange(len(starts)), np.diff(starts, append=sets.shape[-1]))
    top = np.maximum.reduceat(sets[LOG_WEIGHT], starts, axis=-1)
    weight = np.exp(sets[LOG_WEIGHT] - top[..., owner])
    total = np.add.reduceat(weight, starts, axis=-1)
    pooled = np.add.reduceat(weight * sets, starts, axis=-1) / total
    scatter = weight * (sets[SLOPE] - pooled[SLOPE][..., owner]) ** 2
    pooled[CURVATURE] += np.add.reduceat(scatter, starts, axis=-1) / total
    pooled[LOG_WEIGHT] = top + np.log(total)
    return pooled


@dataclass
class Block:
    """Some sites, by the sum of their fields in steps of the grid."""

    sites: int
    sums: np.ndarray
    sets: np.ndarray  # [what is kept, sum]

    def lower_action(self, by: np.ndarray) -> None:
        self.sets[[LOG_WEIGHT, SLOPE]] += by


class Quadrature:
    def __init__(self, model: dict, fineness: float):
        self.kappa, a, self.quartic = couplings(model)
        self.fineness = fineness
        self.reach = 40 * fineness  # states whose action is this far above the least are left out
        self.well = max(-a / (2 * self.quartic), 0)  # phi^2 at V's minimum
        self.mass = max(a, 0)
        stiffness = 8 * self.kappa + 2 * a + 12 * self.quartic * self.square_at(10)
        self.step = 0.9 / fineness / math.sqrt(stiffness)
        inner = math.sqrt(max(self.well - math.sqrt(self.reach / self.quartic), 0))
        outer = math.sqrt(self.square_at(self.reach))
        half = np.arange(int(inner / self.step), int(outer / self.step) + 2)
        self.grid = np.union1d(-half, half)
        self.plans: dict[tuple[int, int], tuple] = {}

    def potential(self, phi: np.ndarray) -> np.ndarray:
        """V above its minimum."""
        return self.mass * phi**2 + self.quartic * (phi**2 - self.well) ** 2

    def square_at(self, height: float) -> float:
        root = math.sqrt(self.mass**2 + 4 * self.quartic * height)
        return self.well + 2 * height / (self.mass + root)

    def site(self, z: float) -> Block:
        phi = self.step * self.grid
        action = self.potential(phi) + 6 * self.kappa * phi**2
        tilt = math.sqrt(2 * self.kappa) * z * phi  # it goes as the root of beta
        sets = [tilt - action, tilt / 2 - action, -tilt / 4, phi**2, 0 * phi]
        return Block(1, self.grid, np.array(sets))

    def plan(self, one: Block, other: Block) -> tuple:
        """The pairs of sums within reach, in the order of their total."""
        sites = one.sites + other.sites
        totals = one.sums[:, None] + other.sums
        apart = self.step * (one.sums[:, None] / one.sites - other.sums / other.sites)
        mean = self.step * totals / sites
        # Bounds from below: the Laplacian's gap is 3, and V is convex outside its wells.
        least = 3 * self.kappa * one.sites * other.sites / sites * apart**2
        least += sites * self.potential(mean) * (mean**2 > self.well)
        i, j = np.nonzero(least < self.reach)
        order = totals[i, j].argsort(kind="stable")
        i, j = i[order], j[order]
        return i, j, *np.unique(totals[i, j], return_index=True)

    def join(self, one: Block, other: Block) -> Block:
        key = one.sites, other.sites
        if key not in self.plans:
            self.plans[key] = self.plan(one, other)
        i, j, sums, starts = self.plans[key]
        return Block(sum(key), sums, pool(one.sets.take(i, 1) + other.sets.take(j, 1), starts))

    def lattice(self, z: np.ndarray) -> Block:
        row = self.join(self.join(self.site(z[0]), self.site(z[1])), self.site(z[2]))
        row.sets[ROW_SQUARES] = (self.step * row.sums) ** 2
        row.lower_action(self.kappa * row.sets[ROW_SQUARES])
        whole = self.join(self.join(row, row), row)
        whole.lower_action(self.kappa * (self.step * whole.sums) ** 2 / 3)
        return whole

    def fields(self) -> list[tuple[np.ndarray, float]]:
        """z and its ln weight on a triangular grid: one of each set that differ only in order."""
        spacing, nodes = 1 / self.fineness, []
        for gaps in np.ndindex(40, 40):
            z = np.cumsum([0, *gaps]) * spacing * math.sqrt(1.5)
            z -= z.mean()
            if z @ z < 3 * self.reach:
                orders = (6, 3, 1)[gaps.count(0)]
                area = orders * spacing**2 * math.sqrt(3) / 2
                nodes.append((z, math.log(area / (2 * math.pi)) - z @ z / 2))
        return nodes


def kink(sums: np.ndarray, shares: np.ndarray) -> float:
    """What the trapezoidal rule misses of <|M|> at M = 0, in steps, by Euler and Maclaurin."""
    near = [shares[sums == k].sum() for k in range(-2, 3)]
    second, fourth = np.diff(near, 2)[1], np.diff(near, 4)[0]
    return near[2] / 6 - (second - fourth / 12) / 120 + fourth / 3024


def abs_m_on_a_grid(sums: np.ndarray, shares: np.ndarray, unit: float) -> tuple[float, float]:
    """The mean and the variance of |m|, where m is `unit` times the sum."""
    mean, variance = mean_and_variance(shares, np.abs(sums) * unit)
    missed = kink(sums, shares) * unit
    return mean + missed, variance - missed * (2 * mean + missed)


def three_by_three(model: dict, fineness: float) -> Ensemble:
    rule = Quadrature(model, fineness)
    terms = []
    for z, log_weight in rule.fields():
        block = rule.lattice(z)
        block.sets[LOG_WEIGHT] += log_weight
        terms.append(block.sets)
    whole = np.array([0])
    by_sum = pool(np.stack(terms, axis=-1), whole)[..., 0]
    total = pool(by_sum, whole)[..., 0]
    shares = np.exp(by_sum[LOG_WEIGHT] - total[LOG_WEIGHT])
    shares /= shares.sum()

    m = np.abs(block.sums) * rule.step / 9
    abs_m, variance = abs_m_on_a_grid(block.sums, shares, rule.step / 9)
    excess = total[ROW_SQUARES] / 9 - 3 * shares @ m**2  # G(0) + 2 G(1) is 9 m^2
    least_action = -9 * rule.quartic * rule.well**2
    return Ensemble(
        sites=9,
        side=3,
        beta=1,
        log_z=total[LOG_WEIGHT] + 9 * math.log(rule.step) - least_action,
        energy=least_action - total[SLOPE],
        energy_variance=total[CURVATURE],
        abs_m=abs_m,
        abs_m_variance=variance,
        m4=shares @ m**4,
        connected=3 * variance + excess * np.array([1, -0.5]),
        excitations_are_common=excitations_are_common(shares, m),
        phi_squared=total[SQUARES] / 9,
    )
