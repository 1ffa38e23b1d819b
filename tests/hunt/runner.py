"""Runs a case with lanes and analyze, which must be on the PATH."""

import hashlib
import json
import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cases import NEVER_REFUSE, Case, as_yaml, reweighting_options

REFUSED, UNRELIABLE = 2, 3
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive", "LANES_PROGRESS": "none"}


@dataclass
class Outcome:
    job: dict
    folder: Path
    cpu_seconds: float = 0  # of lanes
    results: dict | None = None
    failure: str | None = None


def call(*command: str | Path) -> subprocess.CompletedProcess:
    return subprocess.run(
        command,
        env=os.environ | ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def complaint(process: subprocess.CompletedProcess) -> str:
    last_line = process.stderr.strip().rpartition("\n")[2]
    return f"{process.args[0]} ended with status {process.returncode}: {last_line}"


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def sample(case: Case, work: Path) -> Outcome:
    """The folder is named after the job, so a finished one serves any later hunt."""
    for job in case.jobs():
        text = as_yaml(job)
        folder = work / f"{case.number}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        job_file, receipt = folder.with_suffix(".yaml"), folder.with_suffix(".seconds")
        if not receipt.exists():
            job_file.write_text(text + "\n")
            before = cpu_seconds_of_children()
            lanes = call("lanes", "run", job_file, "--set", f"output={folder}")
            is_not_taken = lanes.returncode == REFUSED and "Samplers that take" in lanes.stderr
            if is_not_taken and "sampler" in job and job["sampler"]["name"] not in NEVER_REFUSE:
                job_file.unlink()
                continue
            if lanes.returncode:
                return Outcome(job, folder, failure=complaint(lanes))
            receipt.write_text(f"{cpu_seconds_of_children() - before:.2f}\n")
        return Outcome(job, folder, float(receipt.read_text()))
    return Outcome(job, folder, failure="the sampler takes none of the jobs that were drawn")


def run(case: Case, work: Path) -> Outcome:
    outcome = sample(case, work)
    if not outcome.failure:
        options = reweighting_options(outcome.job["model"])
        analyze = call("analyze", "--json", *options, outcome.folder)
        if analyze.returncode in (0, UNRELIABLE):
            outcome.results = json.loads(analyze.stdout)["runs"][0]
        else:
            outcome.failure = complaint(analyze)
    return outcome
