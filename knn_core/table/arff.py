"""Weka's ARFF files.

The parsers in SciPy and scikit-learn refuse much of what the specification allows, such as comments
after a value, so lines are split into tokens here by Weka's own rules.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import InputError
from knn_core.support.progress import checkpoint
from knn_core.table.grid import MAX_ROWS, Declared, Grid, check_shape, check_text

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\0- ,%{{}}]+")
BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({QUOTED}|[^,]*)")
NEEDS_TOKENS = re.compile(r"""[\0- '"%{]""")
TYPE = re.compile(r"(?i)(numeric|real|integer)(?:\[.*)?|string|date|relational|\{")
BLOCK = 100_000  # cells that are held as Python strings at one time
ROW = re.compile(rb"\n[\0-\t\v- ,]*+[^\n%]")  # the start of a line that is not blank or a comment
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# A year of two digits stays as written: strptime would put 68 a century after 69.
DATE_FIELDS = {"yyyy": "%Y", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
DATE_FIELDS |= {"HH": "%H", "mm": "%M", "ss": "%S"}


def is_arff(text: bytes) -> bool:
    return bool(re.match(rb"(?i)(?:\s*+[%#].*)*+\s*@(relation|attribute)\s", text))


def read_arff(text: bytes) -> Grid:
    file = io.BytesIO(text)
    source = enumerate((line.decode().removesuffix("\n") for line in file), 1)
    names, types, kinds = zip(*_attributes(source), strict=True)
    zeros = ["0" if kind.is_numbers else str((kind.categories or [""])[0]) for kind in kinds]
    cells, lines, lengths, weighted = list(names), [1], [len(names)], False
    blocks, size = list[pa.Array](), 0
    # Sparse rows make a large table of a small file, so they are counted before they are filled in.
    rows = islice(ROW.finditer(text, file.tell() - 1), MAX_ROWS + 1)
    check_shape(sum(1 for _ in rows), len(names), spare_rows=0)
    for number, line in source:
        if NEEDS_TOKENS.search(line) or len(row := line.split(",")) != len(names) or not line:
            if not (row := _tokens(line)):
                continue
            if len(row) > 3 and row[-3] == "{" and row[-1] == "}":
                row, weighted = row[:-3], True
            if row[0] == "{":
                row = _sparse_row(row, zeros, number)
                check_text(size := size + len("".join(row).encode()))
            else:
                # Weka would refuse an empty value, or a space outside quotes. Commas may suffice.
                row = row if len(row) == len(names) else _between_commas(line, row, len(names))
                row = list(map(_value, row))
            cells += row
        else:
            cells += ["" if cell == "?" else cell for cell in row] if "?" in line else row
        lines.append(number)
        lengths.append(len(row))
        if len(cells) > BLOCK:
            checkpoint()
            blocks.append(pa.array(cells, pa.string()))
            cells = []
    check_shape(len(lines) - 1, max(lengths))
    joined = pa.concat_arrays([*blocks, pa.array(cells, pa.string())])
    blocks.clear()
    grid = Grid.of(joined, np.array(lines), np.array(lengths))
    for place, written in enumerate(types):
        if written[0].lower() == "date" and len(written) > 1:
            grid.columns[place] = _iso_dates(grid.columns[place], _value(written[1]))
    notes = ("The weights of the rows were ignored.",) if weighted else ()
    return replace(grid, declared=kinds, notes=notes)


def _attributes(source: Iterator[tuple[int, str]]) -> Iterator[tuple[str, list[str], Declared]]:
    """Each attribute's name, the tokens of its type, and that type. Stops after the @data line."""
    found = False
    for number, line in source:
        keyword, *rest = _tokens(line) or [""]
        if keyword.lower() == "@data" and found:
            return
        if keyword.lower() != "@attribute":  # the relation's name, or KEEL's inputs and outputs
            continue
        start = next((at for at in range(1, len(rest)) if TYPE.fullmatch(rest[at])), None)
        if start is None:
            raise InputError(f"Line {number} does not give an attribute's name and its ARFF type.")
        if rest[start].lower() == "relational":
            raise InputError(
                f"Line {number} declares a relational attribute, which holds a table in each "
                "cell. KNN needs one value in each cell."
            )
        found, written = True, rest[start:]
        if written[0] == "{":
            kind = Declared.nominal(pa.array(map(_value, written[1:-1]), pa.string()))
        else:
            kind = Declared(is_numbers=written[0].lower() not in ("string", "date"))
        yield " ".join(map(_value, rest[:start])), written, kind
    raise InputError("The ARFF file needs @attribute lines and then a @data line.")


def _tokens(line: str) -> list[str]:
    tokens = TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _between_commas(line: str, tokens: list[str], width: int) -> list[str]:
    cells = [cell.strip() for cell in BETWEEN_COMMAS.findall(line)]
    return cells if len(cells) == width else tokens


def _value(token: str) -> str:
    """A token without its quotes. A bare question mark is missing; a quoted one is a value."""
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return "" if token == "?" else token
    if "\\" not in token:
        return token[1:-1]
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), token[1:-1])


def _sparse_row(tokens: list[str], zeros: list[str], number: int) -> list[str]:
    """A row such as {1 X, 3 Y}. A value that is left out is 0, or the first of the categories."""
    row = zeros.copy()
    try:
        for place, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            row[range(len(row)).index(int(place))] = _value(token)
    except ValueError:
        raise InputError(f"Line {number} is not a valid sparse row of ARFF.") from None
    return row


def _iso_dates(column: pa.Array, pattern: str) -> pa.Array:
    """Dates in the declared order of day and month, which then need not be guessed."""
    if "d" not in pattern or pattern.startswith("yyyy-MM"):
        return column
    fields = re.sub(r"(\w)\1*", lambda match: DATE_FIELDS.get(match[0], match[0]), pattern)
    dates = pc.strptime(column, fields.replace("'", ""), "s", error_is_null=True)
    if dates.null_count > pc.sum(pc.equal(column, "")).as_py() + 1:  # the name is no date
        return column
    return pc.coalesce(
        dates.cast(pa.timestamp("s") if "H" in pattern else pa.date32()).cast("string"), column
    )
