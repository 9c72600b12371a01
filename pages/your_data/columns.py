"""The Columns tab: each column's weight, ranking and role, and whether neighbours are adjusted."""

from typing import Any

from knn_core.datasets import Plan
from knn_core.datasets.roles import CHOSEN, ROLES, SPLIT_ROLES
from knn_core.support.checks import InputError
from knn_core.support.wording import counted, quoted
from pages.shared.figures import html
from pages.shared.session.analysis import rankable
from pages.shared.session.data import change_plan
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model, set_model
from pages.shared.widgets import frame
from pages.your_data import neighbours, parts, rows, tuning_controls, weights
from pages.your_data.query import Query
from pages.your_data.scoring import Scoring

PER_PAGE, MOST_LEVELS = 30, 60
MEANINGS = {
    "numeric": "The column holds numbers, which are scaled.",
    "binary": "The column holds 0 for no and 1 for yes.",
    "category": "The column holds categories that have no order.",
    "ordered": "The column holds categories that have an order, from low to high.",
    "text": "The column holds sentences, which are compared by their words.",
    "multiple": "Each cell of the column can hold several answers.",
    "ignored": "The model does not use the column. It is still shown with its row.",
    "split": "The column marks the test rows.",
    "group": "The column names a group, such as a patient. A group's rows stay in the same fold.",
    "time": "The column gives the time. Later rows are then predicted from earlier rows.",
}

TICKED = Setting[frozenset[str]]("ticked-columns", frozenset(), of_data=True, linked=False)
FILTER = Setting("column-filter", "", of_data=True, linked=False)
START = Setting("first-column", 0, of_data=True, linked=False)
ORDERING = Setting("ordering", "", of_data=True, linked=False)


def show(loaded: Loaded, scoring: Scoring | None) -> None:
    left, right = frame.main_figure().columns([3, 2], gap="medium")
    with left:
        show_roles(loaded, with_weights=scoring is not None)
    if scoring:
        scoring.quick(scoring.rules)  # prepared now, so that the first drag is quick
        with right:
            query = Query(loaded, scoring)
            query.show_chooser()
            neighbours.show_answer(query)
            neighbours.show_table(query, features=0)


def show_roles(loaded: Loaded, with_weights: bool) -> None:
    plan, features = loaded.plan, {*loaded.prepared.X}
    numbers = {*rankable(loaded.prepared)} if with_weights else set()

    def command(sent: Any) -> None:
        _command(plan, features, numbers, sent)

    def table() -> html.Content:
        # In the order of the tuned weights, not of those being dragged, so that no bar moves.
        tuned = tuning_controls.tuned_weights()
        names = sorted(_matching(plan), key=lambda name: -tuned.get(name, -1))
        return _table(
            plan, names, features if with_weights and len(features) > 1 else set(), numbers
        )

    if with_weights and plan.has_target and plan.is_regression:
        html.show("adjust", _adjustment, on_click=command)
    html.show("roles", lambda: _toolbar(plan), on_click=command)
    html.show("order", lambda: _order(plan), on_click=command)
    html.show("columns", table, on_click=command)
    said = (
        "A larger weight makes a feature more important in the distance. A weight of 0 removes the "
        "feature. “Rank” replaces each value by its position in sorted order, so that very large "
        "values have less effect."
    )
    if plan.has_target:
        said += (
            f" The target is {quoted(plan.target.choice)}, {_because(plan.target.reason)}. "
            f"The task is {plan.task.choice}, {_because(plan.task.reason)}."
        )
    html.show("columns-key", html.tag("p", said), "note")


def _because(reason: str) -> str:
    return "because you chose it" if reason == CHOSEN else f"because {reason}"


def _matching(plan: Plan) -> list[str]:
    wanted = FILTER.get().strip().casefold()
    return [n for n, role in plan.roles.items() if wanted in n.casefold() or wanted == role.choice]


def _ticked(plan: Plan) -> list[str]:
    ticked = TICKED.get()
    return [name for name in plan.roles if name in ticked]


def _box(sends: object, label: str, checked: bool) -> html.Node:
    return parts.field(sends, label, "", type="checkbox", checked=checked)


def _adjustment() -> html.Content:
    label = "Adjust the neighbours"
    why = " A ridge regression corrects each neighbour's value for its difference from the query."
    box = _box("adjust", label, current_model(k=1).adjusted)
    return [html.tag("label", box, f" {label}."), html.tag("span", why, kind="knn-note")]


def _toolbar(plan: Plan) -> html.Content:
    ticked = _ticked(plan)
    find = parts.field("filter", "Find columns", FILTER.get(), placeholder="Find by name or role")
    buttons = [
        html.button(
            role,
            sends={"role": role},
            kind="knn-button knn-small",
            title=MEANINGS[role],
            disabled=True if not ticked or (role in SPLIT_ROLES and len(ticked) > 1) else None,
        )
        for role in ROLES
        if plan.has_target or role not in SPLIT_ROLES
    ]
    equal = parts.action("Equal feature weights", "equal") if weights.are_changed() else None
    said = "Change the role to:"
    return [
        html.tag("div", find, equal, kind="knn-row"),
        html.tag("div", html.tag("span", said), buttons, kind="knn-row"),
    ]


def _table(plan: Plan, names: list[str], weighted: set[str], numbers: set[str]) -> html.Content:
    ticked, amounts, ranked = TICKED.get(), weights.current(), current_model(k=1).ranked
    start = START.get() if START.get() < len(names) else 0

    lines = [
        [
            html.tag("label", _box({"tick": name}, name, name in ticked), name, kind="knn-name"),
            weights.bar(name, amounts.get(name, 1.0)) if name in weighted else "",
            _box({"rank": name}, f"Rank {name}", name in ranked) if name in numbers else "",
            _role(plan, name),
            html.tag("span", said := _about(plan, name), title=said, kind="knn-note"),
        ]
        for name in names[start : start + PER_PAGE]
    ]
    every = _box("all", "Select all", bool(names) and ticked.issuperset(names))
    first = html.tag("label", every, f" {counted(len(names), 'column')}")
    heads = [first, "Weight", "Rank", "Role", "Reason for the role"]
    return [html.table("The columns", heads, lines), parts.pager(start, PER_PAGE, len(names))]


def _role(plan: Plan, name: str) -> html.Content:
    role = plan.roles[name].choice
    if role != "ordered":
        return role
    label = f"Edit the order of {name}"
    return parts.text_button("ordered…", {"order": name}, aria_label=label)


def _about(plan: Plan, name: str) -> str:
    column, reason = plan.columns[name], plan.roles[name].reason
    said = [f"{reason[0].upper()}{reason[1:]}."]
    if missing := len(plan.table) - column.filled:
        said.append(f"It has {counted(missing, 'missing value')}.")
    first = dict.fromkeys(filter(None, map(rows.written, column.cells.array[:8])))
    if first:
        said.append(f"Examples: {', '.join([*first][:3])}.")
    return " ".join(said)


def _order(plan: Plan) -> html.Content:
    """An ordered column's values, each with the field that sets its position."""
    if (name := ORDERING.get()) not in plan.named("ordered"):
        return None
    order = plan.order(name)
    items = [
        html.tag(
            "label",
            parts.field(
                {"move": level}, f"Position of {level}", at, type="number", min=1, max=len(order)
            ),
            f" {level}",
        )
        for at, level in enumerate(order[:MOST_LEVELS], 1)
    ]
    said = f"The values of {quoted(name)} go from low to high. Change a number to move a value."
    if len(order) > MOST_LEVELS:
        said += f" The first {MOST_LEVELS} of {len(order):,} values are shown."
    return [
        html.tag("p", said, parts.action("Done", {"order": ""})),
        html.tag("div", items, kind="knn-row knn-order"),
    ]


def _command(plan: Plan, features: set[str], numbers: set[str], sent: Any) -> None:
    match sent:
        case [{"weigh": str(name)}, str(value)] if name in features:
            weights.drag(name, value)
        case [{"rank": str(name)}, bool(on)] if name in numbers:
            ranked = {*current_model().ranked}
            set_model(ranked=ranked | {name} if on else ranked - {name})
        case ["adjust", bool(on)] if plan.has_target and plan.is_regression:
            set_model(adjusted=on)
        case "equal":
            weights.change(features, 1)
        case ["filter", str(wanted)]:
            FILTER.set(wanted)
            START.set(0)
        case ["all", bool(on)]:
            TICKED.set(frozenset(_matching(plan) if on else ()))
        case [{"tick": str(name)}, bool(on)]:
            TICKED.set(TICKED.get() | {name} if on else TICKED.get() - {name})
        case {"start": int(start)}:
            START.set(max(start, 0))
        case {"role": str(role)} if names := _ticked(plan):
            change_plan(lambda now: _with_role(now, names, role))
            TICKED.set(None)
            ORDERING.set(names[0] if role == "ordered" else "")
        case {"order": str(name)}:
            ORDERING.set(name)
        case [{"move": str(level)}, str(place)]:
            change_plan(lambda now: _with_moved(now, ORDERING.get(), level, place))


def _with_role(plan: Plan, names: list[str], role: str) -> Plan:
    # There is one split, one group and one time, so a new one replaces the old one.
    replaced = plan.named(role) if role in SPLIT_ROLES else []
    return plan.with_roles(dict.fromkeys(replaced, "ignored") | dict.fromkeys(names, role))


def _with_moved(plan: Plan, name: str, level: str, place: str) -> Plan:
    if not place.isdecimal():
        raise InputError("A position must be a whole number. The lowest value has position 1.")
    order = [each for each in plan.order(name) if each != level]
    order.insert(max(int(place) - 1, 0), level)
    return plan.with_order(name, order)
