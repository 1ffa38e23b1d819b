"""What an exact solution gives, and the manual's quantities as functions of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Ensemble:
    sites: int
    side: int | None  # L, along the correlator's axis if there is one
    beta: float
    log_z: float
    energy: float  # the total
    energy_variance: float
    abs_m: float
    abs_m_variance: float
    m4: float
    connected: np.ndarray | None  # G(t) - plateau, which keeps its digits deep in an ordered phase
    excitations_are_common: bool
    phi_squared: float | None = None
    share_below: Callable[[float], float] | None = None  # the total energy's distribution function
    magnetization: float | None = None
    sign_variance: float | None = None  # <|m|>^2 - <m>^2, where the connected function removes <m>
    terms: dict[str, float] = field(default_factory=dict)

    @property
    def m2(self) -> float:
        return self.abs_m_variance + self.abs_m**2

    @property
    def plateau(self) -> float:
        return self.sites / self.side * self.abs_m**2

    def kept_plateau(self, is_ordered: bool) -> float:
        """The part of it that the manual's connected function keeps."""
        if is_ordered:
            return 0
        if self.sign_variance is None:
            return self.plateau
        return self.sites / self.side * self.sign_variance

    def thermodynamics(self) -> dict[str, float]:
        return {
            "log_z": self.log_z,
            "free_energy": -self.log_z / (self.beta * self.sites) if self.beta else -math.inf,
            "entropy": (self.log_z + self.beta * self.energy) / self.sites,
        }

    def observables(self) -> dict[str, float]:
        optional = {"phi_squared": self.phi_squared, "magnetization": self.magnetization}
        return {
            "energy": self.energy / self.sites,
            "abs_magnetization": self.abs_m,
            "specific_heat": self.beta**2 * self.energy_variance / self.sites,
            "susceptibility": self.beta * self.sites * self.abs_m_variance,
            "binder": 1 - self.m4 / (3 * self.m2**2) if self.m2**2 else math.nan,
        } | {name: value for name, value in optional.items() if value is not None}


def mean_and_variance(shares: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    centre = values[shares.argmax()]
    shift = shares @ (values - centre)
    return centre + shift, shares @ (values - centre - shift) ** 2


def mean_is_common(shares: np.ndarray, values: np.ndarray, term: np.ndarray) -> bool:
    """Whether the states with the most extreme values make little of the mean of a term.

    The 1% at each end must make under half of it, and the 2e-5 there, which a run may not see at
    all, under 1%. For a normal distribution they make 15% and 0.08% of the variance.
    """
    order = values.argsort()
    shares, term = shares[order], term[order]

    def keep_more_than(part: float, end: float) -> bool:
        inner = np.diff(np.clip(np.cumsum(shares), end, 1 - end), prepend=end)
        return bool(term @ inner > part * (term @ shares))

    return keep_more_than(0.5, 0.01) and keep_more_than(0.99, 2e-5)


def variance_is_common(shares: np.ndarray, values: np.ndarray) -> bool:
    return mean_is_common(shares, values, (values - mean_and_variance(shares, values)[0]) ** 2)


def excitations_are_common(shares: np.ndarray, abs_m: np.ndarray) -> bool:
    return variance_is_common(shares, abs_m) and mean_is_common(shares, abs_m, abs_m**4)


def around_the_torus(function: np.ndarray, side: int) -> np.ndarray:
    return function[[min(t, side - t) for t in range(side)]]


def root_of_ratio(above: float, below: float, scale: float) -> float:
    """Infinite where `below` is lost in the rounding of `scale`, and 0 for a negative ratio."""
    return math.sqrt(max(above, 0)) / math.sqrt(below) if below > 1e-12 * abs(scale) else math.inf


def effective_mass(connected: np.ndarray, plateau: float, side: int, t: int) -> float:
    """Of the function connected + plateau, by arcosh(1 + 2x) = 2 arsinh(sqrt x)."""
    g = around_the_torus(connected, side)
    curvature = g[t - 1] + g[t + 1] - 2 * g[t]
    return 2 * math.asinh(root_of_ratio(curvature / 4, g[t] + plateau, g[0] + plateau))


def second_moment_length(connected: np.ndarray, plateau: float, side: int) -> float:
    modes = np.fft.fft(around_the_torus(connected, side)).real
    root = root_of_ratio(modes[0] + side * plateau - modes[1], modes[1], connected[0])
    return root / (2 * math.sin(math.pi / side))
