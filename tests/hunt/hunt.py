#!/usr/bin/env -S OMP_NUM_THREADS=1 /usr/bin/python3 -B
"""Hunts for wrong numbers that are called ok, among all estimates of random default jobs."""

import argparse
import functools
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path

import runner
from answers import answers_for
from cases import DEFAULT, FAMILIES, Case
from criteria import Trial, failures_of
from judge import UnknownEstimateError, judge
from layout import misplaced
from references import reference_for


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--suite", choices=FAMILIES, default="small")
    add("--count", type=int, default=150, help="cases 0 to COUNT - 1, before the filters")
    add("--set-seed", type=int, default=1, help="with its number, this fixes a case")
    add("--model", action="append", help="only this model; may be repeated")
    add("--sampler", action="append", help=f"only jobs that name this sampler, or '{DEFAULT}'")
    add("--case", action="append", type=int, help="only this case; may be repeated")
    add("--processes", type=int, default=len(os.sched_getaffinity(0)))
    add("--work", type=Path, help="keep runs and references here, and use those that are there")
    add("--sweeps", type=int, default=4_000_000, help="of each multicanonical reference")
    add("--list", type=int, default=10, help="how many offenders to print")
    return parser.parse_args()


def examine(trial: Trial, run: dict, references: Path, sweeps: int) -> None:
    trial.sampler, trial.samples = run["sampler"], run["samples"]
    trial.is_ok, trial.reasons = run["verdict"] == "ok", run["reasons"]
    if not trial.is_ok:
        return
    model = trial.job["model"]
    trial.failure = "; ".join(misplaced(model, run)) or None
    try:
        for finding in judge(run, answers_for(reference_for(model, references, sweeps), run)):
            (trial.bins if finding.answer.kind == "histogram" else trial.scalars).append(finding)
    except UnknownEstimateError as places:
        trial.failure = f"the hunt has no answer to {places}"


def try_case(options: argparse.Namespace, work: Path, case: Case) -> Trial:
    outcome = runner.run(case, work)
    if not options.work and outcome.folder.exists():
        shutil.rmtree(outcome.folder)
    trial = Trial(case.number, outcome.job, outcome.cpu_seconds, outcome.failure)
    if outcome.results:
        examine(trial, outcome.results, work / "references", options.sweeps)
    return trial


def main() -> int:
    options = parse_arguments()
    cases = [Case(options.suite, options.set_seed, k) for k in options.case or range(options.count)]
    cases = [case for case in cases if case.is_among(options.model, options.sampler)]
    trials = []
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.Pool(options.processes) as pool:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for trial in pool.imap_unordered(functools.partial(try_case, options, work), cases):
            trials.append(trial)
            if trial.failure or trial.offences():
                print(f"{len(trials)} of {len(cases)} done; wrong: {trial}", file=sys.stderr)
    failures = failures_of(sorted(trials, key=lambda trial: trial.number), options.list)
    print("", *[f"FAILED: {failure}" for failure in failures] or ["Passed."], sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
