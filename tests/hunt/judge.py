"""Compares each estimate of one run with its answer."""

import math
from dataclasses import dataclass

from answers import Answer, Place, places_of_estimates

ABSENT = object()


class UnknownEstimateError(Exception):
    """analyze shows an estimate that answers.py has no answer to."""


@dataclass(frozen=True)
class Finding:
    name: str
    answer: Answer
    value: float | None  # None if it is withheld
    error: float

    @property
    def exists(self) -> bool:
        return math.isfinite(self.answer.value) and math.isfinite(self.answer.error)

    @property
    def is_judged(self) -> bool:
        is_known = not math.isnan(self.answer.value) and math.isfinite(self.answer.error)
        return self.value is not None and is_known

    @property
    def pull(self) -> float:
        """A number that is shown for an infinite quantity is infinitely far off."""
        off = self.value - self.answer.value
        if off == 0 or off * self.answer.bound > 0:
            return 0
        scale = math.hypot(self.error, self.answer.error, self.answer.rounding)
        return off / scale if scale else math.copysign(math.inf, off)

    @property
    def has_blunt_reference(self) -> bool:
        return not self.answer.error <= max(self.error / 2, self.answer.rounding)

    @property
    def tests_the_error(self) -> bool:
        """Whether the pull should have a spread of 1."""
        return (
            self.is_judged
            and self.exists
            and self.answer.excitations_are_common
            and not self.answer.bound
            and math.hypot(self.answer.error, self.answer.rounding) <= self.error / 2
        )


def look_up(node, place: Place):
    """None if the estimate or anything that holds it is null."""
    for key in place:
        if node is None:
            break
        if key not in (node if isinstance(node, dict) else range(len(node))):
            return ABSENT
        node = node[key]
    return node


def name_of(place: Place) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)[1:]


def judge(run: dict, answers: dict[Place, Answer]) -> list[Finding]:
    if unknown := [name_of(place) for place in places_of_estimates(run) if place not in answers]:
        raise UnknownEstimateError(", ".join(unknown))
    findings = []
    for place, answer in answers.items():
        if (estimate := look_up(run, place)) is not ABSENT:
            estimate = estimate or {"value": None, "error": None}
            error = estimate["error"] or 0  # a value without an error claims to be exact
            findings.append(Finding(name_of(place), answer, estimate["value"], error))
    return findings
