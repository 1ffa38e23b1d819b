"""phi^4 on a short chain, by its transfer operator on an even grid of fields.

Each link holds its bond and half of the potential at both ends. An open chain is a ring whose last
link has no bond.
"""

import functools
import math

import numpy as np

from ensemble import Ensemble, excitations_are_common
from lattice import Lattice
from phi4 import abs_m_on_a_grid, quadratic_form


def grid_for(form: np.ndarray, quartic: float, fineness: float) -> tuple[float, np.ndarray]:
    """The step, and the fields in steps."""
    softest, *_, stiffest = np.linalg.eigvalsh(form)

    def square_at(height: float) -> float:
        """phi^2 where the softest mode's potential is this far above its minimum."""
        root = math.sqrt(max(softest, 0) ** 2 + 4 * quartic * height)
        return (root - softest) / (2 * quartic)

    step = 0.9 / fineness / math.sqrt(2 * stiffest + 12 * quartic * square_at(10))
    half = math.ceil(math.sqrt(square_at(40 * fineness)) / step)
    return step, np.arange(-half, half + 1)


def link_actions(form: np.ndarray, quartic: float, phi: np.ndarray, bonds: int) -> list[np.ndarray]:
    halves = [(form[i, i] * phi**2 + quartic * phi**4) / 2 for i in range(len(form))]
    return [
        half[:, None]
        + halves[(i + 1) % len(form)]
        + 2 * form[0, 1] * np.outer(phi, phi) * (i < bonds)
        for i, half in enumerate(halves)
    ]


def action_moments(actions: list[np.ndarray]) -> tuple[float, float]:
    """The mean and the variance, from the series of Z in a factor on the action."""
    size = len(actions[0])

    def series(action: np.ndarray) -> np.ndarray:
        terms = (np.exp(-action) * action**n / math.factorial(n) for n in range(3))
        return sum(np.kron(np.eye(3, k=n), term) for n, term in enumerate(terms))

    product = functools.reduce(np.matmul, map(series, actions), np.eye(size, 3 * size))
    z, first, second = (np.trace(product, n * size) for n in range(3))
    return first / z, 2 * second / z - (first / z) ** 2


def weights_of_sums(links: list[np.ndarray]) -> np.ndarray:
    """Of the sum of all fields, from the lowest up."""
    size = len(links[0])
    paths = np.eye(size)[None]  # [sum of the sites after the first, first site, latest site]
    for link in links:
        moved = (paths.reshape(-1, size) @ link).reshape(paths.shape)
        paths = np.zeros((len(moved) + size - 1, size, size))
        for latest in range(size):
            paths[latest : latest + len(moved), :, latest] = moved[:, :, latest]
    return np.trace(paths, axis1=1, axis2=2)


def transfer(model: dict, fineness: float) -> Ensemble:
    lattice, form = Lattice.of(model), quadratic_form(model)
    sites, side = lattice.sites, lattice.correlator_side
    step, grid = grid_for(form, model["lambda"], fineness)
    phi = step * grid
    actions = link_actions(form, model["lambda"], phi, len(lattice.bonds))
    least_action = sum(action.min() for action in actions)
    actions = [action - action.min() for action in actions]
    links = [np.exp(-action) for action in actions]

    weights = weights_of_sums(links)
    z, sums = weights.sum(), sites * grid[0] + np.arange(len(weights))
    shares, m = weights / z, np.abs(sums) * step / sites

    def two_point(*pair: int) -> float:
        factors = (phi[:, None] ** pair.count(i) * link for i, link in enumerate(links))
        return np.trace(functools.reduce(np.matmul, factors)) / z

    abs_m, variance = abs_m_on_a_grid(sums, shares, step / sites)
    action, action_variance = action_moments(actions)
    function = np.array([two_point(0, t) for t in range(sites // 2 + 1)])
    return Ensemble(
        sites,
        side,
        beta=1,
        log_z=math.log(z) + sites * math.log(step) - least_action,
        energy=least_action + action,
        energy_variance=action_variance,
        abs_m=abs_m,
        abs_m_variance=variance,
        m4=shares @ m**4,
        connected=function - abs_m**2 if side else None,
        excitations_are_common=excitations_are_common(shares, m),
        phi_squared=np.mean([two_point(i, i) for i in range(sites)]),
    )
