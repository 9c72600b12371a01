"""What the XML inside an .xlsx or .ods workbook tells, and the library that loads it does not.

A sheet is loaded as one block out to its farthest cell, so that cell must be found first.
"""

import io
import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from knn_core.support.checks import InputError
from knn_core.table.grid import check_bytes, check_shape

# A cell that has only a format is written as <c … />, and is not loaded.
CELL = re.compile(rb"""<(?:\w+:)?c\b(?=[^<>]*\sr=["']([A-Za-z]{1,8})(\d{1,9}))([^<>]*)(?<!/)>""")
STYLE = re.compile(rb"""\ss=["'](\d+)""")
FORMULA_ALONE = re.compile(
    rb"\s*<(?:\w+:)?f\b[^<]*(?:</[\w:]+>)?\s*(?:<(?:\w+:)?v ?(?:/>|></[\w:]+>))?\s*</(?:\w+:)?c>"
)
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Extent:
    """The cells of one sheet that hold anything. Rows count from 1 and columns from 0."""

    rows: int = 0
    filled: Counter[int] = field(default_factory=Counter)  # how many in each column
    percentages: Counter[int] = field(default_factory=Counter)
    uncomputed: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))

    def check(self) -> None:
        check_shape(self.rows, max(self.filled, default=-1) + 1)


def extents(data: bytes) -> dict[str, Extent]:
    """Each sheet's extent, by its name."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook")
    if archive.testzip():  # also catches a part that is larger than it claims
        raise zipfile.BadZipFile
    if "xl/workbook.xml" in archive.namelist():
        return _xlsx_extents(archive)
    if "content.xml" in archive.namelist():
        return _ods_extents(archive)
    raise InputError(
        "The file is a zip archive, not a workbook. Unpack it, or save the table as CSV or .xlsx."
    )


def _xlsx_extents(archive: zipfile.ZipFile) -> dict[str, Extent]:
    parts = {name.lower(): name for name in archive.namelist()}

    def elements(part: str, path: str) -> list[dict[str, str]]:
        if part not in parts:
            return []
        return [e.attrib for e in ElementTree.fromstring(archive.read(parts[part])).iterfind(path)]

    # Formats 9 and 10 are built in. In the others, a % in quotes is only a letter.
    formats = {"9", "10"} | {
        style["numFmtId"]
        for style in elements("xl/styles.xml", "{*}numFmts/*")
        if "%" in re.sub(r'".*?"|[\\_].', "", style["formatCode"])
    }
    styles = enumerate(elements("xl/styles.xml", "{*}cellXfs/*"))
    percent = {b"%d" % place for place, style in styles if style.get("numFmtId") in formats}
    links = {link["Id"]: link["Target"] for link in elements("xl/_rels/workbook.xml.rels", "*")}
    found = {}
    for sheet in elements("xl/workbook.xml", "{*}sheets/*"):
        target = links.get(next((sheet[key] for key in sheet if key.endswith("}id")), ""), "")
        part = parts.get("xl/" + target.lower().removeprefix("/").removeprefix("xl/"))
        found[sheet["name"]] = _xlsx_extent(archive.read(part) if part else b"", percent)
    return found


def _xlsx_extent(xml: bytes, percent_styles: set[bytes]) -> Extent:
    extent, columns = Extent(), dict[bytes, int]()
    has_formulas, last = re.search(rb"f[\s/>]", xml), None
    for cell in CELL.finditer(xml):
        letters, row, attributes = cell.groups()
        if row != last:
            extent.rows, last = max(extent.rows, int(row)), row
        if letters not in columns:
            columns[letters] = sum((n - 64) * 26**at for at, n in enumerate(letters.upper()[::-1]))
        extent.filled[column := columns[letters] - 1] += 1
        if percent_styles and (style := STYLE.search(attributes)):
            extent.percentages[column] += style[1] in percent_styles
        # A formula whose answer is empty text has the type "str".
        if has_formulas and FORMULA_ALONE.match(xml, cell.end()) and b'"str"' not in attributes:
            extent.uncomputed[column].append(int(row))
    return extent


def _ods_extents(archive: zipfile.ZipFile) -> dict[str, Extent]:
    """Every sheet is checked, since the library loads them all as it opens such a file."""
    found, extent, row = {}, Extent(), 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == ODS_TABLE + "table":
            extent.check()
            found[element.get(ODS_TABLE + "name", "")], extent, row = extent, Extent(), 0
        elif element.tag == ODS_TABLE + "table-row":
            row += int(element.get(ODS_TABLE + "number-rows-repeated", 1))
            end = 0
            for cell in element:
                start, end = end, end + int(cell.get(ODS_TABLE + "number-columns-repeated", 1))
                formula = ODS_TABLE + "formula" in cell.attrib
                if len(cell) or formula or any("value" in key for key in cell.attrib):
                    check_shape(row, end)
                    extent.rows = row
                    extent.filled.update(range(start, end))
                    if cell.get(ODS_TYPE) == "percentage":
                        extent.percentages.update(range(start, end))
                    if formula and not len(cell) and ODS_TYPE not in cell.attrib:
                        extent.uncomputed[start].append(row)
            element.clear()
    return found
