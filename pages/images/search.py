"""The search for the digit on the pad, by its pixels or by learned features."""

from dataclasses import dataclass

import numpy as np

from knn_core.experiments.images import Reader, by_learned_features, digits
from knn_core.explanation import Ranking
from pages.images import pad
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.settings import Setting

PIXELS, LEARNED = "Pixels", "Learned features"
COMPARED = Setting("digit-compared-by", PIXELS)
NAMES = [f"{'an' if digit == 8 else 'a'} {digit}" for digit in range(10)]


def learning() -> Job[Reader]:
    """Everyone shares the one network, and the page does not wait for it."""
    return jobs.start("Training the network", by_learned_features)


@dataclass(frozen=True)
class Search:
    pixels: Reader
    compared: str
    k: Slider[int]

    def reader(self) -> Reader | None:
        return self.pixels if self.compared == PIXELS else learning().final

    def ranking(self) -> Ranking | None:
        """None while the pad is empty, or the network is being trained."""
        image, reader = pad.seen(), self.reader()
        if image is None or reader is None:
            return None
        return jobs.cached(_rank, reader, tuple(image.ravel().tolist()))

    def sentence(self) -> str:
        k, row = self.k(), pad.sample()
        if not (ranking := self.ranking()):
            return "Draw a digit, or pick one." if self.reader() else "The network is learning…"
        said = (
            ranking.explain(k).renamed(NAMES).sentence(f"by {self.compared.lower()}, it", "digits")
        )
        return said if row is None else f"{said} Its writer meant {NAMES[digits()[1].labels[row]]}."


def _rank(reader: Reader, pixels: tuple[float, ...]) -> Ranking:
    return reader.rank(np.array(pixels))
