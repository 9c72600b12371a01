"""The end of a script: fit the model on every row, and predict a file named on the command line."""

from typing import Any, NamedTuple

from knn_core.datasets import BLANK, Dataset
from knn_core.model import Model
from knn_core.table.layout import ROW_NAMES
from knn_core.table.reading import Reading
from pages.shared.export import pipeline
from pages.shared.export.carried import new_rows
from pages.shared.export.carried.new_rows import Saved, Written
from pages.shared.export.data import ScriptData
from pages.shared.export.literals import source_of

FAR = '''\
def is_far(new):
    """Half a column's range beyond it, or under a tenth of its smallest amount."""
    names = {names}
    values, low, high = new[names], X[names].min(), X[names].max()
    margin, tiny = (high - low) / 2, (values > 0) & (values < low / 10)
    tiny &= (low > margin / 50) | (tiny.mean() > 0.5)
    return ((values < low - margin) | (values > high + margin) | tiny).any(axis=1)
'''
REFUSAL = """\
def predict_file(path):
    names = {names!r}
    raise ValueError(f"Only the app reads the ticks, dates or durations in {{names}}.")


if __name__ == "__main__" and len(sys.argv) == 2:
    try:
        predict_file(sys.argv[1])
    except ValueError as error:
        sys.exit(f"Cannot predict {{sys.argv[1]}}. {{error}}")
"""


def code(source: ScriptData, model: Model, k: int, shares_already: bool) -> list[str]:
    """New rows may tie where no known row did, so they always get the app's own vote."""
    if names := list(map(str, source.dataset.conversions)):
        return [REFUSAL.format(names=names)]
    parts, voter = pipeline.sharing_voter(source, model, k)
    swap = f'model.steps[-1] = ("knn", {voter})  # a new row may tie for the k-th place\n    '
    if shares_already:
        parts, swap = [], ""
    features, first = source.study.features, _first_reading(source.dataset)
    listing = "".join(
        f"    {name!r}: {_literal(_written(source.dataset, first, own))},\n"
        for name, own in zip(source.names, features.names, strict=False)
    )
    column = f"predicted {source.dataset.target}"
    is_classes, predicted, label = source.study.target.is_classes, "model.predict(new)", "label"
    if is_classes and source.needs_csv:
        predicted, label = f"[classes[label] for label in {predicted}]", "classes[label]"
    answers = f"    answers = pd.DataFrame({{{column!r}: {predicted}}}, new.index)\n"
    if is_classes:
        answers += f"""\
    for label, shares in zip(model.classes_, model.predict_proba(new).T):
        answers[f"share of {{{label}}}"] = shares
"""
    if numbers := " + ".join(kind for kind in source.kinds if kind != "categorical"):
        if not features.weights(model.feature_weights).all():
            numbers = f"[name for name in {numbers} if feature_weights[name]]"
        parts.append(FAR.format(names=numbers))
        answers += """\
    if is_far(new).any():
        answers["far outside the training data"] = is_far(new)
"""
    levels = dict(zip(features.categorical, features.levels, strict=True))
    blanks = {
        name: BLANK
        for name, own in zip(source.names, features.names, strict=False)
        if BLANK in levels.get(own, ())
    }
    keeping = ""
    if len(blanks) < len(features.names):
        keeping = '    new = new.dropna(how="all")  # an empty row gets a blank answer\n'
    if blanks:
        keeping += f"    new = new.fillna({blanks!r})\n"
    ending = f"""\
saved = {_literal(_saved(source.dataset, first))}
written = {{
{listing}}}


def predict_file(path):
    new = read_new_rows(path, saved, written)[list(X)]
    rows = range(len(new))
{keeping}    if gaps := new.isna().sum().sum():
        print("Missing cells, filled from the training rows:", gaps)
    model = knn({k})
    {swap}model.fit(X, y)
{answers}    return answers.reindex(rows).set_axis(range(1, len(rows) + 1))


if __name__ == "__main__" and len(sys.argv) == 2:
    try:
        answers = predict_file(sys.argv[1])
    except (OSError, ValueError, ImportError, csv.Error, zipfile.BadZipFile) as error:
        sys.exit(f"Cannot predict {{sys.argv[1]}}. {{error}}")
    print(f"\\nPredictions at k = {k}, from all {{len(X):,}} rows:")
    print(answers.to_string(float_format="{{:.10g}}".format))
"""
    heading = "# The rest predicts a file of new rows, if one is named on the command line.\n"
    return [heading, source_of(new_rows), *parts, ending]


def _first_reading(dataset: Dataset) -> Reading:
    return dataset.reading or Reading.outline_of(dataset.X)


def _saved(dataset: Dataset, first: Reading) -> Saved:
    precedent, encoding = first.precedent, first.format.encoding or "utf_8"
    others = tuple(name for name in precedent.kinds if name != dataset.target)
    orders = tuple(precedent.kinds), others, tuple(map(str, dataset.X))
    return Saved(
        precedent.separator or ",",
        encoding,
        () if precedent.has_header else tuple(dict.fromkeys(orders)),
        tuple(sorted(precedent.aside)),
        ROW_NAMES in precedent.kinds,
        precedent.has_empty_columns and not precedent.has_header,
    )


def _written(dataset: Dataset, first: Reading, name: Any) -> Written:
    kind, cells = first.precedent.kinds[str(name)], dataset.X[name]
    marks = kind.mark
    if not marks and (kind.is_numbers or name in dataset.numeric):
        commas = any(other.mark == "," for other in first.precedent.kinds.values())
        marks = ".," if commas or first.precedent.separator not in (",", None) else "."
    is_labels = name in dataset.categorical
    return Written(
        marks,
        kind.unit,
        tuple(dataset.missing_codes.get(name, ())),
        tuple(cells.cat.categories) if is_labels else (),
        is_labels and bool(cells.cat.ordered),
        "NA" in kind.labels,
        kind.size if kind.unit == "%" else 0,
    )


def _literal(record: NamedTuple) -> str:
    """A record's `repr`, without the fields that are as usual."""
    given = record._asdict().items()
    fields = [f"{name}={value!r}" for name, value in given if value != record._field_defaults[name]]
    return f"{type(record).__name__}({', '.join(fields)})"
