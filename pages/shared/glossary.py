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
    linked: bool = True  # False for a word so common that underlining it would distract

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
    Term(
        "model",
        "Anything that makes predictions from data. A KNN model is the stored training rows "
        "together with your settings, such as k.",
        linked=False,
    ),
    Term(
        "k",
        "The number of nearest neighbours that KNN uses for a prediction.",
        linked=False,
    ),
    Term(
        "mean",
        "The sum of the values, divided by how many there are. Also called the average.",
        linked=False,
    ),
    Term(
        "score",
        "A number that says how good the predictions are, such as accuracy.",
        linked=False,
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
    Term(
        "cosine distance",
        "Draw a line from (0, 0) to each of two points. The distance is 1 minus the cosine of "
        "the angle between the lines. It is 0 if they have the same direction.",
    ),
    Term(
        "scaling",
        "Changing the features so that they have similar ranges. Without it, the feature with "
        "the largest range decides the distance.",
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
        "Scaling that works well even if a few values are extreme. Subtract the middle value "
        "(the median). Then divide by the width of the range that holds the middle 50% of the "
        "values.",
    ),
    Term(
        "standard deviation",
        "The typical distance of the values from their mean. Subtract the mean from each value, "
        "and square the results. Find the mean of these squares, and take its square root.",
    ),
    Term(
        "missing value",
        "A place in a table that has no value. The app fills it in before it computes distances.",
    ),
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
        "A known example that the model stores. It is one point in a figure, or one row in a "
        "table. Only training rows can be neighbours.",
        ("training point", "training points", "training set", "training data"),
    ),
    Term(
        "test row",
        "A row that is hidden from the model and is not used to choose it. It is scored once, at "
        "the end, to estimate the score on new data.",
        ("test set",),
    ),
    Term("fold", "One of the parts into which cross-validation divides the training rows."),
    Term(
        "cross-validation",
        "Divide the training rows into folds. Hide one fold, and predict its rows from the other "
        "folds. Do this for each fold, and average the scores. No row is used to predict itself.",
        ("cross-validated", "cross-validated accuracy"),
    ),
    Term("out-of-fold prediction", "A row's prediction in cross-validation, from the other folds."),
    Term("stratified", "Divided so that every part has the same proportion of each class."),
    Term("accuracy", "The fraction of predictions that are correct. 1 means all of them."),
    Term(
        "training accuracy",
        "Accuracy on the rows that the model stores. It is usually too high, especially at a "
        "small k, because each row finds itself and votes for itself.",
    ),
    Term(
        "leave-one-out",
        "Hide one row, and predict it from all the other rows. Repeat this for every row.",
        ("leave-one-out accuracy",),
    ),
    Term(
        "error",
        "For classes, the fraction of predictions that are wrong, which is 1 − accuracy. For "
        "numbers, the difference between a prediction and the actual value.",
        linked=False,
    ),
    Term(
        "training error",
        "The error on the rows that the model stores. The error on new rows is usually higher.",
    ),
    Term(
        "test error",
        "The error on new rows, which the model has not stored. For classes, it is the fraction "
        "of wrong predictions. Lower is better.",
    ),
    Term(
        "unbiased",
        "Fair. On average, an unbiased score is the same as the score on new data.",
    ),
    Term("test accuracy", "Accuracy on the test rows, which were not used to choose the model."),
    Term(
        "balanced accuracy",
        "Find the accuracy for each class separately, and take the mean. If 100% of healthy "
        "people and 0% of ill people are predicted correctly, it is 0.5.",
    ),
    Term(
        "baseline",
        "A simple model that ignores the features. It always predicts the most common class, or "
        "the mean. A useful model must have a better score.",
    ),
    Term(
        "confusion matrix",
        "A table that counts the rows by their true class and their predicted class.",
    ),
    Term(
        "recall",
        "How much of a class the model finds. If 10 people are ill and the model finds 6 of "
        "them, recall is 6/10.",
    ),
    Term(
        "precision",
        "How often a prediction of a class is correct. If the model predicts “ill” for 8 "
        "people and 6 of them are ill, precision is 6/8.",
    ),
    Term(
        "F1",
        "A score from 0 to 1. It is high only if the model finds most rows of a class (recall) "
        "and is usually correct when it predicts that class (precision). F1 = 2 × precision × "
        "recall ÷ (precision + recall).",
    ),
    Term(
        "threshold",
        "The fraction of the votes that a class needs. With a threshold of 20%, the model "
        "predicts “ill” if 2 or more of 10 neighbours are ill.",
    ),
    Term(
        "false positive rate",
        "How often the model finds something that is not there. If it predicts “ill” for 5 of "
        "100 healthy people, the rate is 5/100.",
    ),
    Term(
        "ROC curve",
        "A curve with one point for each threshold. For an illness, the vertical axis is the "
        "fraction of ill people who are found. The horizontal axis is the fraction of healthy "
        "people who are wrongly predicted as ill.",
    ),
    Term(
        "AUC",
        "A score for how well a model separates two classes. 1 is perfect, and random "
        "predictions get 0.5. It is the area under the ROC curve.",
    ),
    Term(
        "class imbalance",
        "One class has many more rows than another, such as 180 healthy people and 20 ill people.",
    ),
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
        "prediction interval",
        "A range around a predicted number. A 90% interval should contain the true value for "
        "90 of 100 new rows.",
    ),
    Term(
        "data leakage",
        "When the model uses information that it will not have for new rows. The score is then "
        "too high.",
        ("leakage",),
    ),
    Term(
        "positive class",
        "The class that we want to find, such as “ill”. The other class is the negative class.",
    ),
    Term(
        "log scale",
        "An axis on which each equal step multiplies the value, such as 1, 10, 100. It gives "
        "more room to small values.",
    ),
    # Choosing a model
    Term(
        "decision tree",
        "A model that predicts by asking yes-or-no questions, such as: is the bill longer "
        "than 43 mm?",
    ),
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
    Term(
        "bias",
        "The mistake that a model repeats with every training set, because it is too simple. "
        "In KNN, a very large k gives high bias.",
    ),
    Term(
        "variance",
        "How much the predictions change when we take a different training set. In KNN, a "
        "small k gives high variance.",
    ),
    Term(
        "Bayes error",
        "The lowest error that any model can reach on new rows. It is above 0 when the "
        "classes are mixed.",
    ),
    Term("hyperparameter", "A setting that you choose, such as k. The model does not learn it."),
    Term("tuning", "Trying many settings, and keeping those with the best cross-validated score."),
    Term(
        "nested cross-validation",
        "A fair way to score a model when we also choose its settings, such as k. Hide one part "
        "of the rows, choose the settings with the other parts, and test on the hidden part. "
        "Repeat this for each part.",
    ),
    Term(
        "logistic regression",
        "A model that separates classes with a straight line. Its name says regression, but "
        "it predicts classes.",
    ),
    Term(
        "linear regression",
        "A model that predicts a number with a straight line, such as rent = 10 × area + 100.",
    ),
    Term(
        "linear model",
        "A model that can only draw a straight line, either through the points or between the "
        "classes.",
    ),
    Term(
        "ridge regression",
        "A straight-line model that prefers a less steep line, so that noise changes it less.",
    ),
    Term(
        "random forest",
        "A model that builds many different decision trees (lists of yes-or-no questions), "
        "and lets them vote.",
    ),
    Term(
        "gradient boosting",
        "A model that builds decision trees (lists of yes-or-no questions) one after another. "
        "Each corrects the mistakes of the earlier ones.",
    ),
    # Many features
    Term(
        "dimension",
        "One axis of the data. Each feature needs one axis, so rows with 13 features have 13 "
        "dimensions.",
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
        "Principal component analysis. It combines many features into a few new ones, and "
        "keeps as much of the differences between rows as it can. For example, height and arm "
        "length become one feature: size.",
    ),
    Term(
        "embedding",
        "A list of numbers that a model computes for an image or a text, so that similar things "
        "are near each other.",
        ("learned features",),
    ),
    Term("pixel", "One small square of an image. Its value says how dark the square is."),
    Term(
        "neural network",
        "A model that learns from many examples which patterns matter, such as the lines and "
        "curves in an image.",
    ),
    # Search
    Term("brute force", "Searching by computing the distance to every point.", ("brute-force",)),
    Term(
        "KD-tree",
        "A way to store points in rectangles, called cells, so that a search can skip the cells "
        "that are far from the query. KD means “k-dimensional”, and this k is the number of "
        "features.",
    ),
    Term("leaf", "A cell of a KD-tree that is not divided. It holds a few points.", ("leaf size",)),
    Term("bounding box", "The smallest rectangle that contains all the points of a cell."),
    Term("search radius", "The largest distance among the k nearest points found so far."),
    Term(
        "vector search",
        "Finding similar texts or images. Each is stored as a list of numbers (a vector), and "
        "the search finds the lists that are nearest to the query. With millions of them, it is "
        "usually an approximate search.",
    ),
    Term(
        "approximate search",
        "A search that computes only a few of the distances. It is quick, but it can miss the "
        "true nearest neighbour.",
    ),
)

BY_ADDRESS = {term.address: (term.name, term.definition) for term in TERMS}  # for the browser
_BY_FORM = {
    form.lower(): term
    for term in TERMS
    if term.linked
    for form in (term.name, f"{term.name}s", *term.other_forms)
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
