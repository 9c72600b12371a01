"""Text files: bytes become text, and text becomes a grid."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.kernels.compiling import kernel
from knn_core.support.checks import InputError, Ints
from knn_core.support.wording import listed, quoted
from knn_core.table.cells import flags, matches
from knn_core.table.grid import HEAD, MAX_ROWS, Grid, check_shape
from knn_core.table.precedent import Precedent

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
SPACE, TAB, NEWLINE, QUOTE, BACKSLASH = b' \t\n"\\'
# Characters that remain in the cells when a row is split at the wrong separator.
LEFTOVERS = r'[;\t|"]|\D,\S|,[^\d ]|,$|  |^[\d.-]+ [\d.-]+$'
# One name above "1,5" or "Jo Smith" heads one column, which is not to be cut in two.
ONE_COLUMN = rb"[^,;\t|\n]+(\n-?\d+(,\d+)?)+|[^ ,;\t|\n]+(\n[^\d ,;\t|\n]+( [^\d ,;\t|\n]+)?)+"
CONTROLS = r"[\x00-\x08\x0e-\x19]"
NOT_TEXT = "The file is neither text nor a workbook. Save the table as CSV or .xlsx."


def decode(data: bytes, encoding: str | None, earlier: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it came in: if unclear, that of an earlier file."""
    start = data[:SAMPLE]
    if encoding is None and earlier == "utf_16" and b"\0" in start:
        encoding = earlier
    legacy = earlier if earlier and not earlier.startswith("utf") else None
    # Left to try every encoding, detection often takes Western text for something else. Even
    # among these its ranking can err, so the strictest that fits is taken.
    tried = [encoding] if encoding else ["utf_8", "utf_16", legacy or "cp1252"]
    if encoding == "utf_16" and not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        # Digits and separators have one zero byte each, which shows the order of the bytes.
        data = (BOM_UTF16_BE if start[::2].count(0) > start[1::2].count(0) else BOM_UTF16_LE) + data
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=tried, threshold=np.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: tried.index(match.encoding), default=None)
    if match is None and b"\0" not in start:
        names = " or ".join(ENCODINGS[name] for name in tried)
        raise InputError(f"The text is not {names}. Choose its encoding, or save it as UTF-8.")
    text = "" if match is None else str(match).removeprefix("\ufeff")
    if match is None or len(re.findall(CONTROLS, text[:SAMPLE])) > 2 + min(len(text), SAMPLE) / 50:
        raise InputError(NOT_TEXT)
    found = legacy if legacy and not encoding and data.isascii() else match.encoding
    lines = text.encode()
    # Python's csv module, carelessly used on Windows, ends each line with two carriage returns.
    if "\r" in text:
        for end in (b"\r\r\n", b"\r\n", b"\r"):
            lines = lines.replace(end, b"\n")
    return lines, found


def describe_decoding(text: bytes, encoding: str) -> str:
    """A sentence with the words that a wrong encoding would most spoil, if there are any."""
    if encoding == "utf_8" or not (first := re.search(rb"[\x80-\xff]", text)):
        return ""
    sample = text[max(first.start() - 30, 0) :][:SAMPLE].decode(errors="ignore")
    words = dict.fromkeys(word for word in re.split(r'[\0- ,;|"]', sample) if not word.isascii())
    worst = sorted(words, key=lambda word: -sum(letter > "\x7f" for letter in word))[:3]
    return (
        f"The text is not UTF-8, so it was read as {ENCODINGS[encoding]}. It then contains "
        f"{listed(quoted(word, 30) for word in worst)}. If that is wrong, choose another encoding."
    )


def split(text: bytes, separator: str | None, precedent: Precedent | None) -> tuple[Grid, str]:
    """The cells of some decoded text, and what separated them."""
    if declared := re.match(rb'"?sep=([,;\t| ])"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        separator, text = separator or declared[1].decode(), text[declared.end() :]
    if re.match(rb"\s*({|\[[{\n]|<\?xml|<!DOCTYPE|<html|%PDF)", text[:SAMPLE]):
        raise InputError("The file is JSON, XML, a web page or a PDF. Save the table as CSV.")
    separator = separator or _find_separator(text, precedent)
    if precedent:  # an empty row among new rows keeps its place, unlike those below them
        end = text.find(b"\n", len(text.rstrip(b",;\t| \n")))
        if end >= 0:
            text = text[: end + 1]
    cells, lines, lengths, unclosed = _cells(text, separator, keep_empty=precedent is not None)
    if unclosed:
        raise InputError(
            f'Line {unclosed} opens a quotation mark (") that is not closed where its cell ends.'
        )
    check_shape(len(lengths), lengths.max(initial=0))
    return Grid.of(cells, lines, lengths), separator


def _find_separator(text: bytes, precedent: Precedent | None) -> str:
    head = text.lstrip(b"\n")[: 2**20].decode(errors="ignore").encode().splitlines()[:HEAD]
    guess = _most_regular(head)
    if precedent is None:
        return guess
    # One row or one column shows little, so the first file's names and separator count for more.
    first, sample = precedent.separator or guess, b"\n".join(head)
    several = not precedent.has_header and len(precedent.kinds) > 2
    if several and _cells(sample, first)[2].max(initial=0) < 2:
        first = guess
    return max(
        [first, guess, *SEPARATORS],
        key=lambda one: precedent.recognises(pc.unique(_cells(sample, one)[0]).to_pylist()),
    )


def _most_regular(head: list[bytes]) -> str:
    """The separator with the most rows of one width, the fewest leftovers, and the most cells."""
    rows = [line for line in head if line.strip() and line[0] not in b"#%@"]
    sample = b"\n".join((rows if len(rows) > 1 else head)[:100])
    if re.fullmatch(ONE_COLUMN, b"\n".join(head)):
        return "\t"
    scores, widths, regular, messy = {}, {}, {}, {}
    for separator in SEPARATORS:
        cells, _, lengths, _ = _cells(sample, separator)
        widths[separator] = width = np.bincount(lengths[lengths > 1], minlength=1).argmax()
        if width:
            some = cells[:2000]
            is_quoted = flags(pc.match_substring(some, separator))
            leftovers = (matches(some, LEFTOVERS) & ~is_quoted).mean()
            regular[separator], messy[separator] = (
                (lengths == width).mean(),
                leftovers * width > 0.5,
            )
            scores[separator] = regular[separator] * (1 - 0.5 * leftovers) * (1 - 0.4 / width)
            if not (lengths[0] == width or lengths[0] == width - 1 > 1):  # R's header is one short
                scores[separator] *= 0.7
    # Any sentence has spaces, as may the labels between tabs, so spaces need better evidence.
    if SPACES in scores and regular[SPACES] <= 0.5:
        del scores[SPACES]
    elif SPACES in scores and widths["\t"] not in (0, widths[SPACES]):
        scores[SPACES] *= 0.8

    def is_beaten(one: str) -> bool:
        """Many cells do not make up for leftovers in most rows, as when a sentence is cut up."""
        others = [other for other in scores if other != one and regular[other] >= regular[one]]
        return messy[one] and any(one == SPACES or not messy[other] for other in others)

    return max(scores, key=lambda one: (not is_beaten(one), scores[one]), default=",")


def _cells(
    text: bytes, separator: str, keep_empty: bool = False
) -> tuple[pa.Array, Ints, Ints, int]:
    """All cells in order, each row's line and length, and the line of a quote left open, or 0."""
    if separator == SPACES:
        text = re.sub(rb"(?m)^# ", b"", text) if b"#" in text else text
        text = text.replace(b"\t", b" ")
    # R and some databases write a quote inside a quoted cell as \", not as "".
    backslashes = re.search(rb'\\"[^%b\n"]' % separator.encode(), text[:SAMPLE])
    source = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    letters, ends = np.empty(len(source), np.uint8), np.zeros(len(source) + 1, np.int32)
    lines, lengths = np.empty((2, min(len(source), MAX_ROWS + HEAD + 1)), np.int64)
    escape = BACKSLASH if backslashes else QUOTE
    count, rows, unclosed = _scan(
        source, ord(separator), escape, keep_empty, letters, ends, lines, lengths
    )
    cells = pa.StringArray.from_buffers(count, pa.py_buffer(ends), pa.py_buffer(letters))
    return cells, lines[:rows], lengths[:rows], unclosed


@kernel
def _scan(
    text: np.ndarray,
    separator: int,
    escape: int,
    keep_empty: bool,
    letters: np.ndarray,
    ends: np.ndarray,
    lines: Ints,
    lengths: Ints,
) -> tuple[int, int, int]:
    """Copy each cell into `letters`, noting where it `ends`. The text ends with a newline.

    The libraries that take uneven rows and count lines are several times slower than this.
    """
    at, line, size, cells, rows, last = 0, 1, 0, 0, 0, len(text) - 1
    while at <= last and rows < len(lines):
        lines[rows], first, more = line, cells, True
        while more:
            while text[at] == SPACE or (text[at] == TAB and separator != TAB):
                at += 1
            if separator == SPACE and text[at] == NEWLINE:
                at += 1
                break
            if text[at] == QUOTE:
                at, opened = at + 1, line
                while at < last and (text[at] != QUOTE or text[at + 1] == QUOTE):
                    at += text[at] == QUOTE or (text[at] == escape and at + 1 < last)
                    line += text[at] == NEWLINE
                    letters[size] = text[at]
                    at, size = at + 1, size + 1
                closed = at < last
                at += closed
                # An unclosed quote would absorb the following rows. A line break in a properly
                # quoted cell passes this check.
                if line > opened and not (closed and text[at] in (separator, NEWLINE)):
                    return cells, rows, opened
            while text[at] != separator and text[at] != NEWLINE:
                letters[size] = text[at]
                at, size = at + 1, size + 1
            more, at, cells = text[at] != NEWLINE, at + 1, cells + 1
            ends[cells] = size
        if size == ends[first] and not keep_empty:
            cells = first
        else:
            lengths[rows], rows = cells - first, rows + 1
        line += 1
    return cells, rows, 0
