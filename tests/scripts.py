"""Running exported scripts, and the lines that they must print to agree with the pages."""

import contextlib
import io
import tempfile
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from knn_core import Dataset
from knn_core.scoring.assessment import assess_ks
from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.measures import MEASURES, measures_for
from knn_core.scoring.study import Study
from pages.shared.export import bodies
from pages.shared.export.downloads import safe_csv
from pages.shared.export.script import write


def run(script, *arguments):
    """What a script prints in a folder that holds its data, and the names that it leaves."""
    code, names, out = getattr(script, "code", script), {"__name__": "__main__"}, io.StringIO()
    assert "import knn_core" not in code and "from knn_core" not in code
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(out),
        patch("sys.argv", ["script.py", *map(str, arguments)]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", module="sklearn.metrics")  # of classes that a fold lacks
        if code is not script and script.source.needs_csv:
            Path(f"{script.name}.csv").write_bytes(safe_csv(script.source.table()))
        exec(compile(code, "exported", "exec"), names)
    return out.getvalue(), names


def check_evaluation(dataset, model, folds=5):
    """Hold the script of Your data to `assess`, and to the test score."""
    study = Study.of(dataset, folds)
    found, measure = assess_ks(study, model, [model.k]).at(model.k), measures_for(study.target)[0]
    scored, text = found.evaluation, MEASURES[measure].text
    body = bodies.evaluation(study, measure, model.k, model.k)
    script = write("A test", dataset, study, model, body)
    out, names = run(script)
    assert np.allclose(names["scores"], scored.scores, rtol=1e-9, atol=1e-12)
    assert f": {text(found.score)} +/- {text(scored.spread)}\n" in out
    assert f"Baseline: {text(found.baseline)}\n" in out
    if found.block_score is None:
        assert "blocks" not in out
    else:
        assert f"consecutive rows: {text(found.block_score)}\n" in out
    if study.target.is_classes:
        counts = np.zeros([len(study.target.labels)] * 2, int)
        np.add.at(counts, (scored.actual, scored.predicted), 1)
        assert str(counts) in out
    if len(study.split.test):
        tested = score_test_rows(study, model)
        assert out.endswith(f"at k = {tested.k}: {text(tested.score)}\n")
    return script


def tie_heavy(seed, kind="two", rows=90, **roles):
    """Ratings, flags, ordered words and categories, with gaps and a code for missing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "rating": random.choice([0.1, 0.3, 0.5, 0.7, -9999], rows, p=[0.24] * 4 + [0.04]),
            "year": random.integers(2001, 2004, rows),
            "flag": random.integers(0, 2, rows),
            "level": random.choice(["low", "medium", "high"], rows),
            "colour": random.choice(["red", "green", "blue", None], rows, p=[0.3] * 3 + [0.1]),
        }
    )
    signal = table["flag"] + (table["level"] == "high") + random.normal(0, 0.7, rows)
    cuts = {"two": [0.4], "rare": [0.87], "three": [0.3, 0.7]}.get(kind)
    if cuts:
        table["y"] = np.array([*"bac"])[np.digitize(signal, np.quantile(signal, cuts))]
    else:
        table["y"] = signal.round(1)
    for name, role in roles.items():
        table[name] = np.arange(rows) // 3 if role != "split" else ["test", "train"] * (rows // 2)
    roles |= {"rating": "numeric", "year": "numeric"}
    task = "classification" if cuts else "regression"
    return Dataset.from_table(table, "y", task=task, roles=roles)
