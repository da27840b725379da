"""HTML pages from one set of templates, with everything escaped."""

import base64
import functools
import hashlib
import io
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from markupsafe import Markup
from PIL import Image

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import write_text
from motifgraph.tables import Table

VIEWER_URL = "https://cdn.jsdelivr.net/npm/3dmol@2.5.5/build/3Dmol-min.js"
VIEWER_HASH = "sha384-OsczYbldvrHgslr9fFp/i4GiLSeuw9l+QIlv99ITw8soOwXcoGeflFMLg+CU/X1d"

_TEMPLATES = Path(__file__).parent / "templates"
#: From alike to unlike: dark blue through teal to yellow, which reads in grey too.
_RAMP = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_SHADES = 64
_PALETTE = np.array(
    [np.interp(np.linspace(0, 4, _SHADES), range(5), channel) for channel in _RAMP.T], np.uint8
).T.tobytes()


class Card(NamedTuple):
    """One item of a gallery."""

    id: str
    href: str
    picture: str
    summary: str
    #: Further words that a search finds it by.
    keywords: str
    #: What it can be filtered and sorted by.
    facts: Mapping[str, Any]


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = (Markup((_TEMPLATES / name).read_text("utf-8")) for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}' {VIEWER_URL}"
    environment.globals.update(
        style=style, script=script, policy=policy, viewer_url=VIEWER_URL, viewer_hash=VIEWER_HASH
    )
    environment.globals["scale"] = heat_map(np.linspace(0, 1, _SHADES)[None])
    environment.filters["table_rows"] = _table_rows
    return environment


def write_page(
    path: PathLike,
    template: str,
    title: str,
    links: Sequence[tuple[str, str]] = (),
    warnings: Sequence[str] = (),
    **values: Any,
) -> None:
    page = _environment().get_template(template)
    write_text(path, page.render(title=title, links=links, warnings=warnings, **values))


def _table_rows(table: Table, most: int) -> Markup:
    cells = (
        ["" if value is None else escape(str(value)) for value in row]
        for row in islice(zip(*table.values()), most)
    )
    return Markup("".join(f"<tr><td>{'<td>'.join(row)}\n" for row in cells))


def heat_map(fractions: Floats) -> str:
    """A PNG as a data URL, one pixel per value from 0 to 1."""
    image = Image.fromarray((np.clip(fractions, 0, 1) * (_SHADES - 1)).round().astype(np.uint8))
    image.putpalette(_PALETTE)
    return png_url(image.save)


def png_url(save: Callable[..., object], **options: Any) -> str:
    """What the `save` of an image or a figure writes, as a data URL."""
    save(stream := io.BytesIO(), format="png", **options)
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
