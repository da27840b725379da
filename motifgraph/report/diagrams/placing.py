"""Finding room on a diagram for lines, symbols and labels."""

import math
from collections.abc import Iterable

_CELL = 1.2
#: A cell with this many discs has no room left, and more would only slow down each look at it.
_FULL = 200
_AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]


class Room:
    """Discs of radius up to 0.6 that are taken. Lines are rows of small ones, which count for less."""

    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], list[tuple[complex, float, float]]] = {}

    def take(self, point: complex, radius: float, weight: float = 1.0) -> None:
        x, y = math.floor(point.real / _CELL), math.floor(point.imag / _CELL)
        disc = (point, radius, weight)
        for dx, dy in _AROUND:
            if len(discs := self._cells.setdefault((x + dx, y + dy), [])) < _FULL:
                discs.append(disc)

    def crowding(self, points: Iterable[complex], radius: float) -> float:
        """How deep discs at these points would lie in those that are taken."""
        total = 0.0
        for point in points:
            for other, reach, weight in self._cells.get(
                (math.floor(point.real / _CELL), math.floor(point.imag / _CELL)), ()
            ):
                if (depth := radius + reach - abs(point - other)) > 0:
                    total += weight * depth
        return total
