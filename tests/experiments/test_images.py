import numpy as np
import pytest
from scipy import ndimage
from sklearn.neighbors import KNeighborsClassifier

from knn_core.experiments import images
from knn_core.experiments.handwriting import scan
from knn_core.support.progress import Progress
from tests.handwritten import STROKES, unsteady

KNOWN, HELD_OUT = images.digits()


@pytest.fixture(scope="module")
def readers():
    return images.by_pixels(), images.by_learned_features()


def moved(shift):
    return ndimage.shift(HELD_OUT.images, (0, 0, shift), order=1, mode="grid-constant")


@pytest.mark.parametrize("shift", [-1.25, 0, 1, 2])
def test_shifted_scores_are_scikit_learns(readers, shift):
    np.testing.assert_allclose(images.shifted(HELD_OUT.images, shift), moved(shift), atol=1e-12)
    for reader in readers:
        known, new = (images.embed(each, reader.layers) for each in (KNOWN.images, moved(shift)))
        score = KNeighborsClassifier(5).fit(known, KNOWN.labels).score(new, HELD_OUT.labels)
        # Whole-number pixels tie for the fifth place, which scikit-learn does not share.
        assert reader.accuracy(shift, 5) == pytest.approx(score, abs=0 if reader.layers else 0.005)


def test_pixels_fail_where_learned_features_hold(readers):
    pixels, learned = ([reader.accuracy(shift, 5) for shift in (0, 1, 2)] for reader in readers)
    assert pixels == pytest.approx([0.98, 0.60, 0.13], abs=0.02)
    assert (np.array(learned) > [0.95, 0.9, 0.8]).all()


def test_training_can_be_stopped_after_its_first_pass():
    def stop(done):
        raise TimeoutError(done)

    with pytest.raises(TimeoutError) as stopped:
        images.by_learned_features(Progress(stop))
    assert stopped.value.args[0] < 0.05


def test_drawn_digits_of_any_size_and_place_are_recognised(readers):
    random = np.random.default_rng(5)
    drawn = [(digit, scan(unsteady(lines, random))) for digit, lines in STROKES for _ in range(8)]
    for reader, least in zip(readers, (0.9, 0.85), strict=True):
        right = [reader.rank(image).explain(5).prediction == digit for digit, image in drawn]
        assert np.mean(right) > least
    ink = np.mean([image.sum() for _, image in drawn])
    assert ink == pytest.approx(KNOWN.images.sum(axis=(1, 2)).mean(), rel=0.15)


@pytest.mark.parametrize("strokes", [[[(5, 5)]], [[(0, 3), (90, 3)]], [[(0, 0)], [(99, 99)]]])
def test_a_dot_or_a_dash_is_still_an_image(strokes):
    image = scan(strokes)
    assert image.shape == (8, 8) and 0 < image.max() <= 16
