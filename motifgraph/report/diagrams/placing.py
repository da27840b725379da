"""Finding room on a diagram for lines, symbols and labels."""

import math
from collections import defaultdict
from collections.abc import Iterable

_CELL = 1.2
#: A cell with this many discs has no room left, and more would only slow down each look at it.
_FULL = 200
#: A cell's key is x * _ROW + y. Far cells that share one only add discs that are out of reach.
_ROW = 1_000_003
_AROUND = [dx * _ROW + dy for dx in (-1, 0, 1) for dy in (-1, 0, 1)]


def _cell_of(point: complex) -> int:
    return math.floor(point.real / _CELL) * _ROW + math.floor(point.imag / _CELL)


class Room:
    """Discs of radius up to 0.6 that are taken. Lines are rows of small ones, which count for less."""

    def __init__(self) -> None:
        self._cells: dict[int, list[tuple[complex, float, float]]] = defaultdict(list)

    def take(self, point: complex, radius: float, weight: float = 1.0) -> None:
        cells, cell, disc = self._cells, _cell_of(point), (point, radius, weight)
        for step in _AROUND:
            if len(discs := cells[cell + step]) < _FULL:
                discs.append(disc)

    def crowding(self, points: Iterable[complex], radius: float) -> float:
        """How deep discs at these points would lie in those that are taken."""
        total = 0.0
        for point in points:
            for other, reach, weight in self._cells.get(_cell_of(point), ()):
                if (depth := radius + reach - abs(point - other)) > 0:
                    total += weight * depth
        return total
