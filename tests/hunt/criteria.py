"""What a set of runs must meet. Each check prints its figures, and yields what fails."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cases import as_yaml
from judge import Finding

LARGEST_PULL = 5
LEAST_OK, LEAST_SHOWN = 0.95, 0.90
SPREAD = 0.7, 1.2
COVERAGE = 0.90, 0.99  # of bins within two errors, which should be 0.95
FEWEST_IN_A_BIN = 100  # expected samples, inside it and outside
FEWEST_RUNS = 10  # for a spread or a coverage
# In a group too small for the limits above, they widen to this many standard errors of chance.
CHANCE = 3.5


@dataclass
class Trial:
    number: int
    job: dict
    cpu_seconds: float
    failure: str | None = None
    sampler: str = ""
    samples: int = 0
    is_ok: bool = False
    reasons: list = field(default_factory=list)
    scalars: list[Finding] = field(default_factory=list)
    bins: list[Finding] = field(default_factory=list)

    def __str__(self) -> str:
        return f"#{self.number} {as_yaml(self.job)}"

    def offences(self) -> list[Finding]:
        off = [f for f in self.scalars if f.is_judged and abs(f.pull) > LARGEST_PULL]
        return sorted(off, key=lambda finding: -abs(finding.pull))

    def full_bins(self) -> list[Finding]:
        least = FEWEST_IN_A_BIN / max(self.samples, 1)
        full = [f for f in self.bins if f.is_judged and least < f.answer.value < 1 - least]
        return [f for f in full if f.answer.excitations_are_common and f.answer.error <= f.error]


def groups_of(trials: list[Trial]) -> dict[tuple[str, str], list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.job["model"]["name"], trial.sampler].append(trial)
    return dict(sorted(groups.items())) | {("all", ""): trials}


def share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else math.nan


def wanted(trials: list[Trial]) -> list[Finding]:
    """The estimates that exist exactly. How far reweighting reaches is the program's choice."""
    findings = [finding for trial in trials for finding in trial.scalars]
    return [f for f in findings if f.exists and f.answer.kind != "reweighted"]


def shown_share(trials: list[Trial]) -> float:
    return share([finding.value is not None for finding in wanted(trials)])


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<19}" + "".join(f"{cell:>9.8}" for cell in cells))


def print_counts(groups: dict[tuple[str, str], list[Trial]]) -> None:
    def count(test: Callable[[Finding], bool]) -> Callable[[list[Trial]], int]:
        return lambda trials: sum(test(f) for trial in trials for f in trial.scalars)

    rows = {
        "runs": len,
        "CPU seconds a run": lambda ts: f"{sum(t.cpu_seconds for t in ts) / len(ts):.1f}",
        "ok": lambda trials: sum(trial.is_ok for trial in trials),
        "ok, but off": lambda trials: sum(bool(trial.offences()) for trial in trials),
        "shown": lambda trials: f"{shown_share(trials):.1%}",
        "estimates judged": count(lambda f: f.is_judged),
        " blunt reference": count(lambda f: f.is_judged and f.has_blunt_reference),
        "without an answer": count(lambda f: f.value is not None and not f.is_judged),
    }
    for line in zip(*groups, strict=True):
        print_row("", list(line))
    for label, figure in rows.items():
        print_row(label, [str(figure(trials)) for trials in groups.values()])


def spread_of(trials: list[Trial], kind: str) -> tuple[float, int, tuple[float, float]]:
    """The root mean square pull, its number of runs, and its limits."""
    runs = [
        [f.pull for f in t.scalars if f.answer.kind == kind and f.tests_the_error] for t in trials
    ]
    squares = [sum(pull**2 for pull in pulls) / len(pulls) for pulls in runs if pulls]
    count = max(len(squares), 1)
    chance = CHANCE / math.sqrt(2 * count)
    limits = min(SPREAD[0], 1 - chance), max(SPREAD[1], 1 + chance)
    return math.sqrt(sum(squares) / count), len(squares), limits


def coverage_of(trials: list[Trial], _kind: str) -> tuple[float, int, tuple[float, float]]:
    runs = [[abs(finding.pull) < 2 for finding in trial.full_bins()] for trial in trials]
    covered = [flag for flags in runs for flag in flags]
    # A net's two histograms come from the same samples, so only half of the bins count.
    chance = CHANCE * math.sqrt(0.95 * 0.05 / max(len(covered) / 2, 1))
    limits = min(COVERAGE[0], 0.95 - chance), max(COVERAGE[1], 0.95 + chance)
    return share(covered), sum(map(bool, runs)), limits


def check_errors(groups: dict[tuple[str, str], list[Trial]]) -> Iterator[str]:
    print(
        "Where excitations are common: the pulls' spread, and the share of bins within two errors."
    )
    print(f"! is out of bounds, and ? has under {FEWEST_RUNS} runs.")
    kinds = {
        f.answer.kind: spread_of for t in groups["all", ""] for f in t.scalars if f.tests_the_error
    }
    for kind, measure in (kinds | {"histogram coverage": coverage_of}).items():
        cells = []
        for group, trials in groups.items():
            figure, runs, (low, high) = measure(trials, kind)
            mark = "?" if runs < FEWEST_RUNS else " " if low <= figure <= high else "!"
            cells.append(f"{figure:.2f}{mark}" if runs else "")
            if mark == "!":
                where = " ".join(group).strip()
                yield f"{where}, {kind}: {figure:.2f} in {runs} runs, not {low:.2f} to {high:.2f}"
        print_row(kind, cells)


def check_pulls(trials: list[Trial], listed: int) -> Iterator[str]:
    offenders = [trial for trial in trials if trial.offences()]
    offenders.sort(key=lambda trial: -abs(trial.offences()[0].pull))
    for trial in offenders[:listed]:
        offences = trial.offences()
        print(f"\n{trial}")
        for f in offences[:3]:
            print(f"  {f.name} = {f.value:.10g} +- {f.error:.2g}", end=", ")
            print(f"not {f.answer.value:.10g} +- {f.answer.error:.2g}: pull {f.pull:.3g}")
        if offences[3:]:
            kinds = ", ".join(sorted({f.answer.kind for f in offences[3:]}))
            print(f"  and {len(offences) - 3} more: {kinds}")
    if offenders:
        yield f"{len(offenders)} runs are ok, but over {LARGEST_PULL} errors off"


def check_defaults(trials: list[Trial], listed: int) -> Iterator[str]:
    defaults = [trial for trial in trials if "sampler" not in trial.job]
    if not defaults:
        return
    ok, shown = share([trial.is_ok for trial in defaults]), shown_share(defaults)
    print(
        f"\nDefault sampler: {ok:.1%} of {len(defaults)} runs ok, {shown:.1%} of estimates shown."
    )
    kinds = [finding.answer.kind for finding in wanted(defaults) if finding.value is None]
    for kind in sorted(set(kinds)):
        print(f"  withheld: {kinds.count(kind)} of {kind}")
    for trial in [trial for trial in defaults if not trial.is_ok][:listed]:
        print(f"{trial}\n  unreliable: {trial.reasons[0]}")
    if ok < LEAST_OK:
        yield f"under {LEAST_OK:.0%} of the default sampler's runs are ok"
    if shown < LEAST_SHOWN:
        yield f"under {LEAST_SHOWN:.0%} of the default sampler's estimates are shown"


def failures_of(trials: list[Trial], listed: int) -> list[str]:
    failures = [f"{trial}\n  {trial.failure}" for trial in trials if trial.failure]
    finished = [trial for trial in trials if not trial.failure]
    if finished:
        groups = groups_of(finished)
        print_counts(groups)
        failures += check_errors(groups)
        failures += check_defaults(finished, listed)
        failures += check_pulls(finished, listed)
    if not any(finding.is_judged for trial in finished for finding in trial.scalars):
        failures.append("no estimate was judged")
    return failures
