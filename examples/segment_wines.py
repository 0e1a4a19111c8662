"""Segment 178 wines by their chemistry, and compare the segments with the grapes.

The table is Forina's, from the UCI Machine Learning Repository, as scikit-learn ships it.
"""

from pathlib import Path

from sklearn.datasets import load_wine

import kmeans_c

wines = load_wine(as_frame=True)
table = wines.data.assign(grape=wines.target.map({0: "first", 1: "second", 2: "third"}))
result = kmeans_c.segment(table)
print(result)

report = Path("build/wines.html")
report.parent.mkdir(exist_ok=True)
result.to_html(report)
print(f"\nThe report is in {report}.")
