"""What a segmentation needs in order to place new rows, saved and loaded."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._rows import Doubles
from .choice import MEANINGS
from .columns import read_columns
from .diagnosis import Finding, Findings
from .display import Shown
from .features import Feature, place, scaled
from .files import Reading, Table, as_table
from .outputs import replacing
from .saved import FORMAT, VERSION, read_saved


@dataclass(repr=False, eq=False)
class Segmenter(Shown):
    """A segmentation without its rows, as `load` gives it."""

    columns: list[Any]  # of the whole table, for one that comes with no names
    features: list[Feature]
    centers: Doubles  # in the features' units
    reach: float | None  # a row farther than this from every centre is isolated
    verdict: str
    profile: pd.DataFrame
    findings: Findings
    decisions: list[str]

    _indexed = True

    @property
    def k(self) -> int:
        return len(self.centers)

    def predict(self, table: Any, **reading: Unpack[Reading]) -> NDArray[np.int32]:
        """Give each row its segment, or -1 if it is far from all. Takes what `segment` does."""
        return self.place(as_table(table, reading))[0]

    def place(self, table: Table) -> tuple[NDArray[np.int32], list[str]]:
        """The labels, and notes on what was skipped or not read."""
        names, width = [feature.name for feature in self.features], table.cells.shape[1]
        if not table.named:
            if width not in (len(self.columns), len(names)):
                raise ValueError(
                    f"The table has {width} columns and no names; expected {len(self.columns)}."
                )
            titles = self.columns if width == len(self.columns) else names
            table = replace(table, cells=table.cells.set_axis(titles, axis="columns"))
        values, notes = [], list(table.notes)
        for column in read_columns(table, names):
            if column.values is None:
                raise ValueError(f"Column {column.name!r} should hold numbers, but holds text.")
            values.append(column.values)
            if len(column.dirty):
                notes.append(f"{column.name}: {column.complaint()}.")
        return label(scaled(self.features, values), self.centers, self.reach), notes

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, for `kmeans_c.load`. The rows and their labels are not included."""
        with replacing(path, self._inputs()) as temporary:
            text = json.dumps(self.to_dict(), indent=1, allow_nan=False)
            temporary.write_text(text + "\n", encoding="utf-8")

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""
        profile = self.profile.astype(object).where(self.profile.notna(), None)
        return {
            "format": FORMAT,
            "version": VERSION,
            "k": self.k,
            "verdict": self.verdict,
            "columns": self.columns,
            "features": [feature._asdict() for feature in self.features],
            "centers": self.centers.tolist(),
            "reach": self.reach,
            "profile": profile.to_dict("split", index=False),
            "findings": [
                {"kind": it.kind, "message": it.message, "columns": it.columns}
                for it in self.findings
            ],
            "decisions": self.decisions,
        }

    def _inputs(self) -> list[Path]:
        return []

    def _sentences(self) -> list[str]:
        said = [f"{self.k} segment{'s' * (self.k > 1)}. {MEANINGS[self.verdict]}"]
        return said + [finding.message for finding in self.findings if finding.kind != "continuum"]

    def _frame(self) -> pd.DataFrame:
        return self.profile


def label(rows: Doubles, centres: Doubles, reach: float | None) -> NDArray[np.int32]:
    labels, squares = place(rows, centres)
    if reach is not None:
        labels[np.sqrt(squares) > reach] = -1
    return labels


def load(path: str | os.PathLike[str]) -> Segmenter:
    """Read what a segmentation's `save` wrote. It is plain JSON, so no code is run."""
    try:
        return _restored(read_saved(Path(path)))
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"{path} is not a segmentation that can be loaded: {cause}.") from None


def _restored(saved: dict[str, Any]) -> Segmenter:
    profile = pd.DataFrame(saved["profile"]["data"], columns=saved["profile"]["columns"])
    return Segmenter(
        columns=saved["columns"],
        features=[Feature(*(it[key] for key in Feature._fields)) for it in saved["features"]],
        centers=np.array(saved["centers"], float),
        reach=saved["reach"],
        verdict=saved["verdict"],
        profile=profile.rename_axis("segment"),
        findings=Findings(
            Finding(it["kind"], it["message"], columns=it["columns"]) for it in saved["findings"]
        ),
        decisions=saved["decisions"],
    )
