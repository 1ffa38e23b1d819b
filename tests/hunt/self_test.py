#!/usr/bin/env -S OMP_NUM_THREADS=1 /usr/bin/python3 -B
"""Checks the hunt's answers against values found in other ways, and that its judge can fail."""

import contextlib
import io
import math
import random
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

import colours
import multicanonical
import phi4
from answers import Answer, answers_for
from criteria import Trial, failures_of
from ensemble import Ensemble, effective_mass, second_moment_length
from judge import Finding, UnknownEstimateError, judge
from references import reference_for

ISING = {"name": "ising", "L": 4, "beta": 0.44}


def potts(states: int, side: int, beta: float) -> dict:
    return {"name": "potts", "states": states, "L": side, "beta": beta}


def enumerated(model: dict) -> Ensemble:
    density = colours.enumerate_density(model["L"], colours.states_of(model))
    return density.ensemble(model, model["beta"])


def figures(exact: Ensemble) -> list[float]:
    return [exact.log_z, *exact.observables().values(), *exact.connected]


class Exact(unittest.TestCase):
    def test_ising_has_kaufmans_values(self):
        exact = enumerated(ISING)
        values = exact.thermodynamics() | exact.observables()
        found = [values[name] for name in ("log_z", "energy", "specific_heat", "entropy")]
        assert_allclose(found, [15.5047265387, -1.5628470281, 0.7846515491, 0.2813927163], 1e-9)

    def test_potts(self):
        exact = enumerated(potts(3, 4, math.log(1 + math.sqrt(3))))
        assert_allclose([exact.log_z, exact.energy / 16], [34.172608138, -1.7100623], 1e-7)
        values = enumerated(potts(64, 3, 3.2)).observables()
        assert_allclose(
            [values["energy"], values["specific_heat"]], [-1.9992888, 0.0295797], 0, 1e-7
        )

    def test_mutual_information(self):
        density = colours.enumerate_density(4, 2)
        found = [colours.mutual_information(density, ISING, name) for name in colours.REGIONS]
        assert_allclose(found, [0.7284073, 0.7016024, 0.8854621, 1.0863488], 1e-7)

    def test_free_field(self):
        exact = phi4.free_field({"L": 16, "m2": 0.1, "lambda": 0})
        assert_allclose(exact.log_z, -9.601150875, 1e-9)
        assert_allclose(effective_mass(exact.connected, exact.plateau, 16, 3), 0.314924757, 1e-8)
        assert_allclose(second_moment_length(exact.connected, exact.plateau, 16), 0.1**-0.5)

    def test_phi4(self):
        assert_allclose(phi4.three_by_three({"m2": -4, "lambda": 8}, 1).log_z, 1.476528667, 1e-9)

    def test_phi4_tends_to_the_free_field(self):
        model = {"L": 3, "kappa": 0.2, "lambda": 1e-12}
        found, free = phi4.three_by_three(model, 1), phi4.free_field(model)
        assert_allclose(figures(found), figures(free), 1e-6, 1e-7)

    def test_phi4_tends_to_the_ising_model(self):
        field = phi4.three_by_three({"kappa": 0.2, "lambda": 1e4}, 0.85)
        spins = enumerated({"name": "ising", "L": 3, "beta": 0.4})
        found, limit = ([x.abs_m, x.m4, *x.connected] for x in (field, spins))
        assert_allclose(found, limit, 1e-3)
        assert_allclose(field.energy_variance, 4.5 + 0.4**2 * spins.energy_variance, 1e-3)

    def test_rare_excitations(self):
        self.assertTrue(enumerated(ISING).excitations_are_common)
        self.assertFalse(enumerated(potts(64, 3, 3.2)).excitations_are_common)
        field = phi4.three_by_three({"kappa": 0.9, "lambda": 1e4}, 0.85)
        self.assertFalse(field.excitations_are_common)
        flips = 4 * math.exp(-16 * 0.9)
        assert_allclose(field.observables()["susceptibility"], 1 / 8e4 + flips, 3e-3)


class Multicanonical(unittest.TestCase):
    @staticmethod
    def estimates(model: dict) -> tuple[np.ndarray, np.ndarray]:
        densities = multicanonical.jackknife(model["L"], model["states"], 1_000_000)
        best, *rest = np.array([figures(d.ensemble(model, model["beta"])) for d in densities])
        return best, np.std(rest, axis=0) * math.sqrt(len(rest) - 1)

    def test_matches_enumeration(self):
        for beta in (1.6, 2, 2.6):
            values, errors = self.estimates(model := potts(64, 3, beta))
            self.assertLess(max(abs(values - figures(enumerated(model))) / errors), 4)
            self.assertLess(errors[0], 0.01)

    def test_matches_a_transfer_matrix(self):
        values, errors = self.estimates(potts(12, 4, math.log(1 + math.sqrt(12))))
        self.assertLess(max(abs(values[:2] - [51.077533851, -1.7153848]) / errors[:2]), 4)


class Judge(unittest.TestCase):
    @staticmethod
    def findings(**shown) -> list[Finding]:
        run = {"model": ISING, "histogram": {"energy": [], "width": 1}} | shown
        with tempfile.TemporaryDirectory() as folder:
            return judge(run, answers_for(reference_for(ISING, Path(folder), 0), run))

    @staticmethod
    def failures(spread=1.0, bin_spread=1.0, outlier=0.0, withheld=0, unreliable=0) -> str:
        """Of 200 made-up runs, in which the truth is 0.5 and each error 0.01."""
        rng, trials = random.Random(1), []

        def finding(kind: str, pull: float | None) -> Finding:
            value = None if pull is None else 0.5 + 0.01 * pull
            return Finding(kind, Answer(kind, 0.5, 0, excitations_are_common=True), value, 0.01)

        for k in range(200):
            pull = None if k < withheld else outlier if k == 199 else rng.gauss(0, spread)
            trial = Trial(k, {"model": ISING}, 0, samples=10**5, reasons=["made up"])
            trial.is_ok, trial.scalars = k >= unreliable, [finding("energy", pull)]
            trial.bins = [finding("histogram", rng.gauss(0, bin_spread)) for _ in range(10)]
            trials.append(trial)
        with contextlib.redirect_stdout(io.StringIO()):
            return "\n".join(failures_of(trials, 1))

    def test_each_criterion_can_fail(self):
        self.assertEqual(self.failures(outlier=4.9, withheld=19, unreliable=9), "")
        self.assertIn("errors off", self.failures(outlier=-5.1))
        self.assertIn("energy", self.failures(spread=0.6))
        self.assertIn("energy", self.failures(spread=1.35))
        self.assertIn("coverage", self.failures(bin_spread=1.4))
        self.assertIn("coverage", self.failures(bin_spread=0.5))
        self.assertIn("are shown", self.failures(withheld=21))
        self.assertIn("are ok", self.failures(unreliable=11))

    def test_pulls_and_bounds(self):
        free_energy = -15.5047265387 / (0.44 * 16)
        for shift, pulls in ((0.06, [6, 0]), (-0.06, [-6, -6])):
            estimate = {"value": free_energy + shift, "error": 0.01}
            found = self.findings(free_energy=estimate, variational_free_energy=estimate)
            assert_allclose([finding.pull for finding in found], pulls, 1e-6)

    def test_null_is_withheld(self):
        found = self.findings(log_z=None, entropy={"value": None, "error": None})
        self.assertEqual([(f.exists, f.is_judged) for f in found], [(True, False)] * 2)

    def test_an_unknown_estimate_is_an_error(self):
        with self.assertRaisesRegex(UnknownEstimateError, "observables.novel"):
            self.findings(observables={"novel": {"value": 1, "error": 1}})


if __name__ == "__main__":
    unittest.main()
