"""The right answer to each estimate in a run's JSON, and how much rounding may move it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ensemble import Ensemble, effective_mass, second_moment_length
from references import Reference, Solution

# Allowances for rounding, which are added to an estimate's error in quadrature.
DOUBLE = 2.0**-46  # of the largest term that enters a value, or of 1
SINGLE = 2.0**-23  # of each site's ln q, and relatively of a field
STORED_FUNCTION = 2.0**-22  # of G(0), for each G(t): it is summed and stored in single precision
MOST_FOR_A_LENGTH = 1e-3  # relatively, or for a mass; beyond that the error itself must show it

Place = tuple[str | int, ...]  # the keys that lead to an estimate


@dataclass(frozen=True)
class Answer:
    kind: str
    value: float  # not finite if the quantity does not exist; NaN if nothing is known of it
    rounding: float
    error: float = 0  # of the reference
    bound: int = 0  # +1 if the estimate is only an upper bound, and -1 if a lower
    excitations_are_common: bool = False


Answers = Iterator[tuple[Place, Answer]]


def places_of_estimates(node: object, place: Place = ()) -> Iterator[Place]:
    if isinstance(node, dict) and "value" in node:
        yield place
    if isinstance(node, dict | list):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from places_of_estimates(item, (*place, key))


def weighted(exact: Ensemble) -> Answers:
    total = SINGLE * exact.sites + DOUBLE * (abs(exact.log_z) + exact.beta * abs(exact.energy))
    values = exact.thermodynamics()
    free = Answer("log_z", values["free_energy"], total / (exact.sites * (exact.beta or 1)))
    yield ("log_z",), Answer("log_z", values["log_z"], total)
    yield ("free_energy",), free
    yield ("variational_free_energy",), replace(free, kind="bounds", bound=1)
    yield ("entropy",), Answer("entropy", values["entropy"], total / exact.sites)


def observables(exact: Ensemble) -> Answers:
    largest = {
        "specific_heat": exact.beta**2 * exact.sites,
        "susceptibility": exact.beta * exact.sites * exact.m2,
    }
    for name, value in exact.observables().items():
        rounding = DOUBLE * max(abs(value), largest.get(name, 0), 1)
        if exact.phi_squared is not None and name in ("abs_magnetization", "phi_squared"):
            rounding += SINGLE * value
        yield (name,), Answer(name, value, rounding)


def terms(exact: Ensemble) -> Answers:
    for name, value in exact.terms.items():
        yield ("terms", name), Answer("terms", value, DOUBLE * max(abs(value), 1))


def correlator(exact: Ensemble, shown: dict) -> Answers:
    rounding = STORED_FUNCTION * (exact.connected[0] + exact.plateau)

    def derived(kind: str, function, plateau: float, *more) -> Answer:
        value, *moved = (
            function(exact.connected + shift, plateau, exact.side, *more)
            for shift in [0, *rounding * np.eye(len(exact.connected))]
        )
        if not math.isfinite(value):
            return Answer(kind, value, 0)
        effect = math.hypot(*(other - value for other in moved))
        return Answer(kind, value, min(effect, MOST_FOR_A_LENGTH * value))

    yield ("correlation_length",), derived("length", second_moment_length, exact.plateau)
    kept = exact.kept_plateau(shown["ordered"])
    yield ("connected_length",), derived("connected_length", second_moment_length, kept)
    for t, value in enumerate(exact.connected):
        yield ("function", t), Answer("function", value + exact.plateau, rounding)
        yield ("connected_function", t), Answer("connected_function", value + kept, rounding)
        if t > 0:
            mass = derived("mass", effective_mass, kept, t)
            yield ("effective_mass", t), mass
            if t == (shown.get("mass_distance") or 1):
                yield ("mass",), mass


def histogram(exact: Ensemble, shown: dict) -> Answers:
    for i, centre in enumerate(shown["energy"]):
        share = math.nan
        if exact.share_below:
            low, high = (exact.sites * (centre + side * shown["width"] / 2) for side in (-1, 1))
            share = exact.share_below(high) - exact.share_below(low)
        for counting in ("raw", "nis", "nmcmc"):
            is_of_the_net = counting == "raw" and "nis" in shown
            yield (counting, i), Answer("histogram", math.nan if is_of_the_net else share, DOUBLE)


def phases(solution: Solution, shown: dict) -> Answers:
    if not solution.phases:
        estimates = [name for name, item in shown["phases"].items() if isinstance(item, dict)]
        values = dict.fromkeys(estimates, math.nan)
    else:
        values = solution.phases(shown["phases"]["cut"], shown["width"])
    for name, value in values.items():
        yield (name,), Answer("phases", value, DOUBLE)


def information(exact: Ensemble, value: float) -> Answers:
    answer = Answer("mutual_information", value, SINGLE * exact.sites)
    yield (), answer
    yield ("nmcmc",), answer
    yield ("uncorrected",), replace(answer, kind="bounds", bound=1)
    yield ("lower_bound",), replace(answer, kind="bounds", bound=-1)


def answers_by(solution: Solution, run: dict) -> dict[Place, Answer]:
    found = {}

    def add(prefix: Place, answers: Answers, source: Ensemble, **changes) -> None:
        changes["excitations_are_common"] = source.excitations_are_common
        found.update({prefix + place: replace(answer, **changes) for place, answer in answers})

    def add_point(prefix: Place, source: Ensemble, **changes) -> None:
        add(prefix, weighted(source), source, **changes)
        add((*prefix, "observables"), observables(source), source, **changes)
        add(prefix, terms(source), source, **changes)

    exact = solution.ensemble(run["model"]["beta"])
    add_point((), exact)
    add(("nmcmc",), observables(exact), exact, kind="nmcmc")
    add(("nmcmc",), terms(exact), exact, kind="nmcmc")
    if exact.side:
        shown = {"ordered": False} | (run.get("correlator") or {})
        add(("correlator",), correlator(exact, shown), exact)
        add(("correlator", "nmcmc"), correlator(exact, shown | (shown.get("nmcmc") or {})), exact)
    add(("histogram",), histogram(exact, run["histogram"]), exact)
    if run["histogram"].get("phases"):
        add(("histogram", "phases"), phases(solution, run["histogram"]), exact)
    for partition in run.get("mutual_information") or {}:
        value = solution.mutual_information(partition)
        add(("mutual_information", partition), information(exact, value), exact)
    for i, point in enumerate(run.get("reweighted") or []):
        add_point(("reweighted", i), solution.ensemble(point["beta"]), kind="reweighted")
    for i, point in enumerate(run.get("reweighted_coupling") or []):
        moved = solution.ensemble(exact.beta, {point["term"]: point["J"]})
        add_point(("reweighted_coupling", i), moved, kind="reweighted")
    for i, point in enumerate((run.get("annealing") or {}).get("curve") or []):
        prefix = "annealing", "curve", i
        if exact.phi_squared is not None:  # beta is then the factor of the hopping term
            unknown = Answer("curve", math.nan, 0)
            found.update(dict.fromkeys(places_of_estimates(point, prefix), unknown))
        else:
            add_point(prefix, solution.ensemble(point["beta"]), kind="curve")
    return found


def answers_for(reference: Reference, run: dict) -> dict[Place, Answer]:
    best = answers_by(reference.best, run)
    variants = [answers_by(variant, run) for variant in reference.variants]

    def error(place: Place) -> float:
        if reference.is_sampled and best[place].value in (0, math.inf):
            return math.inf  # noise has left no mass or length, in all variants alike
        values = [variant[place].value for variant in variants]
        differences = [value - best[place].value for value in values if value != best[place].value]
        return reference.factor * math.hypot(*differences)

    return {place: replace(answer, error=error(place)) for place, answer in best.items()}
