import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import InputError, Model, plain
from knn_core.datasets.builtin import builtin
from knn_core.experiments.concentration import POINTS, QUERIES, concentration, contrast
from knn_core.experiments.dimensions import (
    MOST_CELLS,
    NOISE_COLUMNS,
    add_noise,
    follow_row,
    linear_with_noise,
    noise_sample,
    preview_noise,
)
from knn_core.experiments.reduction import principal_axes
from knn_core.scoring.study import Study
from tests import peers

COUNTS = 0, 4, 70  # at last, wider than long
TASKS = "classification", "regression"


@pytest.fixture(scope="module")
def wine():
    return Study.of(builtin("wine"))


def noisy_tables(task, **split):
    """A study and, for each count, its training rows with the second draw of noise."""
    X, y = peers.mixed_table(task)
    study = Study.from_columns(X, y, task, folds=3, **split)
    X, y = X.iloc[study.split.train], y[study.split.train]
    noise = np.random.default_rng(1).standard_normal((len(X), COUNTS[-1]))
    tables = [X.join(pd.DataFrame(noise[:, :count], X.index).add_prefix("n")) for count in COUNTS]
    return study, tables, y, noise_sample(study).split.folds()


def test_distances_concentrate():
    result = concentration(dimensions=[1, 10, 1000], seed=3)
    cloud = np.random.default_rng(3).uniform(-0.5, 0.5, (POINTS + QUERIES, 1000))
    distances = cdist(cloud[POINTS:, :10], cloud[:POINTS, :10])
    np.testing.assert_allclose(result.ratios[1], distances.min(axis=1) / distances.max(axis=1))
    np.testing.assert_allclose(result.histograms.sum(axis=1), 1, atol=0.001)
    assert result.ratios[0].mean() < 0.01 < 0.85 < result.ratios[2].mean()


def test_the_ratio_for_real_data_is_measured_from_one_fold_to_the_others(wine):
    fold, X = wine.split.fold(0), wine.features.numbers
    distances = cdist(X[fold.scored], X[fold.train])
    expected = np.mean(distances.min(axis=1) / distances.max(axis=1))
    assert contrast(wine, Model(scaling="none")).ratio == pytest.approx(expected)


@pytest.mark.parametrize("task", TASKS)
def test_noise_and_its_remedies_score_as_the_plain_method_after_scikit_learns_steps(task):
    study, tables, y, folds = noisy_tables(task)
    result, classes = add_noise(study, Model(9), 4, COUNTS, draws=2), task == "classification"
    remedies = {
        "none": "passthrough",
        "selection": SelectKBest(f_classif if classes else f_regression, k=4),
        "pca": PCA(4, svd_solver="full"),
    }

    def scores(table, remedy, train, scored):
        steps = make_pipeline(peers.preparation(table), remedy)
        points = steps.fit_transform(table.iloc[train], y[train])
        predict, queries = plain.classify if classes else plain.regress, table.iloc[scored]
        said = np.array(
            [[predict(points, y[train], q, k) for q in steps.transform(queries)] for k in (1, 4, 9)]
        )
        if classes:
            return (said == y[scored]).mean(axis=1)
        return 1 - ((said - y[scored]) ** 2).mean(axis=1) / y[scored].var()

    for name, remedy in remedies.items():
        theirs = [np.mean([scores(each, remedy, *fold) for fold in folds], 0) for each in tables]
        np.testing.assert_allclose(result.scores[name][1][:, [0, 3, 8]], theirs)


def test_going_on_from_earlier_draws_gives_what_starting_afresh_does(wine):
    given = wine, Model(9), 4, COUNTS
    whole, resumed = add_noise(*given, 3), add_noise(*given, 3, earlier=add_noise(*given, 1))
    np.testing.assert_array_equal(resumed.retained, whole.retained)
    for remedy, scores in whole.scores.items():
        np.testing.assert_array_equal(resumed.scores[remedy], scores)


@pytest.mark.parametrize("count", [0, 20])
def test_the_preview_gives_the_scores_that_the_first_draw_will(wine, count):
    first = add_noise(wine, Model(40), draws=1, remedies=["none"]).scores["none"]
    preview = preview_noise(wine, Model(7), count).scores["none"]
    np.testing.assert_array_equal(preview, first[:, [0, NOISE_COLUMNS.index(count)], :7])


@pytest.mark.parametrize("shape", [(300, 150), (150, 300)])
def test_a_few_axes_of_many_are_scikit_learns(shape):
    points = np.random.default_rng(0).normal(size=shape)
    axes, theirs = principal_axes(points - points.mean(axis=0), 3), PCA(3, svd_solver="full")
    np.testing.assert_allclose(abs(theirs.fit(points).components_ @ axes), np.eye(3), atol=1e-9)


@pytest.mark.parametrize("size", [101, 150, 256, 400])
def test_no_axis_is_lost_among_equally_wide_ones(size):
    centred = np.vstack([np.eye(size)] * 2) - 1 / size  # equally common categories
    for keep in (1, 2, 6):
        axes = principal_axes(centred, keep)
        np.testing.assert_allclose((centred @ axes).var(axis=0), [1 / size] * keep)


@pytest.mark.parametrize("k", [1, 6])
def test_survivors_are_the_neighbours_that_scikit_learn_finds_with_and_without_noise(k):
    study, (clean, noisy, _), _, folds = noisy_tables("classification")
    result = add_noise(study, Model(9), 0, COUNTS, 2, ["none"])

    def neighbours(table, fold):
        encode = peers.preparation(table).fit(table.iloc[fold.train]).transform
        search = NearestNeighbors(n_neighbors=k).fit(encode(table.iloc[fold.train]))
        return map(set, search.kneighbors(encode(table.iloc[fold.scored]))[1])

    kept = [
        np.mean([*map(len, map(set.intersection, neighbours(clean, f), neighbours(noisy, f)))])
        for f in folds
    ]
    assert result.retained[1, :2, k - 1] == pytest.approx([1, np.mean(kept) / k])
    assert result.chance[k - 1] == pytest.approx(np.mean([k / len(f.train) for f in folds]))


def test_every_row_that_shares_a_place_is_a_true_neighbour():
    # A hundred of one colour are all equally near, and noise this slight only chooses among them.
    random = np.random.default_rng(0)
    X = pd.DataFrame({"colour": [0.0, 1000.0] * 100})
    study = Study.from_columns(X, random.integers(0, 2, 200), "classification")
    result = add_noise(study, Model(scaling="none"), 0, [0, 3], 1, ["none"])
    assert result.retained.min() == 1
    assert result.chance == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("split", [{}, {"times": np.arange(90.0)}, {"groups": np.arange(90) // 3}])
def test_the_straight_line_is_scikit_learns_on_the_same_folds_and_noise(task, split):
    study, tables, y, folds = noisy_tables(task, **split)
    line = LogisticRegression(max_iter=1000) if task == "classification" else LinearRegression()
    theirs = [
        cross_val_score(
            make_pipeline(peers.preparation(table), StandardScaler(), line), table, y, cv=folds
        ).mean()
        for table in tables
    ]
    np.testing.assert_allclose(linear_with_noise(study, COUNTS, 2)[1], theirs, rtol=1e-6)


def test_column_weights_count_and_a_weight_of_zero_leaves_a_column_out():
    X, y = peers.mixed_table()
    weighted, dropped = (
        add_noise(Study.from_columns(table, y, "classification"), model, 0, [4], 1, ["none"])
        for table, model in ((X, Model(feature_weights={"a": 0})), (X.drop(columns="a"), Model()))
    )
    np.testing.assert_allclose(weighted.scores["none"], dropped.scores["none"])


def test_a_remedy_that_leaves_cosine_no_direction_is_named_as_the_cause():
    X, y = peers.mixed_table()
    with pytest.raises(InputError, match="With so few features"):
        study, model = (
            Study.from_columns(X, y, "classification"),
            Model(5, "cosine", scaling="minmax"),
        )
        add_noise(study, model, 1, [0], 1, ["selection"])


def test_the_followed_row_has_only_its_past_to_ask():
    X = np.random.default_rng(0).normal(size=(120, 2))
    times = np.arange(120.0)
    row = follow_row(Study.from_columns(X, times, "regression", times=times), Model(), 3)
    assert row.known.values.max() < row.actual.values[0]


def test_a_wide_table_is_sampled_and_a_wider_one_refused_before_either_is_encoded():
    random = np.random.default_rng(0)

    def study(columns):
        X = pd.DataFrame(random.integers(0, 60, (600, columns))).astype("category")
        return Study.from_columns(X, random.integers(0, 2, 600), "classification")

    assert 100 <= len(noise_sample(study(200)).target) <= MOST_CELLS / 12_000
    with pytest.raises(InputError, match="Leave out some columns"):
        noise_sample(study(220))


def test_selecting_among_pure_noise_inside_the_folds_finds_nothing():
    X = np.random.default_rng(0).normal(size=(100, 1))
    study = Study.from_columns(X, [0, 1] * 50, "classification")
    result = add_noise(study, Model(), 10, [500], 10, ["selection"])
    # Selecting first, on all the rows, gives about 0.75.
    assert result.scores["selection"][..., 4].mean() < 0.57
