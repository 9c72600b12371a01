"""A measure as a script computes and prints it."""

from knn_core.scoring.measures import MEASURES
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study

FORMULAS = {
    "accuracy": "accuracy_score(actual, answers)",
    "balanced_accuracy": "balanced_accuracy_score(actual, answers)",
    "f1": 'f1_score(actual, answers, average="macro")',
    "roc_auc": "roc_auc_score(actual == positive, answers)",
    "average_precision": "average_precision_score(actual == positive, answers)",
    "r2": "r2_score(actual, answers)",
    "rmse": "root_mean_squared_error(actual, answers)",
}
# What the app says of rows that all have one answer, which these measures cannot score.
OF_ONE_ANSWER = {
    "roc_auc": "0.5",
    "average_precision": "np.mean(actual == positive)",
    "r2": "float(np.allclose(answers, actual, rtol=1e-12, atol=0))",
}


def definitions(study: Study, measure: str, blocks: bool = False) -> str:
    """Makes `measure(actual, answers)`, `scorer(model, X, y)`, `telling(folds)` and `validate`."""
    folds = [*study.split.folds(), study.split.fold(TEST)]
    folds += study.blocks.folds() if blocks and study.blocks else []
    parts = [study.target.values[fold.scored] for fold in folds if len(fold.scored)]
    guard, telling, cv = "", "", "folds"
    if measure in OF_ONE_ANSWER and any((part == part[0]).all() for part in parts):
        guard = f"""\
    if actual.nunique() == 1:  # the formula needs two different answers
        return {OF_ONE_ANSWER[measure]}
"""
        if MEASURES[measure].of_shares:
            cv = "telling(folds)"
            telling = '''\
def telling(folds):
    """Rows of one class cannot be ranked, so such a fold is left out."""
    return [fold for fold in folds if y_train.iloc[fold[1]].nunique() > 1] or folds


'''
    answers = "share(model, X)" if MEASURES[measure].of_shares else "model.predict(X)"
    return f"""\
def measure(actual, answers):
{guard}    return {FORMULAS[measure]}


def scorer(model, X, y):
    return measure(y, {answers})


{telling}def validate(model, folds=folds, X=X_train):
    return cross_val_score(model, X, y_train, cv={cv}, scoring=scorer, error_score="raise")


"""


def shown(measure: str, score: str) -> str:
    """The field of an f-string that prints a score as `Measure.text` does."""
    form = MEASURES[measure].format
    return f"{{round({score}, 12):{form}}}" if form.endswith("f") else f"{{{score}:{form}}}"


def with_spread(measure: str) -> str:
    return f"{shown(measure, 'scores.mean()')} +/- {shown(measure, 'scores.std()')}"


def name(measure: str) -> str:
    return MEASURES[measure].name.replace("²", "2")  # a Windows console may have no ²
