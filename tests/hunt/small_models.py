"""Random models on any geometry, small enough for an exact answer."""

import functools
import itertools
import math
import random
from collections import Counter
from fractions import Fraction
from statistics import fmean

from draws import ENDS_SHARE, about, draw_beta, log_uniform, potts_transition
from enumeration import terms_of, values_of
from lattice import Lattice

MOST_STATES = 2**18
TERM_NAMES = ("first", "second", "third", "fourth")


@functools.cache
def lattices(dimensions: int, boundary: str, most_sites: int) -> list[Lattice]:
    shapes = itertools.product(range(2, min(most_sites, 18) + 1), repeat=dimensions)
    found = [Lattice(shape, boundary) for shape in shapes if math.prod(shape) <= most_sites]
    return [each for each in found if all(each.shape[axis] > 2 for axis in each.periodic_axes)]


def draw_geometry(rng: random.Random, most_sites: int, dimensions=(1, 2, 2, 2, 3)) -> dict:
    """The keys of a model, in either spelling."""
    choices = []
    while not choices:
        axes = rng.choice(dimensions)
        boundary = rng.choice(["periodic", "periodic", "open", "cylinder"][: 3 + (axes > 1)])
        choices = lattices(axes, boundary, most_sites)
    shape = rng.choice(choices).shape
    keys = {"shape": "x".join(map(str, shape))}
    if len(set(shape)) == 1 and rng.random() < 0.5:
        keys = {"L": shape[0], "dimensions": axes}
    return keys | ({} if boundary == "periodic" else {"boundary": boundary})


def draw_bonded_geometry(rng: random.Random, most_sites: int) -> dict:
    keys = draw_geometry(rng, most_sites)
    if len(Lattice.of(keys).shape) == 2 and rng.random() < 0.4:
        keys["lattice"] = "triangular"
    return keys


def most_sites_for(values: int) -> int:
    return int(math.log(MOST_STATES + 0.5, values))


def draw_coupling(rng: random.Random) -> float:
    """Round couplings make ground states degenerate."""
    size = rng.choice([1, 1, 0.5, 2]) if rng.random() < 0.5 else log_uniform(rng, 0.1, 3)
    return rng.choice([-1, 1]) * size


def draw_order(rng: random.Random, lattice: Lattice) -> list[list[str]]:
    def component(axis: int) -> Fraction:
        period = lattice.shape[axis] if axis in lattice.periodic_axes else rng.choice([2, 3, 4])
        is_staggered = period % 2 == 0 and rng.random() < 0.5
        return Fraction(1, 2) if is_staggered else Fraction(rng.randrange(-1, period), period)

    def spell(turns: Fraction) -> str:
        return f"{float(turns):g}" if turns.denominator in (2, 4) else str(turns)

    count, vectors = rng.choice([1, 1, 2, 3]), {}
    while not any(map(any, vectors)):
        drawn = [[component(axis) for axis in range(len(lattice.shape))] for _ in range(count)]
        vectors = {tuple(turns % 1 for turns in vector): vector for vector in drawn}
    return [list(map(spell, vector)) for vector in vectors.values()]


def typical_beta(model: dict) -> float:
    """From the spread of a site's energy at beta = 0. It gives 0.44 for the square Ising model."""

    def moment(cluster: list, power: int) -> float:
        repeats = Counter(map(tuple, cluster)).values()
        return math.prod(fmean(s ** (n * power) for s in values_of(model)) for n in repeats)

    variance = sum(
        term["J"] ** 2 * (moment(cluster, 2) - moment(cluster, 1) ** 2)
        for term in terms_of(model).values()
        for cluster in term["clusters"]
    )
    return min(0.62 / math.sqrt(variance), 10) if variance > 1e-9 else 1


def with_order_and_beta(rng: random.Random, model: dict) -> dict:
    if rng.random() < 0.4:
        model["order"] = draw_order(rng, Lattice.of(model))
    return model | {"beta": draw_beta(rng, typical_beta(model))}


def draw_ising(rng: random.Random) -> dict:
    model = {"name": "ising"} | draw_bonded_geometry(rng, most_sites_for(2))
    for key, share in (("J", 0.7), ("field", 0.4)):
        if rng.random() < share:
            model[key] = draw_coupling(rng)
    return with_order_and_beta(rng, model)


def draw_potts(rng: random.Random) -> dict:
    states = rng.choice([2, 3, 3, 4, 4, round(log_uniform(rng, 5, 64))])
    model = {"name": "potts", "states": states} | draw_bonded_geometry(rng, most_sites_for(states))
    directions = len(Lattice.of(model).bond_clusters)
    return model | {"beta": draw_beta(rng, potts_transition(states) * 2 / directions)}


def draw_values(rng: random.Random) -> list[float]:
    if rng.random() < 0.25:
        return [tenths / 10 for tenths in rng.sample(range(-15, 21), rng.choice([2, 3, 4, 7]))]
    usual = [[-1, 1], [-1, 1], [0, 1], [-1, 0, 1], [-1, 0, 1]]
    return rng.choice([*usual, [-0.5, 0.5], [-1.5, -0.5, 0.5, 1.5], [0, 1, 2], [2, -1]])


def draw_cluster(rng: random.Random, lattice: Lattice, size: int, may_repeat: bool) -> list:
    """It holds the origin, and is shorter than the lattice along every axis."""
    reach = rng.choice([2, 2, 3, 5])
    box = list(itertools.product(*(range(min(side, reach)) for side in lattice.shape)))
    points = rng.choices(box, k=size) if may_repeat else rng.sample(box, min(size, len(box)))
    return [[x - x0 for x, x0 in zip(point, points[0], strict=True)] for point in points]


def draw_term(rng: random.Random, lattice: Lattice, sizes: list[int], repeat_share: float) -> dict:
    size, kind = rng.choice(sizes), rng.random()
    clusters = [
        draw_cluster(rng, lattice, size, rng.random() < repeat_share)
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    if size == 2 and kind < 0.3:
        clusters = lattice.bond_clusters
    elif size == 2 and kind > 1 - repeat_share:
        clusters = [[[0] * len(lattice.shape)] * 2]
    term = {"clusters": [each for i, each in enumerate(clusters) if each not in clusters[:i]]}
    coupling = rng.choices([None, 0, draw_coupling(rng)], [3, 1, 16])[0]
    return term if coupling is None else {"J": coupling} | term


def draw_hamiltonian(rng: random.Random, values: list, sizes: list, repeat_share: float) -> dict:
    model = {"name": "spins"} | draw_geometry(rng, most_sites_for(len(values)))
    names = TERM_NAMES[: rng.choice([1, 2, 2, 3, 4])]
    terms = {name: draw_term(rng, Lattice.of(model), sizes, repeat_share) for name in names}
    return with_order_and_beta(rng, model | {"values": values, "terms": terms})


def draw_spins(rng: random.Random) -> dict:
    return draw_hamiltonian(rng, draw_values(rng), [1, 2, 2, 2, 2, 3, 4], 0.2)


def draw_pair_spins(rng: random.Random) -> dict:
    """Cluster algorithms take those that are not frustrated."""
    size = rng.choice([1, 1, 0.5, 1.5])
    return draw_hamiltonian(rng, [-size, size], [2], 0)


def draw_free_field(rng: random.Random) -> dict:
    model = {"name": "phi4"} | draw_bonded_geometry(rng, 64)
    m2 = rng.choice([1e-4, 1e4]) if rng.random() < ENDS_SHARE else log_uniform(rng, 1e-2, 10)
    kappa = float(f"{1 / (2 * len(Lattice.of(model).bond_clusters) + m2):.7g}")
    return model | rng.choice([{"m2": m2}, {"kappa": kappa}]) | {"lambda": 0}


def draw_phi4_chain(rng: random.Random) -> dict:
    model = {"name": "phi4"} | draw_geometry(rng, 6, dimensions=[1])
    if rng.random() < 0.5:
        return model | {"kappa": about(rng, 0.4), "lambda": log_uniform(rng, 0.05, 10)}
    size = log_uniform(rng, 0.3, 6)
    return model | {"m2": rng.choice([-size, -size, size]), "lambda": about(rng, size / 2)}
