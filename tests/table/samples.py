"""One small table, the ways in which people save it, and short ways to read it."""

import io
import zipfile

import openpyxl
import pandas as pd

from knn_core.table import Format, read_file, read_table

CLEAN = {
    "mass": [4325, 980, 77, 15300, 412, 1204000],
    "len": [1.5, 2.25, -3.5, 4.75, 0.5, 6.125],
    "kind": ["Bär", "Möwe", "Bär", "Möwe", "Möwe", "Bär"],
}
ROWS = [list(CLEAN), *(list(map(str, row)) for row in zip(*CLEAN.values(), strict=True))]


def read(text, **format):
    return read_file(text.replace(" / ", "\n").encode(), Format(**format))


def cells(table):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in table.items()}


def column(*values):
    """One column's cells as they are read, beside a second that keeps the table a table."""
    rows = "".join(f'"{value}",{"ab"[place % 2]}\n' for place, value in enumerate(values))
    return cells(read_table(f"v,kind\n{rows}".encode()))["v"]


def joined(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def shared_xlsx(count, text):
    """openpyxl writes each text in its own cell, where Excel would share it."""
    source, file = zipfile.ZipFile(io.BytesIO(saved(workbook(data=[[1]])))), io.BytesIO()
    rows = "".join(
        f'<row><c><v>{n}</v></c><c t="s"><v>{min(n, 1)}</v></c></row>' for n in range(count + 1)
    )
    parts = {name: source.read(name) for name in source.namelist()} | {
        "xl/sharedStrings.xml": f"<sst><si><t>t</t></si><si><r><t>{text}</t></r></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


PLAIN, HEAD, BODY = joined(), joined(rows=ROWS[:1]), joined(rows=ROWS[1:])
SAME_TABLE = {
    "commas": PLAIN,
    "semicolons and decimal commas": joined(";").replace(".", ","),
    "tabs and decimal commas": joined("\t").replace(".", ","),
    "spaces and decimal commas": joined(" ").replace(".", ","),
    "pipes": joined("|"),
    "lined up with spaces": "".join(f"{a:>9} {b:>8}  {c}\n" for a, b, c in ROWS),
    "a doubled tab": joined("\t").replace("980\t", "980\t\t"),
    "tabs and spaces mixed": joined(" ").replace("980 ", "980\t"),
    "numpy's header": "# " + joined(" "),
    "a commented header": "# " + PLAIN,
    "Windows line ends": joined(end="\r\n"),
    "doubled carriage returns": joined(end="\r\r\n"),
    "old Mac line ends": joined(end="\r"),
    "a DOS end mark": PLAIN + "\x1a",
    "a sep line": "sep=;\n" + joined(";"),
    "all quoted": joined(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "a space before quotes": joined(", ", rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "a title": "Animals of the north, counted in 2024, by hand, twice\n\n" + PLAIN,
    "a padded title": "Animals,,\n,,\n" + PLAIN,
    "a title over spaces": "A count of the animals of the north\n" + joined(" "),
    "export details": "Site:,North\nSamples:,6\nBy,Someone\n\n" + PLAIN,
    "many comments": "# a remark, of no importance\n" * 150 + PLAIN,
    "group names above": "size,,what\n" + PLAIN,
    "repeated group names above": "size,size,what\n" + PLAIN,
    "units": HEAD + "g,cm,\n" + BODY,
    "units in brackets": HEAD + "(g),(cm),(name)\n" + BODY,
    "descriptions": HEAD + "Body mass,Length of the beak,Which animal\n" + BODY,
    "a total": PLAIN + "1225094,11.625,Total\n",
    "a total with its word among numbers": PLAIN + "TOTAL,11.625,\n",
    "a total with no word": PLAIN + "1225094,11.625,\n",
    "a total and a mean": PLAIN + "\n1225094,11.625,Sum\n204182.3,1.94,Mean\n",
    "subtotals": joined(
        rows=[*ROWS[:4], ["5382", "0.25", "Subtotal"], *ROWS[4:], ["1219712", "11.375", "Subtotal"]]
    ),
    "footnotes": PLAIN + "\n* estimated\nSource: a survey, in spring, by post, of many\n",
    "two rows under the header": HEAD + "c,c,d\n,,class\n" + BODY,
    "a row count below": PLAIN + "(6 rows)\n",
    "a comment among rows": PLAIN.replace("77,", "# second day\n77,"),
    "two files joined": joined(rows=[*ROWS[:4], ROWS[0], *ROWS[4:]]),
    "empty rows and columns": joined(",,", ",\n,,,,,\n"),
    "commas after the rows only": HEAD + joined(end=",\n", rows=ROWS[1:]),
    "a comma after the header only": joined(end=",\n", rows=ROWS[:1]) + BODY,
    "Markdown": "| mass | len | kind |\n|---|:--|--:|\n"
    + "".join(f"| {' | '.join(row)} |\n" for row in ROWS[1:]),
    "a code fence": f"```csv\n{PLAIN}```\n",
    "accents stored apart": PLAIN.replace("ä", "a\u0308", 1),
    "a NUL after text": PLAIN.replace("Bär", "Bär\0", 1),
    "no-break spaces": PLAIN.replace("Möwe", "Möwe\u00a0", 1),
}
