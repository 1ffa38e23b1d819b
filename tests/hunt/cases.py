"""The draw of jobs. A new model is a function and a row in FAMILIES; a new sampler is a name."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import small_models
from draws import ENDS_SHARE, about, draw_beta, log_uniform, potts_transition
from lattice import PARTITIONS, Lattice

DEFAULT = "default"
INFORMATION_SHARE = 0.25  # of the runs that can measure it
MOST_SITES_FOR_INFORMATION = 18
NETS = ("frontier", "han", "van", "flow")
CLUSTERS = ("wolff", "swendsen-wang")
CHAINS = (*CLUSTERS, "hmc", "metropolis")
UNIVERSAL = ("metropolis", "annealing")
NEVER_REFUSE = (*UNIVERSAL, "van", "hmc")  # a model of a family that names them


def draw_ising(rng: random.Random) -> dict:
    beta = draw_beta(rng, potts_transition(2) / 2)
    return {"name": "ising", "L": rng.choice([3, 4, 4, 5]), "beta": beta}


def draw_potts(rng: random.Random) -> dict:
    if rng.random() < 0.2:
        side, states = 4, rng.choice([2, 3, 3])
    else:
        side, states = 3, min(round(log_uniform(rng, 2, 80)), 64)
    beta = draw_beta(rng, potts_transition(states))
    return {"name": "potts", "states": states, "L": side, "beta": beta}


def draw_phi4(rng: random.Random) -> dict:
    """The transition lies near kappa = 0.28 for any lambda, and near lambda = -m2."""
    hopping, kind, side = rng.random() < 0.5, rng.random(), 3
    if kind < 0.12:
        side, quartic = rng.choice([3, 4, 6, 8]), 0.0
        m2 = rng.choice([1e-4, 1e4]) if rng.random() < ENDS_SHARE else log_uniform(rng, 1e-3, 10)
        coupling = float(f"{1 / (4 + m2):.7g}") if hopping else m2
    elif kind < 0.12 + ENDS_SHARE:
        quartic = rng.choice([1e-3, 1, 1e4, 1e4])
        kappas = [0, 100, 0.25, about(rng, 0.28), about(rng, 1)]
        coupling = rng.choice(kappas if hopping else [-1e4, -100, -0.05, 0, 1e4])
    elif hopping:
        coupling, quartic = about(rng, 0.28), log_uniform(rng, 1e-3, 1e4)
    else:
        coupling = -log_uniform(rng, 0.1, 100)
        quartic = about(rng, -coupling)
    return {"name": "phi4", "L": side, "kappa" if hopping else "m2": coupling, "lambda": quartic}


def draw_first_order(rng: random.Random, lattices: list[tuple[int, int]]) -> dict:
    """The odds of the two phases are log-uniform from 1e-8 to 1e8."""
    states, side = rng.choice(lattices)
    # Roughly the distance between the energy's two peaks, per site, on lattices of these sizes.
    gap = max(0.7, 2 - 3.6 / math.sqrt(states))
    log_odds = rng.uniform(-1, 1) * math.log(1e8)
    beta = potts_transition(states) + (log_odds - math.log(states)) / (gap * side**2)
    return {"name": "potts", "states": states, "L": side, "beta": round(beta, 5)}


@dataclass(frozen=True)
class Family:
    model: str
    draw: Callable[[random.Random], dict]
    samplers: tuple[str, ...]  # besides the default
    default_share: float = 0.5


def first_order(*lattices: tuple[int, int]) -> list[Family]:
    """A net costs as much as a hundred runs of chains here, so it gets fewer."""
    return [Family("potts", lambda rng: draw_first_order(rng, list(lattices)), CLUSTERS, 0.2)]


FAMILIES = {
    "small": [
        Family("ising", draw_ising, ("van", "han", "wolff", "swendsen-wang")),
        Family("potts", draw_potts, ("van", "han", "wolff", "swendsen-wang")),
        Family("phi4", draw_phi4, ("frontier", "flow", "flow", "hmc", "hmc")),
    ],
    "lattices": [
        *2 * [Family("ising", small_models.draw_ising, (*UNIVERSAL * 2, *CLUSTERS), 0.3)],
        Family("potts", small_models.draw_potts, (*UNIVERSAL, *CLUSTERS, "van"), 0.2),
        *4 * [Family("spins", small_models.draw_spins, (*UNIVERSAL * 3, "van"), 0.3)],
        Family("spins", small_models.draw_pair_spins, CLUSTERS, 0),
        Family("phi4", small_models.draw_free_field, (*UNIVERSAL, "hmc"), 0.2),
        Family("phi4", small_models.draw_phi4_chain, (*UNIVERSAL, "hmc"), 0.2),
        Family("ising", draw_ising, UNIVERSAL, 0),
        Family("potts", draw_potts, UNIVERSAL, 0),
        Family("phi4", draw_phi4, UNIVERSAL, 0),
    ],
    # Each (Q, L) costs one reference.
    "first-order-short": first_order((10, 8), (64, 8)),
    "first-order": first_order((5, 12), (10, 8), (10, 16), (20, 10), (64, 8), (64, 12)),
}


def has_known_information(model: dict) -> bool:
    lattice = Lattice.of(model)
    is_even = all(side % 2 == 0 for side in lattice.shape)
    return "beta" in model and is_even and lattice.sites <= MOST_SITES_FOR_INFORMATION


@dataclass(frozen=True)
class Case:
    suite: str
    set_seed: int
    number: int

    def _begin(self) -> tuple[random.Random, Family, str]:
        rng = random.Random(f"{self.suite} {self.set_seed} {self.number}")
        family = rng.choice(FAMILIES[self.suite])
        is_default = rng.random() < family.default_share
        return rng, family, DEFAULT if is_default else rng.choice(family.samplers)

    def is_among(self, models: list[str] | None, samplers: list[str] | None) -> bool:
        _, family, sampler = self._begin()
        return (not models or family.model in models) and (not samplers or sampler in samplers)

    def jobs(self) -> Iterator[dict]:
        """The job, and those that take its place in turn if its sampler refuses the model."""
        rng, family, sampler = self._begin()
        for _ in range(200):
            model = family.draw(rng)
            job = {"model": model, "seed": rng.randrange(1, 10**9)}
            if sampler != DEFAULT:
                job["sampler"] = {"name": sampler}
            can_measure = has_known_information(model) and sampler in (DEFAULT, *NETS)
            if can_measure and rng.random() < INFORMATION_SHARE:
                job["measure"] = {"mutual_information": [rng.choice(list(PARTITIONS))]}
            yield job


def reweighting_options(model: dict) -> list[str]:
    """For analyze: nearby values of beta and of the last term's coupling, where there are any."""
    if "beta" not in model:
        return []
    beta, reach = model["beta"], 0.3 / math.sqrt(Lattice.of(model).sites)
    betas = f"{beta * (1 - reach):.6g}:{min(beta * (1 + reach), 100) or reach / 2:.6g}:4"
    if "terms" not in model:
        return ["--beta", betas]
    name, term = list(model["terms"].items())[-1]
    coupling = term.get("J", 1)
    step = reach * (abs(coupling) or 1)
    return ["--beta", betas, "--coupling", f"{name}={coupling - step:.6g}:{coupling + step:.6g}:2"]


def as_yaml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    return str(value)
