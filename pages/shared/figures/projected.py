"""One or two of a study's features, ready to be drawn and to be asked about."""

import numpy as np

from knn_core.experiments.projection import Projection
from knn_core.explanation import Explanation
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.study import Study
from knn_core.support.target import Target
from pages.shared.figures.plane import MOST_DOTS
from pages.shared.session.drawing import Drawing
from pages.shared.session.questions import Prediction


def drawing_of(projection: Projection, target_name: str, scaling: str) -> Drawing:
    """For `plane.show` or, with one feature, for `steps.show`."""
    study, scaler = projection.study, None
    if len(study.features.numeric) == 2:  # as the scores have it: a 0/1 column has its own rule
        scaler = Encoder(study.features, study.split.train, scaling).scaler
    points = np.column_stack([projection.points, study.target.values])[:, :2]
    names = [*study.features.numeric, target_name, target_name][:3]
    return Drawing.of_rows(
        points,
        study.target,
        names,
        scaling=scaling,
        fixed_scaler=scaler,
        origin="the training rows",
    )


def prediction_of(target: Target, one: Explanation) -> Prediction:
    """A row's prediction, as the answer to a question."""
    if not target.is_classes:
        return Prediction((), float(one.prediction), float(np.ptp(target.values)))
    return Prediction(tuple(map(str, target.labels)), str(one.prediction))


def sample_note(study: Study, projection: Projection) -> str:
    """What the figure leaves out or fills in, if anything."""
    rows, used, notes = len(study.split.train), len(projection.points), []
    if used < rows:
        notes.append(f"This figure uses a sample of {used:,} of the {rows:,} training rows.")
    if used > MOST_DOTS:
        notes.append(f"KNN uses all {used:,} rows, but only {MOST_DOTS:,} of them are drawn.")
    if np.isnan(projection.study.features.numbers).any():
        notes.append("A missing value is drawn at the median of its feature.")
    return " ".join(notes)
