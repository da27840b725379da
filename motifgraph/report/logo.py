"""Sequence logos (Schneider and Stephens 1990)."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from markupsafe import Markup

from motifgraph.report.diagrams.svg import BASE_COLOURS, FAINT

_COLUMN, _BIT, _MARGIN = 26, 40, 26
#: Each letter as strokes in a box of 10 by 10, so that no font decides its height.
_GLYPHS = {
    "A": "M0 10L3.9 0H6.1L10 10H7.7L6.9 7.7H3.1L2.3 10ZM3.7 6H6.3L5 2.3Z",
    "C": "M9.7 2.7A5 5 0 1 0 9.7 7.3L7.8 6.5A2.9 3.2 0 1 1 7.8 3.5Z",
    "G": "M9.6 2.6A5 5 0 1 0 10 4.7H5.2V6.3H7.6A2.9 3.2 0 1 1 7.7 3.4Z",
    "U": "M.5 0H2.6V6A2.4 2.3 0 0 0 7.4 6V0H9.5V6A4.5 4 0 0 1 .5 6Z",
}


def format_logo(sequences: Sequence[str], strand_lengths: Sequence[int]) -> Markup:
    """Of equally long sequences, in bits, without a correction for small samples."""
    cuts = list(accumulate(strand_lengths))
    parts, x = [], _MARGIN
    for position, column in enumerate(zip(*sequences), 1):
        counts = Counter("".join(column).replace("T", "U").replace("N", ""))
        shares = {base: count / counts.total() for base, count in reversed(counts.most_common())}
        bits, top = 2 + sum(share * math.log2(share) for share in shares.values()), 2.0 * _BIT
        for base, share in shares.items():
            height = share * bits * _BIT
            top -= height
            place = f"matrix({(_COLUMN - 3) / 10} 0 0 {height / 10:.3f} {x} {top:.1f})"
            parts.append(f'<path d="{_GLYPHS[base]}" transform="{place}" fill="{BASE_COLOURS[base]}"/>')
        parts.append(f'<text x="{x + _COLUMN // 2 - 1}" y="{2 * _BIT + 13}">{position}</text>')
        x += _COLUMN + _COLUMN // 2 * (position in cuts)
    axis = "".join(f'<text x="12" y="{(2 - bit) * _BIT + 4}">{bit}</text>' for bit in range(3))
    return Markup(
        f'<svg class="logo" width="{x}" viewBox="0 -8 {x} {2 * _BIT + 26}" role="img"'
        ' aria-label="sequence logo" font-size="10" text-anchor="middle" fill="#5b6472" fill-rule="evenodd">'
        f'<path d="M20 0V{2 * _BIT}" stroke="{FAINT}"/>{axis}{"".join(parts)}</svg>'
    )
