"""A map of words on their first two principal components, as SVG."""

import html
import re
from collections.abc import Sequence

import numpy as np

from wordbench.errors import InputError
from wordbench.vectors.model import WordVectors, unit_rows

_WIDTH, _HEIGHT, _MARGIN = 800, 600, 90


def word_map(model: WordVectors, words: Sequence[str]) -> str:
    vectors, known = model.lookup(words)
    if not known.all():
        raise InputError(f"The model does not know {words[int(known.argmin())]!r}.")
    if len(words) < 3 or model.dim < 2:
        raise InputError("A map takes three words or more, of two dimensions or more.")
    units = unit_rows(vectors)
    left, sizes, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = left[:, :2] * sizes[:2]
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    room = np.array([_WIDTH, _HEIGHT]) / 2
    points = room + points * ((room - _MARGIN) / (points.max(axis=0) + 1e-9)).min()
    marks = [
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="#2563eb"/>'
        f'<text x="{x + 7:.1f}" y="{y + 4:.1f}">'
        + html.escape(re.sub(r"[\x00-\x1f]", " ", word))
        + "</text>"
        for word, (x, y) in zip(words, points, strict=True)
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
            'font-family="sans-serif" font-size="14">',
            '<rect width="100%" height="100%" fill="white"/>',
            *marks,
            "</svg>\n",
        ]
    )
