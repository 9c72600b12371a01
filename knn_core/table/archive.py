"""Facts about a workbook's sheets that the library which loads their values does not give.

The library loads a sheet as one block up to its farthest cell, and copies a shared text into each
cell that uses it. So the limits can be checked only by finding that cell and measuring the text.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from xml.etree import ElementTree

from knn_core.support.checks import InputError
from knn_core.table.grid import MAX_SHEET_CELLS, check_bytes, check_sheet

# The tag of a row or a cell: its address, if it gives one, and then any formula and value.
TAG = re.compile(
    rb"""<(?:\w++:)?(?:row|(c))\b(?:(?=[^<>]*?\sr=["']([A-Za-z]{0,8})(\d{1,9})))?([^<>]*+)>"""
    rb"(?:\s*+<(?:\w++:)?f\b([^<]*+)(?:</[\w:]+>)?)?(?:\s*+<(?:\w++:)?v>([^<]*+)(?:</v></c>)?)?"
)
SHARED = re.compile(rb"<(?:\w++:)?si\b[^>]*+>")
MARKUP = re.compile(rb"<(?!!)[^>]*+>")  # but not CDATA, which is text
STYLE = re.compile(rb"""\ss=["'](\d+)""")
ARRAY_END = re.compile(rb'^(?=[^>]*"array")[^>]*:[A-Z]+(\d{1,7})"')
CELL_BYTES = 30  # what a repeated cell counts for, unpacked: about as much as one in .xlsx
ODS_SPACES = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}s"
ODS_COUNT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}c"
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Extent:
    """The cells of one sheet that hold anything. Rows count from 1 and columns from 0."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    text: int = 0  # the bytes of text that the library will copy into the cells
    # The rows of such cells, by column.
    percentages: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    uncomputed: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    merged: list | None = None  # their corners, from 0, where the library does not give them


def extents(data: bytes) -> dict[str, Extent]:
    """The extent of each sheet of an .xlsx or .ods file, by its name."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook")
    if archive.testzip():  # also catches a part that is larger than it claims
        raise zipfile.BadZipFile
    return _ods_extents(archive) if "content.xml" in archive.namelist() else _xlsx_extents(archive)


def check_together(sheets: list[Extent]) -> None:
    """The library loads every sheet of an .xls or .ods file as it opens it."""
    text = sum(sheet.text for sheet in sheets)
    for sheet in sheets:
        check_sheet(sheet.rows, sheet.columns, text)
    if (cells := sum(sheet.rows * sheet.columns for sheet in sheets)) > MAX_SHEET_CELLS:
        raise InputError(
            f"The sheets together span {cells:,} cells. The limit is {MAX_SHEET_CELLS:,}. Save "
            "the table in a separate file."
        )


def is_percent(number_format: str) -> bool:
    return "%" in re.sub(r'".*?"|[\\_].', "", number_format)  # in quotes, it is only a letter


def _xlsx_extents(archive: zipfile.ZipFile) -> dict[str, Extent]:
    parts = {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}

    def read(part: str) -> bytes:
        return archive.read(parts[part]) if part in parts else b"<absent/>"

    def elements(part: str, path: str) -> list[dict[str, str]]:
        return [found.attrib for found in ElementTree.fromstring(read(part)).iterfind(path)]

    def links(part: str, key: str) -> dict[str, str]:
        """The parts that one refers to, by the "Id" or the "Type" of each reference."""
        folder, name = posixpath.split(part)
        found = {}
        for link in elements(posixpath.join(folder, "_rels", f"{name}.rels"), "*"):
            target = link["Target"].replace("\\", "/").lower()
            path = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[link.get(key, "").split("/")[-1]] = path if path in parts else target
        return found

    book = links("", "Type").get("officeDocument", "xl/workbook.xml")
    if book.endswith(".bin") or not (sheets := elements(book, "{*}sheets/*")):
        raise InputError(
            "The file is a zip archive, but it is not an .xlsx or .ods workbook. Unpack it, or "
            "save the table as CSV or .xlsx."
        )
    styles, targets = links(book, "Type").get("styles", "xl/styles.xml"), links(book, "Id")
    formats = {"9": "0%", "10": "0.00%"}  # built in
    formats |= {form["numFmtId"]: form["formatCode"] for form in elements(styles, "{*}numFmts/*")}
    percent = {
        b"%d" % place
        for place, style in enumerate(elements(styles, "{*}cellXfs/*"))
        if is_percent(formats.get(style.get("numFmtId", ""), ""))
    }
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in elements(book, "{*}calcPr"))
    linked = links(book, "Type").get("sharedStrings", "")
    strings = read(linked if linked in parts else "xl/sharedstrings.xml")
    sizes = list(map(len, MARKUP.sub(b"", SHARED.sub(b"\0", strings)).split(b"\0")[1:]))
    found = {}
    for sheet in sheets:
        link = next((sheet[key] for key in sheet if key.endswith("}id")), "")
        found[sheet["name"]] = _xlsx_extent(read(targets.get(link, "")), percent, stale, sizes)
    return found


def _xlsx_extent(xml: bytes, percent_styles: set[bytes], stale: bool, sizes: list[int]) -> Extent:
    """`stale` says that the workbook asks for its formulas to be computed when it is opened.

    `sizes` are those of its shared texts.
    """
    extent, places, row, column, seen = Extent(), dict[bytes, int](), 0, -1, b""
    zeros, computed, array_ends = defaultdict[int, list[int]](list), set(), dict[int, int]()
    for tag in TAG.finditer(xml):
        is_cell, letters, number, attributes, formula, result = tag.groups()
        if not is_cell:
            row, column, seen = int(number) if number else row + 1, -1, b""
            continue
        if letters and letters not in places:
            places[letters] = sum((n - 64) * 26**at for at, n in enumerate(letters.upper()[::-1]))
        column = places[letters] - 1 if letters else column + 1
        if number != seen and number:
            row, seen = int(number), number
        if attributes[-1:] == b"/":  # it has only a format, and is not loaded
            continue
        extent.filled += 1
        if result and attributes.replace(b"'", b'"').find(b'"s"') > 0:
            extent.text += sizes[int(result)]
        if row > extent.rows or column >= extent.columns:
            extent.rows, extent.columns = max(extent.rows, row), max(extent.columns, column + 1)
        if percent_styles and (style := STYLE.search(attributes)) and style[1] in percent_styles:
            extent.percentages[column].append(row)
        if formula and (last := ARRAY_END.match(formula)):  # only its first cell has the formula
            array_ends[column] = int(last[1])
        if formula is None and not (array_ends and row <= array_ends.get(column, 0)):
            continue
        if result == b"0":
            zeros[column].append(row)
        elif result or b'"str"' in attributes or b'"inlineStr"' in attributes:  # text may be empty
            computed.add(column)
        else:
            extent.uncomputed[column].append(row)
    # XlsxWriter stores 0 for each formula, and leaves the rest to the spreadsheet.
    if stale:
        for column in zeros.keys() - computed:
            extent.uncomputed[column] += zeros[column]
    return extent


def _ods_extents(archive: zipfile.ZipFile) -> dict[str, Extent]:
    found, extent, merged, row = {}, Extent(), list[tuple](), 0
    sheets, percentages = [], []
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == ODS_TABLE + "table":
            sheets.append(replace(extent, merged=merged))
            found[element.get(ODS_TABLE + "name", "")] = sheets[-1]
            extent, merged, row = Extent(), [], 0
        elif element.tag == ODS_TABLE + "table-row":
            top, row, end = row, row + int(element.get(ODS_TABLE + "number-rows-repeated", 1)), 0
            for cell in element:
                start, end = end, end + int(cell.get(ODS_TABLE + "number-columns-repeated", 1))
                formula = ODS_TABLE + "formula" in cell.attrib
                if len(cell) or formula or any("value" in key for key in cell.attrib):
                    extent.rows, extent.columns = row, max(extent.columns, end)
                    extent.filled += (copies := (row - top) * (end - start))
                    if (kind := cell.get(ODS_TYPE)) == "percentage":
                        percentages.append(
                            (extent.percentages, range(start, end), range(top + 1, row + 1))
                        )
                    elif kind != "float":
                        extent.text += copies * _ods_text_size(cell)
                    if formula and not len(cell) and ODS_TYPE not in cell.attrib:
                        extent.uncomputed[start].append(row)
                    if span := cell.get(ODS_TABLE + "number-rows-spanned"):
                        merged.append(((top, start), (top + int(span) - 1, start)))
            element.clear()
    check_together(sheets)
    check_bytes(CELL_BYTES * sum(sheet.filled for sheet in sheets), "Unpacked, the workbook")
    for by_column, columns, rows in percentages:
        for column in columns:
            by_column[column] += rows
    return found


def _ods_text_size(cell: ElementTree.Element) -> int:
    """The text is in an attribute or else in paragraphs, where a run of spaces is only a count."""
    values = [value for key, value in cell.items() if key.endswith("-value")]
    spaces = sum(max(int(run.get(ODS_COUNT, 1)), 0) for run in cell.iter(ODS_SPACES))
    return len("".join(values or cell.itertext()).encode()) + spaces
