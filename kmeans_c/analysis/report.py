"""The report. Users' text reaches it only through the template, which escapes it."""

import base64
import io
import os
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure

from .choice import MEANINGS
from .display import cell_text
from .outputs import replacing
from .plots import Plane, colour_of, draw_curves

if TYPE_CHECKING:
    from .segmentation import Segmentation

_HEAT = LinearSegmentedColormap.from_list("heat", ["#7fb4d9", "#ffffff", "#f2b45c"])
_HOTTEST = 1.5  # standard deviations


def write_report(result: Segmentation, path: str | os.PathLike[str]) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    pages.filters["cell"] = cell_text
    profile, placed = result.profile, np.count_nonzero(result.labels >= 0)
    segments = [
        {"number": c, "colour": colour_of(c), "size": size, "share": size / placed, "name": name}
        for c, (size, name) in enumerate(profile.iloc[:, :2].itertuples(index=False))
    ]
    curves = Figure((10, 3.2), layout="constrained")
    draw_curves(result.choice, *curves.subplots(1, 2))
    page = pages.get_template("report.html").render(
        result=result,
        title=result.table.path.name if result.table.path else None,
        meaning=MEANINGS[result.verdict],
        findings=[finding for finding in result.findings if finding.kind != "continuum"],
        segments=segments,
        lines=_heat_map(result),
        map=_picture(_map(result)),
        curves=_picture(curves),
    )
    with replacing(path, result._inputs()) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def _heat_map(result: Segmentation) -> list[dict[str, Any]]:
    """A line for each column, those that were clustered first."""
    shades = {
        feature.name: [to_hex(_HEAT(0.5 + z / (2 * _HOTTEST))) for z in centres]
        for feature, centres in zip(result.features, result.centers.T, strict=True)
    }
    names = sorted(result.profile.columns[2:], key=lambda name: name not in shades)
    return [
        {
            "name": name,
            "used": name in shades,
            "cells": zip(result.profile[name], shades.get(name, [None] * result.k), strict=True),
        }
        for name in names
    ]


def _map(result: Segmentation) -> Figure:
    placed = np.flatnonzero(result.labels >= 0)
    opinions = [it.second_opinion for it in result.findings if it.second_opinion is not None]
    figure = Figure((11, 4.6) if opinions else (8, 5), layout="constrained")
    axes = figure.subplots(1, 1 + len(opinions), squeeze=False)[0]
    plane = Plane(result.rows[placed], result._names())
    plane.draw(axes[0], result.labels[placed], result.centers)
    for ax, opinion in zip(axes[1:], opinions, strict=True):
        axes[0].set_title("The segments")
        plane.draw(ax, opinion[placed]).set_title("Second opinion (HDBSCAN; grey is unplaced)")
    return figure


def _picture(figure: Figure) -> str:
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=130, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
