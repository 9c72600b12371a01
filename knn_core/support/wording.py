"""Numbers and lists as they are written in a sentence."""

import math
from collections.abc import Iterable


def figures(value: float, digits: int = 4) -> str:
    """A computed number to so many significant figures, but never fewer than its whole part."""
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(value))) if math.isfinite(value) else 0
    text = (
        f"{value:,.{max(digits - 1 - size, 0)}f}" if -5 < size < 12 else f"{value:.{digits - 1}e}"
    )
    return text.replace("-", "−")


def as_given(value: float) -> str:
    """A number that someone typed or measured, without the noise of its binary form."""
    return f"{value + 0.0:.12g}".replace("-", "−")


def formatted(value: float, spec: str) -> str:
    """A number in one of Python's formats, such as ",.2f", with a true minus sign and no −0."""
    return f"{value:z{spec}}".replace("-", "−")


def listed(items: Iterable[object], most: int = 5) -> str:
    """Such as "A", "A and B", "A, B and C", or the first few and how many more."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: object, most: int = 60) -> str:
    """Someone's own words in quotation marks, cut short if they are long."""
    words = " ".join(str(text).splitlines())
    return f"“{words if len(words) <= most else words[: most - 1] + '…'}”"
