"""The search for the digit on the pad, by its pixels or by learned features."""

from dataclasses import dataclass

import numpy as np

from knn_core.experiments.images import DigitClassifier, by_learned_features, digits
from knn_core.ranking import Ranking
from pages.images import pad
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.questions import Prediction
from pages.shared.session.settings import Setting

PIXELS, LEARNED = "Pixels", "Learned features"
COMPARED = Setting("digit-compared-by", PIXELS)
DATA = "Handwritten digits"
NAMES = [f"“{digit}”" for digit in range(10)]


def learning() -> Job[DigitClassifier]:
    """Start training the network. All visitors share it, and the page does not wait for it."""
    return jobs.start("Training the network", by_learned_features)


@dataclass(frozen=True)
class DigitSearch:
    pixels: DigitClassifier
    compared: str
    k: Slider[int]

    def classifier(self) -> DigitClassifier | None:
        return self.pixels if self.compared == PIXELS else learning().final

    def ranking(self) -> Ranking | None:
        """None while the pad is empty, or the network is being trained."""
        image, classifier = pad.seen(), self.classifier()
        if image is None or classifier is None:
            return None
        return jobs.cached(_rank, classifier, tuple(image.ravel().tolist()))

    def prediction(self) -> Prediction | None:
        if not (ranking := self.ranking()):
            return None
        return Prediction(tuple(map(str, range(10))), str(ranking.explain(self.k()).prediction))

    @property
    def about(self) -> list[str]:
        return [DATA, f"compared by {self.compared.lower()}", "Euclidean distance"]

    def sentence(self) -> str:
        k, row = self.k(), pad.sample()
        if not self.classifier():
            return "The neural network is being trained…"
        if not (ranking := self.ranking()):
            return "Draw a digit, or choose an example."
        result = ranking.explain(k).renamed(NAMES).sentence(rows="images")
        if row is None:
            return result
        return f"{result} The actual class is {digits()[1].labels[row]}."


def _rank(classifier: DigitClassifier, pixels: tuple[float, ...]) -> Ranking:
    return classifier.rank(np.array(pixels))
