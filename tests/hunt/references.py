"""Picks the solution of a model, and keeps the costly ones in a folder."""

import fcntl
import functools
import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import colours
import multicanonical
import phi4
import phi4_chain
from ensemble import Ensemble
from enumeration import Enumeration
from lattice import Lattice

LARGEST_ENUMERATED_SIDE = 5


@dataclass(frozen=True)
class Solution:
    """`ensemble` takes a beta; an enumeration's also takes other couplings."""

    ensemble: Callable[[float], Ensemble]
    phases: Callable[[float, float], dict[str, float]] | None = None
    mutual_information: Callable[[str], float] | None = None


@dataclass(frozen=True)
class Reference:
    """Its error is `factor` times the root of the summed squares of the variants' differences."""

    best: Solution
    variants: tuple[Solution, ...] = ()
    factor: float = 1
    is_sampled: bool = False


def stored(folder: Path, function: Callable, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    name = "-".join([function.__name__, *map(str, arguments)])
    with open(folder / name, "a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if not (content := file.read()):
            file.write(content := pickle.dumps(function(*arguments)))
        return pickle.loads(content)


def colour_reference(model: dict, folder: Path, sweeps: int) -> Reference:
    def solution(density: colours.Density) -> Solution:
        return Solution(
            functools.cache(functools.partial(density.ensemble, model)),
            functools.partial(colours.phases, density, model),
            functools.cache(functools.partial(colours.mutual_information, density, model)),
        )

    lattice = model["L"], colours.states_of(model)
    if model["L"] <= LARGEST_ENUMERATED_SIDE:
        return Reference(solution(stored(folder, colours.enumerate_density, *lattice)))
    best, *rest = map(solution, stored(folder, multicanonical.jackknife, *lattice, sweeps))
    return Reference(best, tuple(rest), math.sqrt(1 - 1 / len(rest)), is_sampled=True)


def enumerated_reference(model: dict) -> Reference:
    states = Enumeration(model)
    return Reference(Solution(states.ensemble, mutual_information=states.mutual_information))


def field_reference(model: dict) -> Reference:
    def solution(ensemble: Ensemble) -> Solution:
        return Solution(lambda _beta: ensemble)

    if model["lambda"] == 0:
        return Reference(solution(phi4.free_field(model)))
    solve = phi4_chain.transfer if len(Lattice.of(model).shape) == 1 else phi4.three_by_three
    fine, coarse = (solution(solve(model, fineness)) for fineness in (1, 0.85))
    return Reference(fine, (coarse,))


def reference_for(model: dict, folder: Path, sweeps: int) -> Reference:
    """`sweeps` is the length of a multicanonical run, where nothing exact is known."""
    if model["name"] == "phi4":
        return field_reference(model)
    is_plain_torus = set(model) <= {"name", "L", "states", "beta"}
    return (
        colour_reference(model, folder, sweeps) if is_plain_torus else enumerated_reference(model)
    )
