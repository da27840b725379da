"""A mesh of RINs as a picture whose nodes are links: each column holds RINs that contain those before."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from motifgraph.networks.catalogue import Rin

_WIDTH, _HEIGHT, _COLUMN, _ROW = 112, 20, 170, 25
_SWEEPS = 4


def format_mesh(rins: Sequence[Rin], folder: str) -> Markup:
    depth: dict[str, int] = {}
    for rin in sorted(rins, key=lambda rin: len(rin.network.edges)):
        depth[rin.id] = 1 + max((depth[part] for part in rin.contains), default=-1)
    columns: list[list[Rin]] = [[] for _ in range(max(depth.values()) + 1)]
    neighbours: dict[str, list[str]] = {rin.id: list(rin.contains) for rin in rins}
    for rin in rins:
        columns[depth[rin.id]].append(rin)
        for part in rin.contains:
            neighbours[part].append(rin.id)
    rows = max(map(len, columns))

    def heights(column: list[Rin]) -> dict[str, float]:
        return {rin.id: (place + 0.5) * rows * _ROW / len(column) for place, rin in enumerate(column)}

    y = {name: height for column in columns for name, height in heights(column).items()}
    # Each RIN moves towards its neighbours, which untangles most lines.
    for column in (columns[1:] + columns[-2::-1]) * _SWEEPS:
        column.sort(key=lambda rin: sum(y[other] for other in neighbours[rin.id]) / len(neighbours[rin.id]))
        y.update(heights(column))

    lines, nodes = {}, []
    for rin in rins:
        for part in rin.contains:
            start, stop = depth[part] * _COLUMN + _WIDTH, depth[rin.id] * _COLUMN
            lines[part, rin.id] = lines[rin.id, part] = (
                f"M{start} {y[part]:.0f}C{start + 30} {y[part]:.0f}"
                f" {stop - 30} {y[rin.id]:.0f} {stop} {y[rin.id]:.0f}"
            )
    for rin in rins:
        x, own = depth[rin.id] * _COLUMN, "".join(lines[rin.id, other] for other in neighbours[rin.id])
        tip = escape(f"{rin.name or rin.id}: {rin.network.size} nucleotides, {rin.count} occurrences")
        nodes.append(
            f'<a href="{folder}/{escape(rin.id)}.html"><title>{tip}</title><path d="{own}"/>'
            f'<rect x="{x}" y="{y[rin.id] - _HEIGHT / 2:.0f}" width="{_WIDTH}" height="{_HEIGHT}"'
            f' rx="10" class="{"named" * bool(rin.name)}"/>'
            f'<text x="{x + _WIDTH / 2}" y="{y[rin.id] + 4:.0f}">{escape(rin.id)} ({rin.count})</text></a>'
        )
    width = (len(columns) - 1) * _COLUMN + _WIDTH + 4
    every = "".join(dict.fromkeys(lines.values()))
    return Markup(
        f'<svg class="mesh" width="{width}" viewBox="-2 0 {width} {rows * _ROW}">'
        f'<path d="{every}"/>{"".join(nodes)}</svg>'
    )
