"""What is known beyond the sequence: hard constraints, bonuses for pairs, and SHAPE reactivities."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Array, Floats, Ints
from motifgraph._runtime.files import PathLike, naming, read_text
from motifgraph._runtime.text import PADDING, line_error, numbered_lines, quoted, split_cells
from motifgraph.errors import InputError
from motifgraph.folding.model import MIN_HAIRPIN, PAIR_TYPES
from motifgraph.sequences import clean_sequence

#: Energies in kcal/mol by pair, from 0: a mapping, or the upper triangle of a square matrix.
Bonuses: TypeAlias = Mapping[tuple[int, int], float] | Floats
#: In kcal/mol. Larger terms could overflow the integer energies.
MAX_BONUS, MAX_TOTAL_BONUS = 10_000, 100_000
MAX_POSITION = 5_000_000
_MISSING = ("na", "nan", "n/a", "null", "none", "-")
_MOST_TITLES = 20
_SYMBOLS = {"structure": ".()", "pattern": ".x()", "constraint": ".x|<>()"}


@dataclass(frozen=True, eq=False)
class Shape:
    """SHAPE reactivities as a restraint on folding, by Deigan's method.

    Each base of a stack costs slope * ln(reactivity + 1) + intercept.

    Parameters
    ----------
    reactivities
        One for each base. Negative values and NaN mean no data.
    slope, intercept
        Of the pseudo-energy, in kcal/mol.
    bases
        The bases that a file names, with N for the others. They must match the sequence, and the data may
        then end before it does.

    Examples
    --------
    >>> reactive_ends = mg.folding.Shape([3] + [-1] * 10 + [3])
    >>> mg.fold("GGGGAAAACCCC", shape=reactive_ends).structure
    '.(((....))).'
    """

    reactivities: Sequence[float] | Floats
    slope: float = 1.8
    intercept: float = -0.6
    bases: str | None = None

    def energies(self, sequence: str) -> Floats:
        """The pseudo-energy of each base of this sequence, in kcal/mol."""
        values = np.asarray(self.reactivities, float)
        if (
            values.ndim != 1
            or len(values) > len(sequence)
            or (len(values) < len(sequence) and not self.bases)
        ):
            raise InputError(f"the sequence has {len(sequence)} bases but the SHAPE data {values.size}")
        for position, (named, base) in enumerate(zip(self.bases or "", sequence), 1):
            if named != base and named in "ACGU" and base in "ACGU":
                raise InputError(
                    f"position {position} is {base} in the sequence but {named} in the SHAPE data"
                )
        energies = np.zeros(len(sequence))
        known = np.flatnonzero(values >= 0)
        energies[known] = self.slope * np.log1p(values[known]) + self.intercept
        if not (abs(energies) < 100).all():
            raise InputError("the SHAPE data, slope and intercept give an energy beyond 100 kcal/mol")
        return energies.round(2)


def parse_nested(structure: str, length: int, what: str = "structure") -> Ints:
    """Each position's partner in round brackets, or -1."""
    from motifgraph.graph.formats.dot_bracket import parse_brackets

    if len(structure) != length:
        raise InputError(f"the sequence has {length} bases but the {what} {len(structure)} symbols")
    if stray := re.search(f"[^{_SYMBOLS[what]}]", structure):
        symbols = " ".join(_SYMBOLS[what])
        cause = f"{stray[0]!r} at position {stray.start() + 1} of the {what} is none of {symbols}"
        is_knot = re.match(r"[\[{<A-Z]", stray[0]) and stray[0] != "X"
        raise InputError(cause + ("; the energy model has no pseudoknots" if is_knot else ""))
    return np.array(parse_brackets(re.sub(r"[^()]", ".", structure)))


def check_pairs(sequence: str, bases: Array, partner: Ints, span: int) -> None:
    """Refuse pairs that the model cannot form."""
    first = np.flatnonzero(partner > np.arange(len(partner)))
    second = partner[first]
    for broken, cause in (
        (PAIR_TYPES[bases[first], bases[second]] == 0, "only AU, GC and GU do"),
        (second - first <= MIN_HAIRPIN, f"a hairpin needs {MIN_HAIRPIN} unpaired bases"),
        (second - first >= span, f"the maximum span is {span}"),
    ):
        if broken.any():
            i, j = first[broken][0], second[broken][0]
            raise InputError(
                f"{sequence[i]} at position {i + 1} cannot pair with {sequence[j]} at {j + 1}: {cause}"
            )


def constrain(sites: Array, constraint: str, partner: Ints) -> None:
    """Mark what each site may do."""
    symbols = np.frombuffer(constraint.encode(), "S1")
    # Two bases can pair only if the same forced pair is the nearest around both.
    around, regions = [0], []
    for position, other in enumerate(partner.tolist()):
        if other > position:
            around.append(position + 1)
        regions.append(around[-1] if other < 0 else len(partner) + around[-1])
        if 0 <= other < position:
            around.pop()
    sites["opens"] = np.where(np.isin(symbols, [b"x", b">", b")"]), -1, regions)
    sites["closes"] = np.where(np.isin(symbols, [b"x", b"<", b"("]), -2, regions)
    sites["must_pair"] = ~np.isin(symbols, [b"x", b"."])


def list_bonuses(bonuses: Bonuses, length: int) -> tuple[Ints, Ints, Floats]:
    """The two positions (first < second) and the energy of each pair that has a bonus."""
    if isinstance(bonuses, Mapping):
        first, second = np.sort(np.array(list(bonuses), int).reshape(-1, 2)).T
        energies = np.array(list(bonuses.values()), float)
        if (outside := (first < 0) | (second >= length) | (first == second)).any():
            i, j = first[outside][0] + 1, second[outside][0] + 1
            raise InputError(f"a bonus for positions {i} and {j}, which are no pair in {length} bases")
        if len(np.unique(first * length + second)) < len(first):
            raise InputError("a pair has two bonuses, one for each order of its positions")
    else:
        matrix = np.asarray(bonuses, float)
        if matrix.shape != (length, length):
            raise InputError(f"the sequence has {length} bases but the bonuses have the shape {matrix.shape}")
        first, second = np.nonzero(np.triu(matrix, 1))
        energies = matrix[first, second]
    if not ((abs(energies) <= MAX_BONUS) | (energies == np.inf)).all():
        raise InputError(f"a bonus must be a number within {MAX_BONUS:,} kcal/mol, or inf to forbid the pair")
    return first, second, energies.round(2)


def check_total(gains: Floats, span: int) -> None:
    """Refuse restraints whose most favourable terms, one per base, could overflow within a span."""
    if np.sort(gains)[-span:].sum() > MAX_TOTAL_BONUS:
        raise InputError(
            f"the restraints could add up to more than the limit of {MAX_TOTAL_BONUS:,} kcal/mol"
        )


def read_shape(path: PathLike, slope: float = Shape.slope, intercept: float = Shape.intercept) -> Shape:
    r"""Read SHAPE reactivities, for the keyword `shape` of `fold` and its like.

    Parameters
    ----------
    path
        Lines of a position from 1, optionally its base, and a reactivity. Or ShapeMapper's .map or
        profile.
    slope, intercept
        Of the pseudo-energy, in kcal/mol.

    Returns
    -------
    Shape
        With NaN for the positions that the file leaves out.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("probing.txt").write_text("1 G 0.9\n3 G 0.1\n")
    >>> mg.folding.read_shape("probing.txt").reactivities
    (0.9, nan, 0.1)
    """
    found: dict[int, tuple[str, float]] = {}
    with naming(path):
        text = read_text(path)
        for line, cells in _profile_rows(text) or _rows(text):
            position, rest = _position(line, cells[0]), cells[1:]
            if len(rest) == 3 and rest[2].isalpha():
                rest = [rest[2], rest[0]]
            base = rest.pop(0) if rest and re.fullmatch("[ACGUTNacgutn]", rest[0]) else "N"
            if len(rest) > 1:
                raise line_error(line, "expected a position, optionally a base, and one number, like 0.25")
            if position in found:
                raise line_error(line, f"position {position + 1} is given twice")
            missing = not rest or rest[0].lower() in _MISSING
            found[position] = clean_sequence(base), math.nan if missing else _number(line, rest[0])
        if not any(value >= 0 for _, value in found.values()):
            raise InputError("holds no reactivities")
    bases, values = zip(*(found.get(position, ("N", math.nan)) for position in range(max(found) + 1)))
    return Shape(values, slope, intercept, "".join(bases))


def read_bonuses(path: PathLike) -> dict[tuple[int, int], float]:
    r"""Read energies to add to pairs, for the keyword `bonuses` of `fold` and its like.

    Parameters
    ----------
    path
        Lines of two positions from 1 and an energy in kcal/mol. A negative one favours the pair.

    Returns
    -------
    dict
        The energy of each pair, by its positions from 0.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("bonuses.txt").write_text("2 12 -2.5\n")
    >>> mg.folding.read_bonuses("bonuses.txt")
    {(1, 11): -2.5}
    """
    bonuses: dict[tuple[int, int], float] = {}
    with naming(path):
        for line, cells in _rows(read_text(path)):
            if len(cells) != 3:
                raise line_error(line, "expected two positions and one energy, like 3 18 -1.5")
            i, j = sorted(_position(line, cell) for cell in cells[:2])
            if (i, j) in bonuses:
                raise line_error(line, f"the pair of {i + 1} and {j + 1} is given twice")
            bonuses[i, j] = _number(line, cells[2])
    return bonuses


def _profile_rows(text: str) -> list[tuple[int, list[str]]]:
    """The position, base and normalised reactivity of each row, if the text is ShapeMapper's profile."""
    lines = [(line, row) for line, row in numbered_lines(text) if not row.lstrip().startswith("#")]
    for at, (line, row) in enumerate(lines[:_MOST_TITLES]):
        if not re.search("[_ ]profile|read.depth", row, re.IGNORECASE):
            continue
        delimiter = next((symbol for symbol in "\t;," if symbol in row.strip()), None)
        titles = [cell.strip(PADDING).lower().replace(" ", "_") for cell in row.split(delimiter)]
        if "nucleotide" not in titles:
            continue
        # The other profiles are mutation rates, far below the scale that the slope and intercept are for.
        if "norm_profile" not in titles:
            raise line_error(line, "this ShapeMapper profile has no Norm_profile column; normalise it first")
        columns = [
            titles.index(title) for title in ("nucleotide", "sequence", "norm_profile") if title in titles
        ]
        rows = []
        for line, row in lines[at + 1 :]:
            cells = row.split(delimiter)
            if len(cells) <= max(columns) or (delimiter != "\t" and any(cells[len(titles) :])):
                raise line_error(line, f"has {len(cells)} cells, but the header {len(titles)}")
            rows.append((line, [cells[k].strip(PADDING).replace(",", ".") or "nan" for k in columns]))
        return rows
    return []


def _rows(content: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line, but for comments and the titles above the first number."""
    started = False
    for line, text in numbered_lines(content):
        text = text.partition("#")[0].replace("\N{MINUS SIGN}", "-")
        # Where something else separates the cells, a comma between digits is a decimal one.
        if re.search(r"[;\t]|[^\s,] +[^\s,]", text.strip()):
            text = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
        cells = split_cells(text)
        started = started or bool(cells and re.match(r"[-+.]?[0-9]", cells[0]))
        if cells and started:
            yield line, cells
    if not started:
        raise InputError("no line starts with a position")


def _number(line: int, cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        raise line_error(line, f"{quoted(cell)} is not a number") from None


def _position(line: int, cell: str) -> int:
    position = _number(line, cell)
    if not (1 <= position <= MAX_POSITION and position.is_integer()):
        raise line_error(line, f"{quoted(cell)} is not a position; they count from 1")
    return int(position) - 1
