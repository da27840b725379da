"""Leontis-Westhof diagrams, as SVG."""

import cmath
import math
from html import escape
from itertools import pairwise
from typing import NamedTuple

from motifgraph.errors import InputError
from motifgraph.report.diagrams.column_layout import column_layout
from motifgraph.report.diagrams.placing import Room
from motifgraph.report.diagrams.sketch import RUNG, Sketch, SketchLine
from motifgraph.report.diagrams.tree_layout import tree_layout

MAX_NUCLEOTIDES = 50_000
BASE_COLOURS = {"A": "#c2410c", "C": "#1d4ed8", "G": "#15803d", "U": "#7e22ce", "T": "#7e22ce"}
INK, FAINT, FAR = "#1f2937", "#8a93a1", "#d1175f"

#: Pixels per step along a strand, and the radii of a letter and of a symbol in such steps.
_SCALE, _LETTER, _SYMBOL = 26, 0.33, 0.17
#: A small diagram is spread out, and has arrows and every number. In a large one, long lines are faint.
_SMALL, _ROOMY, _LONGEST_BOLD = 45, 1.35, 4.5
_BENDS = (0, 0.6, -0.6, 1.1, -1.1, 1.7, -1.7, 2.4, -2.4)
_SEATS = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)
_TURNS = [cmath.rect(1, math.pi * step / 6) for step in (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6)]
_OUTLINES = {
    "H": (0.88 + 0.88j, -0.88 + 0.88j, -0.88 - 0.88j, 0.88 - 0.88j),
    "S": (1.15, -0.9 + 1.1j, -0.9 - 1.1j),
}


class _Curve(NamedTuple):
    start: complex
    control: complex
    stop: complex

    def at(self, t: float) -> complex:
        return (1 - t) ** 2 * self.start + 2 * t * (1 - t) * self.control + t * t * self.stop

    def heading(self, t: float) -> complex:
        slope = (1 - t) * (self.control - self.start) + t * (self.stop - self.control)
        return slope / abs(slope)

    def samples(self) -> list[complex]:
        count = 1 + int(2 * abs(self.stop - self.start))
        return [self.at((step + 0.5) / count) for step in range(count)]


def _curve(start: complex, stop: complex, bend: float = 0) -> _Curve:
    """From the edge of one letter to that of another."""
    control = (start + stop) / 2 + 1j * bend * (stop - start) / abs(stop - start)
    first, last = (end + _LETTER * (control - end) / abs(control - end) for end in (start, stop))
    return _Curve(first, control, last)


def _xy(point: complex) -> str:
    return f"{point.real * _SCALE:.1f} {-point.imag * _SCALE:.1f}"


def _text(point: complex, content: str, size: int, more: str = "") -> str:
    x, y = point.real * _SCALE, 0.36 * size - point.imag * _SCALE
    return f'<text x="{x:.1f}" y="{y:.1f}"{more}>{content}</text>'


def lay_out(sketch: Sketch) -> list[complex]:
    """Loops and whole molecules are drawn as trees, and loose sets of strands side by side."""
    strands = sketch.strands()
    pairs = {
        (link.first, link.second)
        for link in sketch.links
        if link.label.endswith("cWW") and not link.long_range
    }
    closing = [(strand[-1], following[0]) for strand, following in pairwise(strands)]
    is_loop = all(pair in pairs for pair in [*closing, (0, len(sketch.letters) - 1)])
    if len(sketch.letters) > _SMALL:
        return tree_layout(sketch)
    if is_loop or (len(strands) == 1 and len(sketch.letters) > 5):
        return [point * _ROOMY for point in tree_layout(sketch)]
    return column_layout(sketch)


def format_diagram(sketch: Sketch, title: str) -> str:
    if not 0 < len(sketch.letters) <= MAX_NUCLEOTIDES:
        raise InputError(f"a diagram takes 1 to {MAX_NUCLEOTIDES} nucleotides, not {len(sketch.letters)}")
    return _Drawing(sketch, lay_out(sketch)).svg(title)


class _Drawing:
    def __init__(self, sketch: Sketch, points: list[complex]) -> None:
        self.sketch, self.points, self.room = sketch, points, Room()
        self.extent = list(points)
        self.lines: list[str] = []
        self.symbols: list[str] = []
        #: Lines that wait for their symbols until all lines are known.
        self.unmarked: list[tuple[_Curve, str, str, tuple[float, ...]]] = []
        self.labels: list[str] = []
        for point in points:
            self.room.take(point, _LETTER, 4)

    def svg(self, title: str) -> str:
        sketch, points = self.sketch, self.points
        self._add_backbone()
        for link in sorted(
            sketch.links, key=lambda link: abs(abs(points[link.first] - points[link.second]) - RUNG)
        ):
            self._add_link(link)
        for waiting in self.unmarked:
            self._add_symbols(*waiting)
        self._add_labels()
        letters = [
            _text(
                point,
                f"{escape(letter)}<title>{escape(name)}</title>",
                15,
                f' fill="{BASE_COLOURS.get(letter.upper(), INK)}"',
            )
            for point, letter, name in zip(points, sketch.letters, sketch.titles)
        ]
        # Long lines pass under the letters, which a white disc keeps legible.
        discs = "".join(f"M{_xy(point)}h0" for point in points)
        xs, ys = [point.real for point in self.extent], [point.imag for point in self.extent]
        width, height = (round(_SCALE * (max(values) - min(values) + 1.2)) for values in (xs, ys))
        corner = _xy(complex(min(xs) - 0.6, max(ys) + 0.6))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="{corner} {width} {height}" font-family="Helvetica,Arial,sans-serif"'
            ' style="background:#fff" text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">'
            f"<title>{escape(title)}</title>\n"
            f'<g fill="none" stroke-width="1.3">{"".join(self.lines)}</g>\n'
            f'<path d="{discs}" stroke="#fff" stroke-width="16"/>\n'
            f'<g stroke-width="1.3">{"".join(self.symbols)}</g>\n'
            f'<g font-size="15" font-weight="bold">{"".join(letters)}</g>\n'
            f'<g font-size="9" fill="#5b6472">{"".join(self.labels)}</g>\n</svg>\n'
        )

    def _add_backbone(self) -> None:
        path, points = [], self.points
        for strand in self.sketch.strands():
            for index in strand[:-1]:
                curve = _curve(points[index], points[index + 1])
                path.append(f"M{_xy(curve.start)}L{_xy(curve.stop)}")
                for point in curve.samples():
                    self.room.take(point, 0.15, 0.5)
                if len(points) <= _SMALL:
                    barbs = (curve.stop - curve.heading(1) * barb for barb in (0.13 + 0.1j, 0.13 - 0.1j))
                    path.append(f"M{_xy(next(barbs))}L{_xy(curve.stop)}L{_xy(next(barbs))}")
        self.lines.append(f'<path d="{"".join(path)}" stroke="{FAINT}" stroke-width="1"/>')

    def _is_remote(self, start: complex, stop: complex) -> bool:
        return abs(stop - start) > _LONGEST_BOLD and len(self.points) > _SMALL

    def _route(self, start: complex, stop: complex, beside_backbone: bool) -> _Curve:
        best, least = _curve(start, stop, 0.2 * abs(stop - start)), math.inf
        for bend in () if self._is_remote(start, stop) else _BENDS[3 * beside_backbone :]:
            if 0.12 * abs(bend) >= least:
                break
            curve = _curve(start, stop, bend)
            cost = (
                0.12 * abs(bend)
                + self.room.crowding(curve.samples(), 0.12)
                + self.room.crowding([curve.at(0.5)], 0.3) / 2
            )
            if cost < least:
                best, least = curve, cost
        return best

    def _add_link(self, link: SketchLine) -> None:
        start, stop = self.points[link.first], self.points[link.second]
        curve = self._route(start, stop, link.second == link.first + 1 and self.sketch.linked[link.first])
        length, label = abs(curve.stop - curve.start), link.label.removeprefix("n")
        bases = {self.sketch.letters[index].upper().replace("T", "U") for index in (link.first, link.second)}
        colour, remote = FAR if link.long_range else INK, self._is_remote(start, stop)
        style = (
            ' stroke-dasharray="1 3"'
            if label[0] == "s"
            else ' stroke-dasharray="4 3"' * (label != link.label)
        )
        style += ' stroke-width=".8" opacity=".55"' * remote
        doubled = label == "cWW" and bases == {"G", "C"} and not remote
        shifts = (0.07j * curve.heading(0.5), -0.07j * curve.heading(0.5)) if doubled else (0j,)
        path = "".join(
            f"M{_xy(curve.start + s)}Q{_xy(curve.control + s)} {_xy(curve.stop + s)}" for s in shifts
        )
        tip = escape(f"{self.sketch.titles[link.first]} {link.label} {self.sketch.titles[link.second]}")
        self.lines.append(
            f'<path class="{link.label}" d="{path}" stroke="{colour}"{style}><title>{tip}</title></path>'
        )
        if label[0] != "s" and not (label == "cWW" and bases in ({"G", "C"}, {"A", "U"})):
            self.unmarked.append((curve, label, colour, _SEATS if length > 1.5 else _SEATS[:1]))
        self.extent.append(curve.at(0.5))
        for point in () if remote else curve.samples():
            self.room.take(point, 0.1, 0.5)

    def _add_symbols(self, curve: _Curve, family: str, colour: str, seats: tuple[float, ...]) -> None:
        """One for each edge, on the side of its base, or a single one if the two are alike."""
        offsets = (0.0,) if family[1] == family[2] else (-1.25 * _SYMBOL, 1.25 * _SYMBOL)

        def centres(t: float) -> list[complex]:
            return [curve.at(t) + offset * curve.heading(t) for offset in offsets]

        seat = (
            seats[0]
            if len(seats) == 1
            else min(seats, key=lambda t: self.room.crowding(centres(t), 1.3 * _SYMBOL))
        )
        paint = f'fill="{colour if family[0] == "c" else "#fff"}" stroke="{colour}"'
        for centre, edge, side in zip(centres(seat), family[1:], (-1, 1)):
            self.room.take(centre, 1.2 * _SYMBOL, 3)
            if edge == "W":
                x, y = _xy(centre).split()
                self.symbols.append(f'<circle cx="{x}" cy="{y}" r="{_SYMBOL * _SCALE:.1f}" {paint}/>')
            else:
                corners = (
                    centre + corner * side * _SYMBOL * curve.heading(seat) for corner in _OUTLINES[edge]
                )
                self.symbols.append(f'<polygon points="{" ".join(map(_xy, corners))}" {paint}/>')

    def _add_labels(self) -> None:
        sketch, points = self.sketch, self.points
        partners = {
            i: j
            for link in sorted(sketch.links, key=lambda link: link.label.endswith("cWW"))
            if not link.long_range or len(points) <= _SMALL
            for i, j in ((link.first, link.second), (link.second, link.first))
        }
        numbers = []
        for strand in sketch.strands():
            if len(strand) > 1:
                for end, before, mark in (
                    (strand[0], strand[1], "5\u2032"),
                    (strand[-1], strand[-2], "3\u2032"),
                ):
                    onward, rung = points[end] - points[before], points[end] - points[partners.get(end, end)]
                    # Straight on from the helix, even if the strand comes in at a slant.
                    across = (onward * rung.conjugate()).imag * 1j * rung
                    self._add_label(end, mark, across or onward)
            for index in strand:
                number = sketch.numbers[index]
                if number and (
                    len(points) <= _SMALL or index in (strand[0], strand[-1]) or number.endswith("0")
                ):
                    near = [index - 1, index + 1] if strand[0] < index < strand[-1] else []
                    near.append(partners.get(index, index))
                    numbers.append(
                        (index, number, sum(points[index] - points[other] for other in near) or -1)
                    )
        for index, number, outward in numbers:
            self._add_label(index, number, outward)

    def _add_label(self, index: int, text: str, outward: complex) -> None:
        """As near to `outward` as there is room. A label that would cover something is left out."""
        half = 0.1 * len(text)
        spread = [
            half * (2 * step / len(text) - 1) * 0.7
            for step in range(0, len(text) + 1, 2 if len(text) % 2 == 0 else 1)
        ]
        best, least = None, 0.25
        for rank, turn in enumerate(_TURNS):
            if 0.01 * rank >= least:
                break
            heading = turn * outward / abs(outward)
            centre = self.points[index] + complex(heading.real * (0.46 + half), heading.imag * 0.62)
            if (cost := 0.01 * rank + self.room.crowding([centre + step for step in spread], 0.19)) < least:
                best, least = centre, cost
        if best is not None:
            for step in spread:
                self.room.take(best + step, 0.22, 6)
            self.extent += [best - half, best + half]
            self.labels.append(_text(best, escape(text), 9))
