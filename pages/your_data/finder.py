"""Finding a row by its number, id or name."""

from knn_core.experiments.inspection import find_rows
from knn_core.support.checks import InputError, Ints
from knn_core.support.wording import counted, quoted
from pages.shared.figures import html
from pages.shared.session import jobs
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.your_data import parts, rows
from pages.your_data.state import choose_row, choose_table_row

MOST_MATCHES = 8

SOUGHT = Setting("sought-row", "", of_data=True, linked=False)


def field() -> html.Node:
    """A change sends the pair of "find" and the text, which is for `command`."""
    return parts.field("find", "Find a row", SOUGHT.get(), placeholder="Row number, id or name")


def command(loaded: Loaded, sent: object) -> None:
    """Choose the row that a click or the field asks for."""
    match sent:
        case {"row": int(row)}:
            choose_row(row)
        case {"place": int(place)}:
            choose_table_row(place)
        case ["find", str(wanted)]:
            _find(loaded, wanted)


def _find(loaded: Loaded, wanted: str) -> None:
    """Choose the first row that matches."""
    SOUGHT.set(wanted)
    if not wanted.strip():
        return
    if not len(found := _sought(loaded)):
        size = counted(len(loaded.table), "row")
        raise InputError(
            f"No row has the number, id or name {quoted(wanted)}. The table has {size}."
        )
    choose_table_row(int(found[0]))


def other_matches(loaded: Loaded) -> html.Content:
    """Links to the rows that match, if there are several. Each sends {"place": in the table}."""
    matches = _sought(loaded) if SOUGHT.get() else ()
    if len(matches) < 2:
        return None
    links = [[_link(int(place)), " "] for place in matches[:MOST_MATCHES]]
    more = "…" if len(matches) > MOST_MATCHES else ""
    return html.tag("p", f"{len(matches):,} rows match: ", links, more)


def _link(place: int) -> html.Node:
    number = f"{place + 1:,}"
    return parts.text_button(number, {"place": place}, aria_label=f"Explain row {number}")


def _sought(loaded: Loaded) -> Ints:
    return jobs.cached(_matches, loaded, tuple(rows.names_of(loaded)), SOUGHT.get(), keep=1)


def _matches(loaded: Loaded, names: tuple[str, ...], wanted: str) -> Ints:
    return find_rows(loaded.table[list(names)], wanted)
