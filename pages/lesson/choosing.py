"""Why k matters: a small k overfits, and a large k underfits."""

import numpy as np

from knn_core import Model, vote_maps
from knn_core.datasets.generated import Sample
from knn_core.support.checks import Floats
from pages.lesson import alone, examples, layout
from pages.lesson.pictures import SHAPE, own_accuracies
from pages.shared.figures import html, plane
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import prose

NOISY = jobs.publish(Drawing.of_sample(Sample(noise=1.3, seed=9)))
K = Slider("k", Setting("lesson-noisy-k", 1), 1, 75, 1)


def overfitting() -> None:
    picture, words = layout.step(
        "Overfitting and underfitting",
        "Real data has **noise**: by chance, some points are inside the area of another class. "
        "**Change k** from 1 to 75, and watch the decision boundary and the two accuracies.",
        main=True,
    )

    def about() -> list[str]:
        return [f"{len(NOISY)} example points", *alone.settings(Model(K()))]

    with picture:
        K.show()
        plane.show(
            "noisy",
            NOISY,
            lambda: Model(K()),
            title="The decision map of noisy data",
            alt=lambda: f"The decision map of {len(NOISY)} noisy points at k = {K()}",
            size=SHAPE,
            beside=alone.beside("noisy-scores", K),
            about=about,
            data_only={"title": alone.question_title("Noisy data", about)},
            height=350,
        )
    with words:
        html.show("noisy-scores", _scores, announced=True)
        prose.paragraph(
            "If k is too small, the boundary follows the noise. Training accuracy is high, but "
            "leave-one-out accuracy is lower. This is **overfitting**.\n\n"
            "If k is too large, the boundary is too simple for the real pattern. Both accuracies "
            "are low. This is **underfitting**.\n\n"
            "Choose the k with the highest leave-one-out or cross-validated accuracy."
        )
        html.show("noisy-ties", _ties, "note")
        examples.to_page("Choose k for real data", "choosing_k", State())


def _scores() -> html.Content:
    training, left_out = jobs.cached(own_accuracies, NOISY, K.high)
    return [
        html.stat("Training accuracy", f"{training[K() - 1]:.3f}"),
        html.stat("Leave-one-out accuracy", f"{left_out[K() - 1]:.3f}"),
    ]


def _ties() -> str:
    if K() % 2:
        return "With two classes, an odd k (1, 3, 5 and so on) almost never gives a tie."
    share = jobs.cached(_tied_shares, NOISY)[K() - 1]
    part = f"about {share:.0%}" if share >= 0.01 else "less than 1%"
    return (
        f"With an even k (2, 4, 6 and so on), the votes can tie. Stripes show ties, on {part} of "
        "the map."
    )


def _tied_shares(drawing: Drawing) -> Floats:
    xs, ys = plane.pixel_centres(drawing.view.ranges(*SHAPE), 150, 90)
    votes = vote_maps(drawing.points, drawing.numbers, xs, ys, K.high)
    return np.mean(votes.shades == 0, axis=(1, 2))
