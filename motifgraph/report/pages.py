"""HTML pages from templates, with everything escaped."""

import base64
import functools
import io
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from motifgraph.arrays import Floats

#: From alike to unlike: dark blue through teal to yellow, which reads in grey too.
_RAMP = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])


@functools.cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("motifgraph.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def heat_map(fractions: Floats) -> str:
    """A PNG as a data URL, one pixel per value from 0 to 1."""
    image = Image.fromarray((np.clip(fractions, 0, 1) * 63).round().astype(np.uint8))
    steps = np.linspace(0, len(_RAMP) - 1, 64)
    image.putpalette(
        np.array([np.interp(steps, range(len(_RAMP)), channel) for channel in _RAMP.T], np.uint8).T.tobytes()
    )
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
