"""What each page's exported script goes on to do, once it has the data and the model."""

from collections.abc import Sequence

from knn_core.experiments.classic import CLASSIC_KS, FIRST_K
from knn_core.experiments.dimensions import NoiseResult
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from pages.shared.export.script import SCALERS, assign
from pages.shared.widgets.controls import CHOICES


def evaluation(study: Study, measure: str, k: int, test_k: int | None) -> str:
    mistakes = ""
    if study.target.is_classes and study.split.scored.all():
        mistakes = """\
print("Actual classes (rows) against predicted ones (columns), in sorted order:")
print(confusion_matrix(y_train, cross_val_predict(model, X_train, y_train, cv=folds)))
"""
    return f"""{_scoring(measure)}\
model = knn({k})
scores = validate(model)
print(f"Cross-validated {_name(measure)}: {_with_spread(measure)}")
{_baseline(study, measure)}{mistakes}{_test(measure, test_k)}"""


def scalings(study: Study, measure: str, k: int, names: Sequence[str], shares: bool) -> str:
    listing = "".join(f'    "{CHOICES["scaling"][1][name]}": {SCALERS[name]},\n' for name in names)
    code = f"""{_scoring(measure)}\
scalers = {{
{listing}}}
for name, scaler in scalers.items():
    scores = validate(knn({k}, scaler))
    print(f"{{name}}: {_name(measure)} {_with_spread(measure)}")
{_baseline(study, measure)}"""
    if not shares:
        return code
    count = len(study.features.numeric)
    return f"""{code}
# A feature's share of the squared distance between two rows is its share of the variance.
raw = np.asarray(knn(1, "passthrough")[:-1].fit_transform(X_train))
for name, share in zip(X_train.columns[:{count}], raw.var(axis=0) / raw.var(axis=0).sum()):
    print(f"Share of the raw distance, {{name}}: {{share:.1%}}")
"""


def choosing_k(study: Study, measure: str, ks: Sequence[int], test_k: int | None) -> str:
    listing = assign("ks", ks)
    if len(ks) > 8 and list(ks) == list(range(1, ks[-1] + 1, step := ks[1] - ks[0])):
        listing = f"ks = range(1, {ks[-1] + 1}{', 2' if step == 2 else ''})"
    own = "X_train, y_train" if study.split.scored.all() else "X_train[scored], y_train[scored]"
    shown, sign = MEASURES[measure].format, _sign(measure)
    return f"""{_scoring(measure)}\
{listing}
means = {{}}
for k in ks:
    scores = validate(knn(k))
    means[k] = round(scores.mean(), 12)
    training = {sign}scorer(knn(k).fit(X_train, y_train), {own})
    print(f"k = {{k}}: training {{training:{shown}}}, cross-validated {_with_spread(measure)}")
print("Best k:", {"min" if sign else "max"}(means, key=means.get))
{_baseline(study, measure)}{_test(measure, test_k)}"""


def noise(result: NoiseResult) -> str:
    test = "f_classif" if result.study.target.is_classes else "f_regression"
    shown = MEASURES[result.measure].format
    prefix = "noise "
    while any(str(name).startswith(prefix) for name in result.study.features.names):
        prefix += "_"
    return f"""\
{assign("counts", result.counts.tolist())}
for count in counts:
    scores = {{"no remedy": [], "feature selection": [], "PCA": []}}
    for draw in range({len(result.survivors)}):
        values = np.random.default_rng(draw).standard_normal((len(X_train), max(counts)))
        noise = pd.DataFrame(values[:, :count], index=X_train.index.sort_values())
        X_noisy = X_train.join(noise.rename(columns=lambda number: f"{prefix}{{number}}"))
        keep = min({result.keep}, {result.narrowest} + count)  # no more than there are
        remedies = [
            "passthrough",
            SelectKBest({test}, k=keep if keep == {result.keep} else "all"),
            PCA(min(keep, {result.study.split.largest_k}), svd_solver="full"),
        ]
        for name, remedy in zip(scores, remedies):
            model = knn({result.k})
            model.steps.insert(-1, ("remedy", remedy))
            scores[name].append(cross_val_score(model, X_noisy, y_train, cv=folds).mean())
    means = [f"{{name}} {{np.mean(draws):{shown}}}" for name, draws in scores.items()]
    print(f"{{count}} noise columns:", ", ".join(means))
"""


def classic() -> str:
    return f"""\
for name, scaler in [("Raw", "passthrough"), ("Standardised", StandardScaler())]:
    model = knn({FIRST_K}, scaler).fit(X_train, y_train)
    print(f"{{name}}, test accuracy at k = {FIRST_K}: {{model.score(X_test, y_test):.3f}}")

means = {{}}
for k in {list(CLASSIC_KS)}:
    means[k] = cross_val_score(knn(k), X_train, y_train, cv=folds).mean()
    print(f"k = {{k}}: cross-validated accuracy {{means[k]:.3f}}")

best = max(means, key=means.get)
model = knn(best).fit(X_train, y_train)
print(f"Best k = {{best}}: test accuracy {{model.score(X_test, y_test):.3f}}")
"""


def _scoring(measure: str) -> str:
    return f"""\
def validate(model):
    return {_sign(measure)}cross_val_score(model, X_train, y_train, cv=folds, scoring=scorer)


scorer = get_scorer("{MEASURES[measure].scoring}")

"""


def _baseline(study: Study, measure: str) -> str:
    dummy = "DummyClassifier()" if study.target.is_classes else "DummyRegressor()"
    return f'print(f"Baseline: {{validate({dummy}).mean():{MEASURES[measure].format}}}")\n'


def _test(measure: str, k: int | None) -> str:
    if k is None:
        return ""
    score = f"{_sign(measure)}scorer(model, X_test, y_test):{MEASURES[measure].format}"
    return f"""
model = knn({k}).fit(X_train, y_train)
print(f"Test {_name(measure)} at k = {k}: {{{score}}}")
"""


def _name(measure: str) -> str:
    return MEASURES[measure].name.replace("²", "2")  # a Windows console may have no ²


def _sign(measure: str) -> str:
    """scikit-learn negates an error, so that more is always better."""
    return "-" if MEASURES[measure].sign < 0 else ""


def _with_spread(measure: str) -> str:
    shown = MEASURES[measure].format
    return f"{{scores.mean():{shown}}} +/- {{scores.std():{shown}}}"
