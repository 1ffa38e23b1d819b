#!/usr/bin/env -S OMP_NUM_THREADS=1 /usr/bin/python3 -B
"""Checks the hunt's answers against values found in other ways, and that its judge can fail."""

import contextlib
import io
import itertools
import math
import random
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

import colours
import multicanonical
import phi4
import phi4_chain
import small_models
from answers import Answer, answers_for
from cases import as_yaml
from criteria import Trial, failures_of
from ensemble import Ensemble, effective_mass, second_moment_length
from enumeration import Enumeration, lacks_flip, terms_of, values_of
from judge import Finding, UnknownEstimateError, judge
from lattice import PARTITIONS, Lattice
from layout import misplaced
from references import reference_for

ISING = {"name": "ising", "L": 4, "beta": 0.44}


def potts(states: int, side: int, beta: float) -> dict:
    return {"name": "potts", "states": states, "L": side, "beta": beta}


def enumerated(model: dict) -> Ensemble:
    density = colours.enumerate_density(model["L"], colours.states_of(model))
    return density.ensemble(model, model["beta"])


def figures(exact: Ensemble) -> list[float]:
    values = [value for name, value in exact.observables().items() if name != "magnetization"]
    return [exact.log_z, *values, *(exact.connected if exact.side else [])]


def summed(model: dict) -> Ensemble:
    return Enumeration(model).ensemble(model["beta"])


def spins(values: list, terms: dict, **keys) -> dict:
    terms = {name: {"J": j, "clusters": clusters} for name, (j, clusters) in terms.items()}
    return {"name": "spins", "values": values, "terms": terms} | keys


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
        found = [colours.mutual_information(density, ISING, name) for name in PARTITIONS]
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
        ising = enumerated({"name": "ising", "L": 3, "beta": 0.4})
        found, limit = ([x.abs_m, x.m4, *x.connected] for x in (field, ising))
        assert_allclose(found, limit, 1e-3)
        assert_allclose(field.energy_variance, 4.5 + 0.4**2 * ising.energy_variance, 1e-3)

    def test_rare_excitations(self):
        self.assertTrue(enumerated(ISING).excitations_are_common)
        self.assertFalse(enumerated(potts(64, 3, 3.2)).excitations_are_common)
        field = phi4.three_by_three({"kappa": 0.9, "lambda": 1e4}, 0.85)
        self.assertFalse(field.excitations_are_common)
        flips = 4 * math.exp(-16 * 0.9)
        assert_allclose(field.observables()["susceptibility"], 1 / 8e4 + flips, 3e-3)


class AnyLattice(unittest.TestCase):
    def test_bonds(self):
        for keys, count in (
            ({"shape": 5, "boundary": "open"}, 4),
            ({"shape": "4x3", "boundary": "cylinder"}, 12 + 8),
            ({"shape": "4x3", "boundary": "open", "lattice": "triangular"}, 9 + 8 + 6),
            ({"L": 3, "dimensions": 3}, 81),
        ):
            self.assertEqual(len(set(Lattice.of(keys).bonds)), count)
        self.assertEqual(Lattice((3, 4, 5), "cylinder").correlator_axis, 1)
        self.assertEqual(Lattice((3, 4, 4)).correlator_axis, 1)
        self.assertEqual(Lattice((2, 4)).is_in_part("strip"), [True] * 4 + [False] * 4)

    def test_matches_the_density_of_states(self):
        for model in (ISING, ISING | {"beta": 5}, potts(3, 3, 1), potts(4, 3, 9)):
            assert_allclose(figures(summed(model)), figures(enumerated(model)), 1e-9, 1e-27)

    def test_mutual_information(self):
        found = list(map(Enumeration(ISING).mutual_information, PARTITIONS))
        assert_allclose(found, [0.7284073, 0.7016024, 0.8854621, 1.0863488], 1e-7)

    def test_antiferromagnet_is_a_ferromagnet_in_staggered_spins(self):
        staggered = summed(ISING | {"J": -2, "beta": 0.22, "order": [[0.5, "1/2"]]})
        found, known = ([x.log_z, x.abs_m, x.m4, *x.connected] for x in (staggered, summed(ISING)))
        assert_allclose(found, known, 1e-12)

    def test_chains(self):
        ring = summed({"name": "ising", "shape": 7, "beta": 0.5, "J": -0.8, "field": 0.6})
        root = math.hypot(math.sinh(0.3), math.exp(0.8))
        powers = (math.exp(-0.4) * (math.cosh(0.3) + np.array([root, -root]))) ** 7
        m = math.sinh(0.3) / root * (powers[0] - powers[1]) / powers.sum()
        assert_allclose([ring.log_z, ring.magnetization], [math.log(powers.sum()), m])
        line = summed(potts(5, 6, 0.7) | {"dimensions": 1, "boundary": "open"})
        assert_allclose(line.log_z, math.log(5 * (math.exp(0.7) + 4) ** 5))

    def test_triangular_ground_states(self):
        exact = summed(ISING | {"L": 3, "lattice": "triangular", "J": -1, "beta": 20})
        assert_allclose([exact.energy, math.exp(exact.log_z - 20 * 9)], [-9, 42])

    def test_lattice_gas_is_the_ising_model(self):
        bonds, site = Lattice((4, 4)).bond_clusters, [[[0, 0]]]
        gas = summed(spins([0, 1], {"pair": (4, bonds), "one": (-8, site)}, L=4, beta=0.44))
        assert_allclose([gas.log_z + 0.44 * 32, gas.terms["one"]], [15.5047265387, 0.5])

    def test_open_plaquettes_are_independent(self):
        terms = {"four": (1, [[[0, 0], [-1, 0], [0, 1], [-1, 1]]])}
        states = Enumeration(spins([-1, 1], terms, shape="4x3", boundary="open"))
        exact = states.ensemble(0.5, {"four": -1.4})
        known = [12 * math.log(2) + 6 * math.log(math.cosh(0.7)), -math.tanh(0.7) / 2]
        assert_allclose([exact.log_z, exact.terms["four"]], known)

    def test_random_models_state_by_state(self):
        rng = random.Random(1)
        models = (small_models.draw_spins(rng) for _ in itertools.count())
        tiny = (m for m in models if len(values_of(m)) ** Lattice.of(m).sites < 5000)
        for model in itertools.islice(tiny, 40):
            with self.subTest(as_yaml(model)):
                self.compare_with_definitions(model)

    def compare_with_definitions(self, model: dict):
        lattice, exact = Lattice.of(model), summed(model)
        s = np.array(list(itertools.product(model["values"], repeat=lattice.sites)), float)
        energy = np.zeros(len(s))
        for term in terms_of(model).values():
            for sites in lattice.placements(term["clusters"]):
                energy -= term["J"] * s[:, sites].prod(1)
        p = np.exp(-model["beta"] * energy - exact.log_z)
        points = np.array(lattice.points)
        order = [[float(Fraction(k)) for k in vector] for vector in model.get("order", [])]
        waves = s[:, None] * np.exp(2j * np.pi * np.dot(order or 0 * points[:1], points.T))
        m = np.linalg.norm(waves.mean(2), axis=1)
        found = [1, exact.energy, exact.magnetization, exact.abs_m, exact.m4]
        assert_allclose(found, [p.sum(), p @ energy, p @ s.mean(1), p @ m, p @ m**4], 1e-9, 1e-9)
        if not exact.side:
            return
        planes = waves @ np.eye(exact.side)[points[:, lattice.correlator_axis]]
        removed = exact.magnetization**2 if lacks_flip(model) and not order else 0
        for t, connected in enumerate(exact.connected):
            g = p @ (planes.conj() * np.roll(planes, -t, 2)).real.sum((1, 2)) / lattice.sites
            found = connected + np.array([exact.plateau, exact.kept_plateau(False)])
            assert_allclose(found, [g, g - lattice.sites / exact.side * removed], 1e-9, 1e-9)

    def test_phi4_chain_tends_to_the_free_field(self):
        for keys in ({"m2": 1.5}, {"kappa": 0.3}, {"kappa": 0.3, "boundary": "open"}):
            model = {"shape": 4, "lambda": 1e-9} | keys
            found, free = phi4_chain.transfer(model, 1), phi4.free_field(model)
            assert_allclose(figures(found), figures(free), 1e-5, 1e-6)

    def test_phi4_on_two_sites(self):
        a, b = np.meshgrid(*[np.linspace(-4, 4, 801)] * 2)
        for keys, quadratic in (
            ({"m2": -3}, (a - b) ** 2 - 3 * (a**2 + b**2)),
            ({"kappa": 0.6}, -1.2 * a * b - 3 * (a**2 + b**2)),
        ):
            action = quadratic + 2 * (a**4 + b**4)
            exact = phi4_chain.transfer({"shape": 2, "boundary": "open", "lambda": 2} | keys, 1)
            p = np.exp(-action - exact.log_z) * 0.01**2
            known = [(p * x).sum() for x in (1, action, (action - exact.energy) ** 2, abs(a + b))]
            assert_allclose([1, exact.energy, exact.energy_variance, 2 * exact.abs_m], known, 1e-5)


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

    def test_terms_couplings_and_curves_are_judged(self):
        model = spins([0, 1], {"one": (1, [[[0]]])}, shape=3, boundary="open", beta=1)

        def point(beta_j: float, **keys) -> dict:
            return {
                "terms": {"one": {"value": 1 / (1 + math.exp(-beta_j)) + 0.06, "error": 0.01}}
            } | keys

        run = point(1, model=model, histogram={"energy": []}, nmcmc=point(1))
        run["reweighted_coupling"] = [point(2, term="one", J=2)]
        run["annealing"] = {"curve": [point(0.5, beta=0.5)]}
        found = judge(run, answers_for(reference_for(model, Path(), 0), run))
        assert_allclose([finding.pull for finding in found], [6] * 4)

    def test_misplaced_entries(self):
        run = {"sampler": "wolff", "model": ISING, "observables": {"energy": {}}, "correlator": {}}
        self.assertEqual(list(misplaced(ISING, run)), [])
        self.assertEqual(
            list(misplaced(ISING | {"field": 1, "boundary": "open"}, run)),
            ["observables.magnetization is missing", "correlator should not be there"],
        )

    def test_an_unknown_estimate_is_an_error(self):
        with self.assertRaisesRegex(UnknownEstimateError, "observables.novel"):
            self.findings(observables={"novel": {"value": 1, "error": 1}})


if __name__ == "__main__":
    unittest.main()
