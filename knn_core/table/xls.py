"""Facts about an .xls file's cells that the library which loads their values does not give."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, takewhile
from struct import unpack_from

import numpy as np
from olefile import OleFileIO

from knn_core.table.archive import Extent, check_together, is_percent
from knn_core.table.grid import DAMAGE, MAX_SHEET_CELLS, refusing_damage

# The kinds of record. MULRK holds several numbers of one row, and SST the shared texts.
FORMULA, EOF, FILEPASS, CONTINUE, BOUNDSHEET = 0x06, 0x0A, 0x2F, 0x3C, 0x85
MULRK, XF, SST, DIMENSIONS, NUMBER, RK, FORMAT = 0xBD, 0xE0, 0xFC, 0x200, 0x203, 0x27E, 0x41E
CELLS = {FORMULA, MULRK, NUMBER, RK, 0xFD, 0x204, 0x205}  # also LABELSST, LABEL and BOOLERR
# A LABELSST record is a cell with the number of a shared text. A search is quicker than a walk.
LABELSST = re.compile(rb"(?s)\xfd\0\x0a\0.{6}(.{4})")


def check_size(data: bytes) -> None:
    """Refuse a file past the limits, before the library loads all its sheets."""
    text, sheets = 0, []
    with suppress(*DAMAGE):  # the library will say what is wrong
        stream, is_recent = _stream(data)
        book = list(_records(stream, 0))
        if is_recent and all(kind != FILEPASS for kind, _ in book):  # else small, or encrypted
            sizes = np.fromiter(_sizes(book), int)
            used = np.frombuffer(b"".join(LABELSST.findall(stream)), "<u4")
            text = int(sizes[used[used < len(sizes)]].sum())
            starts = [unpack_from("<I", body)[0] for kind, body in book if kind == BOUNDSHEET]
            sheets = [_extent(stream, start, MAX_SHEET_CELLS // len(starts)) for start in starts]
    check_together([*sheets, Extent(text=text)])


def _extent(stream: bytes, start: int, harmless: int) -> Extent:
    """A sheet's stated size includes cells with only a format, so a large one is measured."""
    rows = columns = 0
    for kind, body in _records(stream, start):
        if kind == DIMENSIONS and math.prod(stated := unpack_from("<4xI2xH", body)) <= harmless:
            return Extent(*stated)
        if kind in CELLS:
            row, column = unpack_from("<HH", body)
            last = unpack_from("<H", body, -2)[0] if kind == MULRK else column
            rows, columns = max(rows, row + 1), max(columns, last + 1)
    return Extent(rows, columns)


def _sizes(book: list[tuple[int, bytes]]) -> Iterator[int]:
    """Each shared text's size as UTF-8. One that runs into the next record restates its width."""
    records = dropwhile(lambda record: record[0] != SST, book)
    bodies = (body for _, body in takewhile(lambda record: record[0] in (SST, CONTINUE), records))
    body, at = next(bodies, b""), 8
    while at + 3 <= len(body):
        letters, flags = unpack_from("<HB", body, at)
        at, size, formatting = at + 3, 0, 0
        if flags & 8:  # runs of fonts follow the letters
            at, formatting = at + 2, 4 * unpack_from("<H", body, at)[0]
        if flags & 4:  # and then a phonetic guide
            at, formatting = at + 4, formatting + unpack_from("<I", body, at)[0]
        while True:
            width, encoding = (2, "utf_16_le") if flags & 1 else (1, "latin_1")
            part = body[at : at + width * letters]
            size += len(part.decode(encoding, "replace").encode())
            if not (letters := letters - len(part) // width):
                break
            body = next(bodies)
            flags, at = body[0], 1
        yield size
        at += len(part) + formatting
        while body and at >= len(body):
            at, body = at - len(body), next(bodies, b"")


@refusing_damage("The number formats could not be read, so a cell shown as 45% counts as 0.45.")
def percentages(data: bytes, sheet: int) -> dict[int, list[int]]:
    """The rows that a sheet of an .xls file shows as percentages, by column.

    xlrd gives formats too, but slowly, and some damaged files make it fill the memory.
    """
    stream, is_recent = _stream(data)
    formats, styles, starts, found = {9: True, 10: True}, [], [], defaultdict[int, list[int]](list)
    for kind, body in _records(stream, 0):
        if kind == FORMAT:
            text = body[5 if is_recent else 3 :].replace(b"\0", b"").decode("latin_1")
            formats[unpack_from("<H", body)[0]] = is_percent(text)
        elif kind == XF:
            style, flags = unpack_from("<HH", body, 2)
            styles.append(0 if flags & 4 else style)  # a named style, which no cell refers to
        elif kind == BOUNDSHEET:
            starts.append(unpack_from("<I", body)[0])
    percent = {place for place, style in enumerate(styles) if formats.get(style)}
    if not percent:
        return found
    for kind, body in _records(stream, starts[sheet]):
        if kind in (NUMBER, RK, FORMULA, MULRK):
            row, first = unpack_from("<HH", body)
            for column, at in enumerate(range(4, len(body) - 2 if kind == MULRK else 5, 6), first):
                if body[at] + 256 * body[at + 1] in percent:
                    found[column].append(row + 1)
    return found


def _stream(data: bytes) -> tuple[bytes, bool]:
    """The file's records, and whether they are those of Excel 97 or later."""
    file = OleFileIO(io.BytesIO(data))
    is_recent = file.exists("Workbook")
    return file.openstream("Workbook" if is_recent else "Book").read(), is_recent


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while (head := unpack_from("<HH", stream, at))[0] != EOF:
        start, at = at + 4, at + 4 + head[1]
        yield head[0], stream[start:at]
