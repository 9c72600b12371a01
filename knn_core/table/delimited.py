"""Text files: bytes become text, and text becomes a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knn_core.support.checks import InputError
from knn_core.table.grid import HEAD, MAX_ROWS, Grid, check_shape, grid_of, joined

SPACES = " "  # stands for any run of spaces and tabs
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", SPACES: "spaces"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows Western",
    "cp1250": "Windows Central European",
    "cp1251": "Windows Cyrillic",
    "cp1253": "Windows Greek",
    "cp1254": "Windows Turkish",
    "cp1255": "Windows Hebrew",
    "cp1256": "Windows Arabic",
    "cp1257": "Windows Baltic",
    "mac_roman": "Mac Western",
    "cp850": "DOS Western",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
SAMPLE = 20_000
BLANK = b",;\t| \r\n"
NOT_TEXT = "The file is neither text nor an .xlsx workbook. Save the table as CSV or .xlsx."


def decode(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it came in."""
    # Left to try every encoding, detection often takes Western text for something else. Even
    # among these its ranking can err, so the strictest that fits is taken.
    tried = [encoding] if encoding else list(ENCODINGS)[:3]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=tried, threshold=np.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: tried.index(match.encoding), default=None)
    if match is None and b"\0" not in data[:SAMPLE]:
        names = " or ".join(ENCODINGS[name] for name in tried)
        raise InputError(f"The text is not {names}. Choose its encoding, or save it as UTF-8.")
    text = "" if match is None else str(match).removeprefix("\ufeff")
    start = text[:SAMPLE]
    if match is None or len(re.findall(r"[\x00-\x08\x0e-\x19]", start)) > 2 + len(start) / 50:
        raise InputError(NOT_TEXT)
    as_is = match.encoding == "utf_8" and not match.bom
    return data if as_is else text.encode(), match.encoding


def split(text: bytes, separator: str | None) -> tuple[Grid, str]:
    """The cells of some UTF-8 text, and what separated them."""
    first_line = 1
    if declared := re.match(rb'"?sep=([,;\t| ])"?[,;\t]*(\r\n|\r|\n)', text, re.IGNORECASE):
        separator, text, first_line = separator or declared[1].decode(), text[declared.end() :], 2
    text = _within_limits(text)
    sample = _sample(text)
    if sample.lstrip().startswith(("{", "[{", "[\n", "<?xml", "<!DOCTYPE", "<html", "%PDF")):
        raise InputError("The file is JSON, XML, a web page or a PDF. Save the table as CSV.")
    separator = separator or _sniff(sample)
    # R and some databases write a quote inside a quoted cell as \", not as "".
    escape = "\\" if re.search(rf'\\"[^{re.escape(separator)}\r\n"]', sample) else None
    # Titles and notes lie at the ends. Between them, a long file can usually be split quickly.
    start, stop = _after_lines(text, HEAD), text.rfind(b"\n", 0, max(len(text) - SAMPLE, 0)) + 1
    if not escape and start < stop and text.count(b'"', 0, start) % 2 == 0:
        middle = _split_regular(text, start, stop, separator, first_line + HEAD)
        if middle:
            head = grid_of(_records(text[:start], separator, None, first_line))
            tail = grid_of(_records(text[stop:], separator, None, middle.lines[-1] + 1))
            return joined([head, middle, tail]), separator
    return grid_of(_records(text, separator, escape, first_line)), separator


def _within_limits(text: bytes) -> bytes:
    """The text without the empty rows that spreadsheets leave below it, unless it is too long."""
    end = text.find(b"\n", len(text.rstrip(BLANK))) + 1
    text = text[:end] if 0 < end < len(text) - SAMPLE else text
    if text.count(b"\n") > MAX_ROWS and b'"' not in text:
        # With no quotes to hide a line break, each line that starts with a value is a row.
        letters = np.frombuffer(text, np.uint8)
        starts = letters[1:][letters[:-1] == ord("\n")]
        check_shape(len(starts.tobytes().translate(None, BLANK)), 0)
    return text


def _after_lines(text: bytes, count: int) -> int:
    return sum(len(line.encode()) for line in islice(_lines(text), count))


def _lines(text: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _sample(text: bytes) -> str:
    """The first whole lines: a few even if they are long, but no more than is quick to sniff."""
    lines, size = [], 0
    for line in _lines(text):
        lines.append(line.rstrip("\r\n")[:SAMPLE])
        size += len(lines[-1]) + 1
        if size > SAMPLE and len(lines) > 3:
            break
    return "\n".join(lines) + "\n"


def _sniff(sample: str) -> str:
    import clevercsv  # slow to import, and only a visitor with a file needs it

    lines = sample.replace("\0", "").split("\n")
    rows = [line + "\n" for line in lines if line.strip() and line[0] not in "#%@"]
    rows = rows if len(rows) > 1 else [line + "\n" for line in lines]
    try:
        dialect = clevercsv.Detector().detect("".join(rows[:20]), delimiters=SEPARATORS)
    except clevercsv.Error:
        dialect = None
    guess = dialect.delimiter if dialect and dialect.delimiter else ","
    # Titles, and columns lined up with extra tabs, can mislead it: prefer more regular rows.
    shapes = {separator: _regularity(rows, separator) for separator in SEPARATORS}
    share, width = shapes[guess]
    for rival, (its_share, its_width) in shapes.items():
        if its_share > max(share, 0.5) and (share < 0.5 or its_width == width):
            guess, share, width = rival, its_share, its_width
    lined_up = guess == "\t" and all("  " in row for row in rows) and shapes[SPACES][0] >= share
    if lined_up and shapes[SPACES][1] > width:
        return SPACES
    return "," if guess == SPACES and share <= 0.5 else guess


def _regularity(lines: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells above one, and that number."""
    widths = [len(row) for row in _reader(lines, separator)]
    width, count = max(Counter(widths).items(), key=lambda item: item[::-1], default=(0, 0))
    return (count / len(widths) if width > 1 else 0.0), width


def _reader(lines: Iterable[str], separator: str, **options: Any) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip().removeprefix("# ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def _records(
    text: bytes, separator: str, escape: str | None, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, however uneven the rows are."""
    source: list[str] = []  # the lines of the row being read

    def remembered() -> Iterator[str]:
        for line in _lines(text):
            source.append(line)
            yield line

    line = first_line
    try:
        for cells in _reader(remembered(), separator, escapechar=escape):
            if len(source) > 1:
                # A quote left open swallows the rows after it; a real line break passes this.
                list(_reader(source, separator, escapechar=escape, strict=True))
            if any(cells):
                yield line, cells
            line += len(source)
            source.clear()
    except csv.Error:
        raise InputError(
            f'Line {line} opens a quotation mark (") that is not closed where its cell ends, or '
            f"has a cell of more than {csv.field_size_limit():,} characters."
        ) from None


def _split_regular(text: bytes, start: int, stop: int, separator: str, line: int) -> Grid | None:
    """The same as `_records`, ten times faster, if each line is one row and all are as long."""

    def holds(*pieces: bytes) -> bool:
        return any(text.find(piece, start - 1, stop) >= 0 for piece in pieces)

    if separator == SPACES and holds(b"  ", b"\t", b"\n ", b"\n#", b" \n", b" \r"):
        return None
    if holds(b'"') and separator != SPACES and holds(separator.encode() + b' "', b'\n "'):
        return None
    _, cells = next(_records(text[start : text.find(b"\n", start)], separator, None, line), (0, []))
    names = [str(place) for place in range(len(cells))]
    lines = text.count(b"\n", start, stop)
    check_shape(0, len(names))
    if not names or lines * len(names) > stop - start:  # mostly blank lines
        return None
    batches, filled = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(text)[start:stop]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**22, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            batches.append(batch)
            filled += int(np.count_nonzero(pc.binary_length(batch[0]).to_numpy()))
            check_shape(filled, 0)
    except pa.ArrowInvalid:
        return None
    table = pa.Table.from_batches(batches)
    if len(table) != lines or table[-1][-1].as_py().endswith("\n"):  # a line break in a cell
        return None
    return Grid(table.columns, np.arange(lines) + line, np.full(lines, len(names)))
