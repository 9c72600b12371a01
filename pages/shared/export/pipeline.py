"""The model, as a script's `knn(k)`: a scikit-learn pipeline."""

from knn_core.model import Model
from knn_core.voting import positive_class
from pages.shared.export.carried import sharing
from pages.shared.export.data import ScriptData
from pages.shared.export.literals import assign, source_of

MEDIAN = 'SimpleImputer(strategy="median")'
ENCODE = 'OneHotEncoder(handle_unknown="ignore", sparse_output=False)'
COMMONEST = 'SimpleImputer(strategy="most_frequent")'
# For each kind of column: the name of its step, and that step without gaps and with them.
STEPS = {
    "numeric": ("numbers", "scaler", f"make_pipeline({MEDIAN}, scaler)"),
    "binary": ("flags", "flag_scaler(scaler)", f"make_pipeline({MEDIAN}, flag_scaler(scaler))"),
    "one_hot": ("dummies", '"passthrough"  # not scaled', f"{MEDIAN}  # not scaled"),
    "categorical": (
        "categories",
        ENCODE,
        f"make_pipeline(\n        {COMMONEST},\n        {ENCODE},\n    )",
    ),
}
SHARE = '''\
def share(model, X):
    """The positive class's share of each vote, rounded so that equal shares rank as equal."""
    return (model.predict_proba(X) @ (model.classes_ == positive)).round(12)
'''
AT_THRESHOLD = """\
class ThresholdKNN(KNeighborsClassifier):
    def predict(self, X):
        return np.where(share(self, X) >= threshold * (1 - 1e-9), positive, negative)
"""
SHARING_AT_THRESHOLD = """\
class ThresholdSharing(SharingClassifier):
    def answer(self, query, ks):
        shares = (self.shares(query, ks) @ (self.classes_ == positive)).round(12)
        return np.where(shares >= threshold * (1 - 1e-9), positive, negative)
"""
INVERSE_SQUARE = '''\
def inverse_square(distances):
    """1/d², but points at distance zero share the whole vote."""
    exact = distances == 0
    return np.where(exact.any(axis=1, keepdims=True), exact, 1 / (distances + exact) ** 2)
'''
WEIGHTED = '''\
def weighted(step, weight):
    """A column's weight multiplies it last of all."""
    return make_pipeline(step, FunctionTransformer(lambda X: X * weight))
'''
FLAG_SCALER = '''\
def flag_scaler(scaler):
    """A yes/no column is scaled as if half its rows were 1, so a rare 1 is not stretched."""
    spread = 0.5 if isinstance(scaler, StandardScaler) else 1
    return FunctionTransformer(lambda X: X / spread)
'''
FILLED = '''\
def filled(names):
    """A column that is empty in the rows that are learnt from says nothing about who is near."""
    return lambda X: [name for name in names if X[name].notna().any()]
'''


def scaler(source: ScriptData, scaling: str) -> str:
    if scaling == "minmax" and source.off_centre:  # alone, it would round equal gaps apart
        return "make_pipeline(StandardScaler(with_std=False), MinMaxScaler())"
    names = {"standard": "StandardScaler()", "minmax": "MinMaxScaler()", "robust": "RobustScaler()"}
    return names.get(scaling, '"passthrough"')


def has_threshold(source: ScriptData, model: Model) -> bool:
    return model.threshold is not None and len(source.study.target.labels) == 2


def two_classes(source: ScriptData, model: Model) -> list[str]:
    """What a threshold, or a measure of shares, needs."""
    place = positive_class(source.study.target, model)
    lines = f"positive, negative = {source.label(place)!r}, {source.label(1 - place)!r}"
    lines += "  # places in `classes`\n" if source.needs_csv else "\n"
    if has_threshold(source, model):
        lines += f"threshold = {model.threshold!r}  # the share at which a row is called positive\n"
    return [lines, SHARE]


def sharing_voter(source: ScriptData, model: Model, k: object = "k") -> tuple[list[str], str]:
    """The definitions that the app's own vote needs, and the expression that makes it."""
    kind, other = "SharingClassifier", "SharingRegressor"
    if not source.study.target.is_classes:
        kind, other = other, kind
    parts = [source_of(sharing, without=other)]
    if has_threshold(source, model):
        kind, parts = "ThresholdSharing", [*parts, SHARING_AT_THRESHOLD]
    rules = {name: getattr(model, name) for name in ("metric", "weights", "ties")}
    chosen = [f', {name}="{rule}"' for name, rule in rules.items() if rule != getattr(Model, name)]
    return parts, f"{kind}({k}{''.join(chosen)})"


def plain_voter(source: ScriptData, model: Model) -> tuple[list[str], str]:
    """The same, for scikit-learn's vote."""
    kind = f"KNeighbors{'Classifier' if source.study.target.is_classes else 'Regressor'}"
    parts, options = [], "" if model.metric == "euclidean" else f', metric="{model.metric}"'
    if has_threshold(source, model):
        kind, parts = "ThresholdKNN", [AT_THRESHOLD]
    if model.weights == "distance":
        options += ', weights="distance"'
    elif model.weights == "distance_squared":
        parts.append(INVERSE_SQUARE)
        options += ", weights=inverse_square"
    if model.metric == "euclidean" and model.power:  # brute force loses a zero to rounding
        options += ', algorithm="ball_tree"'
    return parts, f"{kind}(k{options})"


def knn(source: ScriptData, model: Model, voter: str, fills: bool, widens: bool) -> list[str]:
    """`fills` asks for imputers, and `widens` for any columns after X's to be scaled too."""
    amounts = source.study.features.weights(model.feature_weights).tolist()
    weights = dict(zip(source.names, amounts, strict=False))
    is_weighted = set(amounts) != {1}
    parts = [FILLED] * source.has_empty_columns
    parts += [assign("feature_weights", weights) + "\n", WEIGHTED] * is_weighted
    if "binary" in source.kinds:
        parts.append(FLAG_SCALER)
    code, first = "", f"{MEDIAN}, scaler" if fills else "scaler"
    if parts or list(source.kinds) != ["numeric"]:
        code = "".join(
            f"    {STEPS[kind][0]} = {STEPS[kind][1 + fills]}\n" for kind in source.kinds
        )
        groups = _groups(source, is_weighted, widens)
        groups += [f"(scaler, lambda X: list(X)[{len(weights)}:])"] * widens
        listing = "".join(f"        {group},\n" for group in groups)
        code, first = f"{code}    columns = make_column_transformer(\n{listing}    )\n", "columns"
    definition = f'''\
def knn(k, scaler={scaler(source, model.scaling)}):
    """A pipeline, so that everything is learnt from the training part of each fold alone."""
{code}    return make_pipeline({first}, {voter})
'''
    return [*parts, definition]


def _groups(source: ScriptData, is_weighted: bool, in_order: bool) -> list[str]:
    """Each step with its columns. Their order settles a draw in feature selection."""
    chosen = "filled({})" if source.has_empty_columns else "{}"
    if not is_weighted:
        return [f"({STEPS[kind][0]}, {chosen.format(kind)})" for kind in source.kinds]
    kinds = ", ".join(f"({STEPS[kind][0]}, {kind})" for kind in source.kinds)
    names = "names" if in_order else "sorted(names, key=feature_weights.get)"
    return [
        f"""*[
            (weighted(step, weight), {chosen.format("list(alike)")})
            for step, names in [{kinds}]
            for weight, alike in groupby({names}, feature_weights.get)
        ]"""
    ]
