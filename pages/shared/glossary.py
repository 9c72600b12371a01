"""The one glossary: the standard term for each idea, and what it means.

Sentences need no markup. Wherever a paragraph first uses one of these terms, the term becomes a
link that shows its definition on hover, on focus or on a tap. So each term must have one sense.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    name: str
    definition: str
    other_forms: tuple[str, ...] = ()  # besides the name with an "s"

    @property
    def address(self) -> str:
        return "#term-" + re.sub(r"\W+", "-", self.name.lower(), flags=re.ASCII).strip("-")


TERMS = (
    # The method
    Term(
        "KNN",
        "The k-nearest neighbours method. It finds the k known examples that are nearest to a new "
        "example, and predicts from their classes or values.",
    ),
    Term("query", "The new point or row for which we want a prediction.", ("queries",)),
    Term(
        "nearest neighbour",
        "One of the k training points with the smallest distance to the query. You choose k.",
    ),
    Term("feature", "One input to the model, such as a measurement. Usually one table column."),
    Term("target", "The column that the model predicts."),
    Term("class", "One of the categories that the model can predict.", ("classes",)),
    Term("classification", "Predicting a category, such as a species."),
    Term(
        "regression", "Predicting a number, such as a price. KNN averages the neighbours' values."
    ),
    Term(
        "decision map", "A picture that colours each position by the prediction for a query there."
    ),
    Term(
        "decision boundary",
        "The line in a decision map where the predicted class changes.",
        ("decision boundaries",),
    ),
    Term(
        "weighted vote",
        "A vote in which a near neighbour counts more than a far one.",
        ("distance weighting",),
    ),
    Term("lazy learner", "A method that only stores its training data, and computes when asked."),
    Term("Voronoi cell", "All the positions that are nearer to one point than to any other point."),
    Term("tie", "Two equal distances, or two classes with the same number of votes."),
    # Distances
    Term("distance metric", "The rule that gives the distance between two points."),
    Term(
        "Euclidean distance",
        "The length of the straight line between two points: square the difference in each "
        "feature, add the squares, and take the square root.",
    ),
    Term("Manhattan distance", "The sum of the absolute differences in each feature."),
    Term("Chebyshev distance", "The largest absolute difference in any one feature."),
    Term("cosine distance", "One minus the cosine of the angle between two vectors."),
    Term(
        "scaling",
        "Changing the features so that they have similar ranges. Without it, the feature with the "
        "largest numbers decides the distance.",
        ("feature scaling",),
    ),
    Term(
        "standard scaling",
        "Subtract each feature's mean, then divide by its standard deviation. Also called "
        "standardisation, or z-scores.",
        ("standardisation", "standardised"),
    ),
    Term(
        "min-max scaling", "Change each feature so that its smallest value is 0 and its largest 1."
    ),
    Term(
        "robust scaling",
        "Subtract each feature's median, then divide by the range of the middle half of its "
        "values. Outliers change the result very little.",
    ),
    Term("standard deviation", "A measure of how far values typically are from their mean."),
    Term("missing value", "An empty cell. The app fills it in before it computes distances."),
    Term("outlier", "A row that is far from all the other rows."),
    Term(
        "one-hot encoding",
        "Replacing a column of categories by one column for each category. A row has 1 in its own "
        "category's column, and 0 in the others.",
    ),
    Term("TF-IDF", "A way to turn text into numbers, in which rare words count more."),
    # Measuring a model
    Term(
        "training row",
        "A row with a known target that the model stores. Only training rows can be neighbours.",
        ("training point", "training points", "training set", "training data"),
    ),
    Term(
        "test row",
        "A row that is kept aside and is not used to choose the model. It is scored once, at the "
        "end, to estimate the score on new data.",
        ("test set",),
    ),
    Term("fold", "One of the parts into which cross-validation divides the training rows."),
    Term(
        "cross-validation",
        "Divide the training rows into folds. Predict each fold from the other folds, and average "
        "the scores. No row is used to predict itself.",
        ("cross-validated", "cross-validated accuracy"),
    ),
    Term("out-of-fold prediction", "A row's prediction in cross-validation, from the other folds."),
    Term("stratified", "Divided so that every part has the same proportion of each class."),
    Term("accuracy", "The fraction of predictions that are correct. 1 means all of them."),
    Term(
        "training accuracy",
        "Accuracy on the rows that the model stores. It is too high, because each row is its own "
        "nearest neighbour.",
    ),
    Term(
        "leave-one-out",
        "Predict each row from all the other rows. Each fold holds just one row.",
        ("leave-one-out accuracy",),
    ),
    Term("training error", "The error on the rows that the model stores. It is too low."),
    Term("test error", "The error on new rows, which the model has not stored."),
    Term("unbiased", "Not too high and not too low on average, so a fair estimate for new data."),
    Term("test accuracy", "Accuracy on the test rows, which were not used to choose the model."),
    Term("balanced accuracy", "The mean of each class's recall, so a rare class counts equally."),
    Term(
        "baseline",
        "The score of a model that ignores the features. It always predicts the most common class, "
        "or the mean. A useful model must do better.",
    ),
    Term("confusion matrix", "A table that counts the rows by actual class and predicted class."),
    Term("recall", "Of the rows that really have a class, the fraction predicted as that class."),
    Term(
        "precision", "Of the rows predicted as a class, the fraction that really have that class."
    ),
    Term("F1", "One score that is high only when both precision and recall are high."),
    Term("threshold", "The share of the vote that the positive class needs to be predicted."),
    Term("false positive rate", "Of the negative rows, the fraction predicted as positive."),
    Term("ROC curve", "Recall against the false positive rate, for every threshold."),
    Term("AUC", "The area under the ROC curve. 1 is perfect, and 0.5 is no better than chance."),
    Term("class imbalance", "When one class has far fewer rows than another class."),
    Term(
        "R²",
        "A score for regression. 1 is perfect, 0 is the same as always predicting the mean, and "
        "below 0 is worse than that.",
    ),
    Term(
        "mean absolute error",
        "The average size of the errors, in the target's units. Smaller is better.",
        ("MAE",),
    ),
    Term(
        "root mean squared error",
        "The square root of the average squared error, in the target's units. Smaller is better.",
        ("RMSE",),
    ),
    Term("mean squared error", "The average of the squared errors. Smaller is better."),
    Term(
        "prediction interval", "A range that should contain the actual value, with a stated chance."
    ),
    Term(
        "data leakage",
        "When the model uses information that it will not have for new rows. The score is then "
        "too high.",
        ("leakage",),
    ),
    # Choosing a model
    Term("noise", "Random differences in the data, which are not part of the real pattern."),
    Term(
        "overfitting",
        "The model follows the noise in its training rows, so it does worse on new rows. In KNN, "
        "k is then too small.",
        ("overfits", "overfit"),
    ),
    Term(
        "underfitting",
        "The model is too simple to follow the real pattern. In KNN, k is then too large.",
        ("underfits", "underfit"),
    ),
    Term("bias", "The error that remains in the average prediction over many training sets."),
    Term("variance", "How much a prediction changes from one training set to another."),
    Term("Bayes error", "The lowest error that any model can reach, because the classes overlap."),
    Term("hyperparameter", "A setting that you choose, such as k. The model does not learn it."),
    Term("tuning", "Trying many settings, and keeping those with the best cross-validated score."),
    Term(
        "nested cross-validation",
        "Cross-validation that repeats the tuning inside each fold, so that no row helps to choose "
        "the model that predicts it.",
    ),
    Term(
        "logistic regression", "A classification model whose decision boundary is a straight line."
    ),
    Term("linear regression", "A model that predicts a number by a weighted sum of the features."),
    Term("linear model", "Logistic regression for classes, or linear regression for numbers."),
    Term("ridge regression", "Linear regression that keeps its coefficients small."),
    Term("random forest", "A model that averages many decision trees."),
    Term(
        "gradient boosting", "A model that adds decision trees, each correcting the earlier ones."
    ),
    # Many features
    Term(
        "dimension", "One feature, seen as a direction. Rows with 13 features have 13 dimensions."
    ),
    Term("noise feature", "A feature of random numbers, which says nothing about the target."),
    Term(
        "curse of dimensionality",
        "With many features, all points are at almost the same distance from each other, so the "
        "nearest neighbours are no longer similar to the query.",
    ),
    Term("feature selection", "Keeping only the features that help to predict the target."),
    Term(
        "PCA",
        "Principal component analysis. It replaces many features by the few directions in which "
        "the rows differ most.",
    ),
    Term(
        "embedding",
        "A list of numbers that a model computes for an image or a text, so that similar things "
        "are near each other.",
        ("learned features",),
    ),
    Term("pixel", "One small square of an image. Its value says how dark the square is."),
    Term("neural network", "A model that learns layers of weighted sums of its features."),
    # Search
    Term("brute force", "Searching by computing the distance to every point.", ("brute-force",)),
    Term(
        "KD-tree",
        "An index that divides the points into cells, so that a search can skip distant cells.",
    ),
    Term("leaf", "A cell of a KD-tree that is not divided. It holds a few points.", ("leaf size",)),
    Term("bounding box", "The smallest rectangle that contains all the points of a cell."),
    Term("search radius", "The largest distance among the k nearest points found so far."),
    Term("vector search", "Finding the stored embeddings that are nearest to a query's embedding."),
    Term(
        "approximate search",
        "A search that computes far fewer distances, but can miss the true nearest neighbour.",
    ),
    Term("greedy search", "A search that always takes the step that looks best now."),
)

BY_ADDRESS = {term.address: (term.name, term.definition) for term in TERMS}  # for the browser
_BY_FORM = {
    form.lower(): term for term in TERMS for form in (term.name, f"{term.name}s", *term.other_forms)
}
# Longer forms come first, so that "training accuracy" is one term. Markdown may escape a hyphen.
_FORMS = "|".join(
    re.escape(form).replace(r"\-", r"\\?-") for form in sorted(_BY_FORM, key=len, reverse=True)
)
# No term is looked for in a name in quotation marks, or in Markdown's code, formulas and links.
_NOT_PROSE = r"“[^”]*”|(?<!\\)(?:`[^`]*`|\$[^$]*\$|\[[^\]]*\]\([^)]*\)|:material/\w+:)"
_USE = re.compile(rf"{_NOT_PROSE}|(?<![\w-])({_FORMS})(?!\w|\\?[-_])", re.IGNORECASE)


def pieces(words: str, defined: set[Term]) -> Iterator[tuple[str, Term | None]]:
    """The words in order, cut around each term that is not yet `defined`, which it then becomes."""
    end = 0
    for found in _USE.finditer(words):
        term = _BY_FORM.get((found[1] or "").replace("\\", "").lower())
        if term and term not in defined:
            defined.add(term)
            yield words[end : found.start()], None
            yield found[1], term
            end = found.end()
    yield words[end:], None
