import re

import numpy as np
import pytest

from knn_core import plain
from knn_core.experiments import images
from pages.images import differences, neighbours, pad, search, shifting
from tests.handwritten import STROKES
from tests.visitor import Visitor, pixels

KNOWN, HELD_OUT = images.digits()
ROWS = KNOWN.images.reshape(-1, 64)


@pytest.fixture
def visitor():
    return Visitor("images")


def seen(visitor):
    return visitor.numbers("what-the-model-sees").to_numpy()


def predicted(visitor):
    return int(re.search(r"“(\d)”", visitor.words("lead"))[1])


def test_the_network_and_the_other_figures_wait_for_a_click(visitor):
    assert "Training the network" not in [job.label for job in visitor.space.jobs.values()]
    assert not {"pixel-differences", "accuracy-by-shift"} & visitor.space.screen.elements.keys()
    assert f"{len(ROWS):,} images of handwritten digits" in visitor.said


def test_it_opens_on_a_three_whose_neighbours_are_pictured_in_order(visitor):
    assert predicted(visitor) == 3
    distances = plain.measure(ROWS, seen(visitor).ravel())
    table = visitor.slide("k", 3).numbers("nearest-digits")
    np.testing.assert_allclose(table["distance"], np.sort(distances)[:3])
    (sheet,) = visitor.marks("nearest-digits", "image")
    second = KNOWN.images[np.argsort(distances, kind="stable")[1]]
    np.testing.assert_array_equal(pixels(sheet)[1:9, 11:19] - 1, second)


def test_a_small_digit_in_a_corner_replaces_the_first_and_may_have_two_strokes(visitor):
    for line in dict(STROKES[:7])[4]:
        visitor.point("pad", *(np.array(line) * 0.3 + (65, 2)).tolist())
    assert predicted(visitor) == 4
    assert plain.classify(ROWS, KNOWN.labels, seen(visitor).ravel(), 5) == 4


def test_a_picked_digit_is_held_out_and_another_press_gives_the_next(visitor):
    for seven in HELD_OUT.images[HELD_OUT.labels == 7][:2]:
        np.testing.assert_array_equal(seen(visitor.click("pad-buttons", 7)), seven)
    assert visitor.words("lead").endswith("The actual class is 7.")


def test_a_picked_neighbours_differences_add_up_to_its_distance(visitor):
    visitor.point("nearest-digits", (neighbours.PLACES[7] + 4).tolist())
    distance = np.sort(plain.measure(ROWS, seen(visitor).ravel()))[7]
    assert visitor.numbers("pixel-differences")["squared difference"].sum() == pytest.approx(
        distance**2
    )
    assert f"{distance:.1f}" in visitor.words("pixel-differences-words")


def test_dragged_sideways_it_is_misread_by_pixels_and_not_by_learned_features(visitor):
    before = seen(visitor)
    visitor.point("what-the-model-sees", (3, -5), (4, -5), (5, -5))
    np.testing.assert_array_equal(seen(visitor)[:, 2:], before[:, :-2])
    wrong = plain.classify(ROWS, KNOWN.labels, seen(visitor).ravel(), 5)
    assert wrong != 3 and predicted(visitor) == wrong
    visitor.do(shifting.OPEN.set, True)
    scores = visitor.numbers("accuracy-by-shift").set_index("Shift").loc[2]
    assert "{:.2f} for pixels and {:.2f} for".format(*scores) in visitor.words("shift-words")
    assert predicted(visitor.use("Compare by", search.LEARNED)) == 3


def test_an_empty_pad_and_a_full_one_say_so(visitor):
    visitor.do(differences.OPEN.set, True).click("pad-buttons", None)
    assert visitor.words("lead") == "Draw a digit, or choose an example."
    assert visitor.numbers("pad").empty
    assert visitor.numbers("nearest-digits").empty and visitor.numbers("pixel-differences").empty
    for place in range(pad.MOST_STROKES + 1):
        visitor.point("pad", (4 * place, 50))
    assert "The drawing area is full" in visitor.replies[-1]["notice"]


@pytest.mark.parametrize("held", ["x", 7, [[1]], [[None, 2]], {"a": 1}, [[5, 5]] * 99])
def test_whatever_a_link_holds_for_the_strokes_the_page_opens(visitor, held):
    assert predicted(visitor.do(pad.STROKES.set, held)) == 3


def test_a_k_beyond_the_pictures_is_explained():
    assert "You chose k = 40," in Visitor("images", k=40).said
