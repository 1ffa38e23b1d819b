"""The geometry that a job's model describes."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

Point = Sequence[int]

# Whether a site is in part A, from its coordinates and from which of them are in the upper half.
PARTITIONS = {
    "strip": lambda _point, upper: not upper[-1],
    "square": lambda _point, upper: not any(upper),
    "diagonal": lambda _point, upper: sum(upper) % 2 == 0,
    "chessboard": lambda point, _upper: sum(point) % 2 == 0,
}


@dataclass(frozen=True)
class Lattice:
    shape: tuple[int, ...]  # x first
    boundary: str = "periodic"
    is_triangular: bool = False

    @staticmethod
    def of(model: dict) -> "Lattice":
        if "shape" in model:
            shape = tuple(map(int, str(model["shape"]).split("x")))
        else:
            shape = (model["L"],) * model.get("dimensions", 2)
        boundary = model.get("boundary", "periodic")
        return Lattice(shape, boundary, model.get("lattice") == "triangular")

    @property
    def sites(self) -> int:
        return math.prod(self.shape)

    @property
    def periodic_axes(self) -> range:
        axes = len(self.shape)
        return range({"periodic": axes, "cylinder": axes - 1, "open": 0}[self.boundary])

    @property
    def correlator_axis(self) -> int | None:
        return max(self.periodic_axes, key=lambda axis: self.shape[axis], default=None)

    @property
    def correlator_side(self) -> int | None:
        return None if self.correlator_axis is None else self.shape[self.correlator_axis]

    @property
    def points(self) -> list[Point]:
        """In the order of the sites' numbers."""
        return [point[::-1] for point in itertools.product(*map(range, self.shape[::-1]))]

    @property
    def bond_clusters(self) -> list[list[Point]]:
        axes = range(len(self.shape))
        steps = [[int(axis == along) for axis in axes] for along in axes]
        return [[[0] * len(axes), step] for step in steps + [[1, 1]] * self.is_triangular]

    @property
    def bonds(self) -> list[tuple[int, ...]]:
        return self.placements(self.bond_clusters)

    def placements(self, clusters: list[list[Point]]) -> list[tuple[int, ...]]:
        """The sites of each cluster, wherever it lies on the lattice and crosses no open edge."""
        numbers = {point: number for number, point in enumerate(self.points)}

        def site(origin: Point, offset: Point) -> int | None:
            point = [x + step for x, step in zip(origin, offset, strict=True)]
            for axis in self.periodic_axes:
                point[axis] %= self.shape[axis]
            return numbers.get(tuple(point))

        placed = (
            tuple(site(origin, offset) for offset in cluster)
            for cluster in clusters
            for origin in numbers
        )
        return [sites for sites in placed if None not in sites]

    def is_in_part(self, partition: str) -> list[bool]:
        return [
            PARTITIONS[partition](
                point, [x >= side // 2 for x, side in zip(point, self.shape, strict=True)]
            )
            for point in self.points
        ]
