"""Words that come in an order, such as low, medium and high."""

import re
from collections.abc import Sequence
from itertools import product

_MIDDLE = "medium|med|mid|middle|moderate|average|normal|neutral|neither.*|undecided"


def _both_ways(low: str, high: str) -> str:
    """A scale that runs out from a middle, each way by degrees."""
    degrees = ["(extremely|completely|extra|x) ?({})", "({})est", "(very|v|strongly|highly) ?({})"]
    degrees += ["{}", "(somewhat|slightly|fairly|rather|medium) ({})"]
    down, up = [how.format(low) for how in degrees], [how.format(high) for how in degrees[::-1]]
    return ", ".join(["none|no|zero", *down, _MIDDLE, *up])


# Each step of a scale is a pattern for the words that mean it.
SCALES = [
    scale.split(", ")
    for scale in (
        *(
            _both_ways(*ends.split("/"))
            for ends in (
                *("low/high", "small|little/large|big", "short/long|tall", "light/heavy"),
                *("slow/fast", "weak/strong", "easy/hard|difficult", "young/old"),
                *("cheap/expensive", "disagree/agree", "(dis|un)satisfied/satisfied"),
                *("unlikely/likely", "unhappy|sad/happy", "(un|not )important/important"),
                *("negative/positive", "worse/better"),
            )
        ),
        "terrible|awful, very (poor|bad), poor|bad, below average, fair, "
        f"{_MIDDLE}|ok|okay|acceptable|satisfactory, above average, good, v(ery)? ?good, great, "
        "excellent, outstanding",
        "never, (very )?rarely|seldom, occasionally, sometimes, often|frequently, "
        "very often|usually, always",
        "not at all, a little|slightly, somewhat, moderately, quite( a bit)?, very( much)?|a lot, "
        "extremely",
        "never, yearly|annually, quarterly, monthly, weekly, daily",
        "none|absent|normal, minimal|slight, mild|minor, moderate, severe|major, very severe, "
        "critical|extreme",
        "low, medium|normal, high, urgent, critical",
        "freezing, cold, cool, mild, warm, hot",
        "xxs, xs, s, m, l, xl, xxl|2xl, xxxl|3xl",
        "bronze, silver, gold, platinum, diamond",
        "novice, beginner|basic, intermediate, advanced, expert",
        "intern, entry( level)?, junior, mid( level)?, senior, lead, principal|executive",
        "first|1st, second|2nd, third|3rd, fourth|4th, fifth|5th",
        "zero|none, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
        ", ".join(f"((stage|grade) )?{step}" for step in ("i", "ii", "iii", "iv", "v")),
        "none, primary|elementary, secondary|high school, some college, associate('?s)?, "
        "college|tertiary|bachelor('?s)?, master('?s)?, phd|doctorate",
    )
]
_NUMBER = r"[$£€]?(\d+(?:\.\d+)?)"
_BAND = re.compile(
    rf"[\[(]?(<=?|≤|under|less than|up to)?(?:>=?|≥|over|more than)? ?{_NUMBER}"
    rf"(?: ?(?:-|–|to|,) ?{_NUMBER})?[\])]? ?(?:\+|or more|and over)?"
    r"(?: (?:year|month|hour|star)s?)?"
)


def usual_order(levels: Sequence[str]) -> tuple[str, ...] | None:
    """The levels from lowest to highest, if there are three or more and all are on one scale."""
    if not 3 <= len(levels) <= 20:
        return None
    words = [
        re.sub(r"[\s_]+|(?<=[a-z])-(?=[a-z])", " ", level.casefold()).strip() for level in levels
    ]
    # As in "1 - poor", or "low risk" beside "high risk".
    ending = " " + words[0].rpartition(" ")[2]
    cut = len(ending) if all(word.endswith(ending) for word in words) else 0
    bare = [re.sub(r"^\d+\W+(?=[a-z])", "", word[: len(word) - cut]) for word in words]
    for scale, spelt in product(SCALES, [words] if bare == words else [words, bare]):
        steps: list[int] = []
        for word in spelt:
            step = next((at for at, step in enumerate(scale) if re.fullmatch(step, word)), None)
            if step is None:
                break
            steps.append(step)
        if len(set(steps)) == len(words):
            return tuple(level for _, level in sorted(zip(steps, levels, strict=True)))
    return _bands(words, levels)


def _bands(words: list[str], levels: Sequence[str]) -> tuple[str, ...] | None:
    """Such as "under 18", "18-24" and "25+", which do not overlap. Plain 01, 02, 03 are codes."""
    plain = [re.sub(r"(?<=\d)k", "000", re.sub(r",(?=\d{3}\b)", "", word)) for word in words]
    found = [band for word in plain if (band := _BAND.fullmatch(word))]
    if len(found) < len(words) or all(word.isdigit() for word in words):
        return None
    spans = sorted(
        (-1.0 if band[1] else float(band[2]), float(band[3] or band[2]), not band[0].isdigit(), at)
        for at, band in enumerate(found)
    )
    ends = [end for low, high, *_ in spans for end in (low, high)]
    units = {re.sub(r".*(year|month|hour).*|.*", r"\1", word) for word in words} - {""}
    if ends != sorted(ends) or len(units) > 1:
        return None
    return tuple(levels[at] for *_, at in spans)
