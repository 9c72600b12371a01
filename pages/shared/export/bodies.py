"""What each page's exported script goes on to do, once it has the data and the model."""

from collections.abc import Sequence

from knn_core.experiments.classic import CLASSIC_KS, FIRST_K
from knn_core.experiments.dimensions import NoiseResult
from knn_core.scoring.dependence import CLEARLY_LOWER
from knn_core.scoring.measures import EQUAL, MEASURES
from knn_core.scoring.study import Study
from pages.shared.export import pipeline
from pages.shared.export.carried import remedies
from pages.shared.export.data import ScriptData
from pages.shared.export.literals import assign, source_of
from pages.shared.export.scoring import definitions, name, shown, with_spread
from pages.shared.export.script import Body
from pages.shared.export.ties import NoisySearch, Search
from pages.shared.widgets.controls import CHOICES

FLATTERED = """\
print(
    "These scores are for the model as it stands. It was chosen on these same training rows,"
    "\\nso they flatter it. For an honest score, the app tunes afresh in each fold."
)
"""
MISTAKES = """\
actual, predicted = [], []
for learnt, asked in folds:
    model.fit(X_train.iloc[learnt], y_train.iloc[learnt])
    actual.extend(y_train.iloc[asked])
    predicted.extend(model.predict(X_train.iloc[asked]))
print("Actual classes (rows) against predicted ones (columns), in sorted order:")
print(confusion_matrix(actual, predicted, labels=np.unique(y)))
"""


def evaluation(study: Study, measure: str, k: int, test_k: int | None, tuned: bool = False) -> Body:
    """One model's scores, and then its predictions for a file of new rows."""
    used = min(k, study.split.largest_k)
    code = f"""{definitions(study, measure, blocks=True)}{FLATTERED * tuned}\
model = knn({used})
scores = validate(model)
print(f"Cross-validated {name(measure)}: {with_spread(measure)}")
"""
    searches = [Search((used,))]
    if study.blocks:
        in_blocks = min(k, study.blocks.largest_k)
        searches.append(Search((in_blocks,), "blocks"))
        code += f"""\
lower = validate(knn({in_blocks}), blocks).mean()
if scores.mean() - lower > {CLEARLY_LOWER / 10}:
    print(f"In blocks of consecutive rows: {shown(measure, "lower")}")
"""
    test, tested = _test(study, measure, test_k)
    code += _baseline(study, measure) + MISTAKES * study.target.is_classes + test
    of_shares = MEASURES[measure].of_shares
    return Body(lambda *_: code, (*searches, *tested), of_shares, min(k, len(study.target)))


def scalings(study: Study, measure: str, k: int, names: Sequence[str], shares: bool) -> Body:
    """Each scaling's score and, with `shares`, each feature's share of the raw distance."""
    k, titles = min(k, study.split.largest_k), CHOICES["scaling"][1]

    def code(source: ScriptData, _: bool) -> str:
        listing = "".join(
            f'    "{titles[one]}": {pipeline.scaler(source, one)},\n' for one in names
        )
        return f"""{definitions(study, measure)}\
scalers = {{
{listing}}}
for name, scaler in scalers.items():
    scores = validate(knn({k}, scaler))
    print(f"{{name}}: {name(measure)} {with_spread(measure)}")
{_baseline(study, measure)}{_shares_of_distance(source) * shares}"""

    searches = tuple(Search((k,), scaling=one) for one in names)
    return Body(code, searches, MEASURES[measure].of_shares)


def choosing_k(study: Study, measure: str, ks: Sequence[int], test_k: int | None) -> Body:
    listing = assign("ks", ks)
    if len(ks) > 8 and list(ks) == list(range(1, ks[-1] + 1, step := ks[1] - ks[0])):
        listing = f"ks = range(1, {ks[-1] + 1}{f', {step}' * (step > 1)})"
    own = "X_train, y_train" if study.split.scored.all() else "X_train[scored], y_train[scored]"
    common, (test, tested) = definitions(study, measure), _test(study, measure, test_k)
    answers = "voter.for_each(queries, voter.answer, ks)"
    if of_shares := MEASURES[measure].of_shares:
        answers = (
            "(voter.for_each(queries, voter.shares, ks) @ (voter.classes_ == positive)).round(12)"
        )
    one_by_one = f"""\
{listing}
validated = np.array([validate(knn(k)) for k in ks])
training = [scorer(knn(k).fit(X_train, y_train), {own}) for k in ks]
"""
    at_once = f'''\
def score_every_k(learnt, X, y):
    """One search of these training rows serves all the ks."""
    model = knn(1).fit(X_train.iloc[learnt], y_train.iloc[learnt])
    voter, queries = model[-1], model[:-1].transform(X)
    answers = {answers}
    return [measure(y, at_one_k) for at_one_k in answers.T]


{listing}
validated = np.transpose([
    score_every_k(learnt, X_train.iloc[asked], y_train.iloc[asked])
    for learnt, asked in {"telling(folds)" if "telling" in common else "folds"}
])
training = score_every_k(slice(None), {own})
'''
    ending = f"""\
for k, own, scores in zip(ks, training, validated):
    print(
        f"k = {{k}}: training {shown(measure, "own")},",
        f"cross-validated {with_spread(measure)}",
    )
means = validated.mean(axis=1)
best = means.{"max" if MEASURES[measure].sign > 0 else "min"}()
is_best = np.isclose(means, best, rtol={EQUAL}, atol=0)
print("Best k:", ks[is_best.argmax()])
{_baseline(study, measure)}{test}"""
    return Body(
        lambda _, is_plain: common + (one_by_one if is_plain else at_once) + ending,
        (Search(tuple(ks)), Search(tuple(ks), "training"), *tested),
        of_shares,
    )


def noise(result: NoiseResult) -> Body:
    study, keep, counts = result.study, result.keep, tuple(result.counts.tolist())
    prefix, draws = "noise ", len(result.survivors)
    while any(str(one).startswith(prefix) for one in study.features.names):
        prefix += "_"
    test = "f_classif" if study.target.is_classes else "f_regression"
    plain = f"""\
        keep = min({keep}, {result.narrowest} + count)  # no more than there are
        remedies = [
            "passthrough",
            SelectKBest({test}, k=keep),
            PCA(min(keep, {study.split.largest_k}), svd_solver="full"),
        ]"""
    carried = f"""\
        remedies = [
            "passthrough",
            Remedy("selection", {keep}, of_classes={study.target.is_classes}),
            Remedy("PCA", {keep}),
        ]"""

    def code(_: ScriptData, is_plain: bool) -> str:
        needs = "" if is_plain else source_of(remedies) + "\n\n"
        return f"""{needs}{definitions(study, result.measure)}\
{assign("counts", counts)}
for count in counts:
    scores = {{"no remedy": [], "feature selection": [], "PCA": []}}
    for draw in range({draws}):
        values = np.random.default_rng(draw).standard_normal((len(X_train), max(counts)))
        noise = pd.DataFrame(values[:, :count], index=X_train.index.sort_values())
        X_noisy = X_train.join(noise.rename(columns=lambda number: f"{prefix}{{number}}"))
{plain if is_plain else carried}
        for name, remedy in zip(scores, remedies):
            model = knn({result.k})
            model.steps.insert(-1, ("remedy", remedy))
            scores[name].append(validate(model, folds, X_noisy).mean())
    means = [f"{{name}} {shown(result.measure, "np.mean(each)")}" for name, each in scores.items()]
    print(f"{{count}} noise columns:", ", ".join(means))
"""

    return Body(code, (NoisySearch(result.k, keep, counts, draws),))


def classic() -> Body:
    code = f"""\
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
    searches = Search((FIRST_K,), "test", "none"), Search(CLASSIC_KS), Search(CLASSIC_KS, "test")
    return Body(lambda *_: code, searches)


def _baseline(study: Study, measure: str) -> str:
    if measure == "r2":
        return 'print("Baseline: 0.000")  # R2 is measured from the mean of the scored rows\n'
    dummy = "DummyClassifier()" if study.target.is_classes else "DummyRegressor()"
    score = shown(measure, f"validate({dummy}).mean()")
    return f'print(f"Baseline: {score}")\n'


def _test(study: Study, measure: str, k: int | None) -> tuple[str, list[Search]]:
    if k is None or not len(study.split.test):
        return "", []
    k = min(k, len(study.split.train))
    code = f"""
score = scorer(knn({k}).fit(X_train, y_train), X_test, y_test)
print(f"Test {name(measure)} at k = {k}: {shown(measure, "score")}")
"""
    return code, [Search((k,), "test")]


def _shares_of_distance(source: ScriptData) -> str:
    code = """
# A feature's share of the squared distance between two rows is its share of the variance.
variances = {}
for name, cells in X_train.dropna(axis=1, how="all").items():
"""
    numbers = "variances[name] = cells.fillna(cells.median()).var(ddof=0)"
    if "categorical" in source.kinds:
        numbers = f"""if name in categorical:
        variances[name] = pd.get_dummies(cells.fillna(cells.mode()[0])).var(ddof=0).sum()
    else:
        {numbers}"""
    return f"""{code}    {numbers}
for name, variance in variances.items():
    print(f"Share of the raw distance, {{name}}: {{variance / (sum(variances.values()) or 1):.1%}}")
"""
