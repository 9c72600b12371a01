"""What surrounds a stage: a question, its answers, and the buttons that move between scenes."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from knn_core.support.wording import as_given, counted
from pages.shared.classroom.viewer import Showing
from pages.shared.figures import html
from pages.shared.figures.html import Content, literal, tag
from pages.shared.session.questions import LONGEST_ANSWER, AnswerKey, Question
from pages.shared.session.slides import SlideList

MOST_NUMBERS = 6  # different ones in a tally


def title(scenes: SlideList, shown: Showing) -> Content:
    """While a question is open, the scene's own title is hidden: it could give the answer."""
    count, place = len(scenes.slides), shown.place
    words = "Question" if shown.is_concealed else shown.slide.title.strip() or "Figure"
    position = tag("span", f"{place + 1} of {count}", kind="knn-note") if count > 1 else None
    return tag("h1", literal(words), aria_live="polite"), position


def arrows(scenes: SlideList, place: int) -> Content:
    """The arrow keys and a clicker press these too."""
    last = len(scenes.slides) - 1
    ways = ("Previous", -1, place == 0), ("Next", 1, place == last)
    buttons = [
        html.button(label, sends=["step", step], data_step=step, disabled=at_end)
        for label, step, at_end in ways
    ]
    return buttons if last else None


def asked(question: Question) -> Content:
    return tag("p", literal(question.text), kind="knn-question-text")


def answer_form(key: AnswerKey, place: int, own: str | None) -> Content:
    if key.choices:
        buttons = [
            html.button(each, sends=[["answer", place], {"answer": each}], aria_pressed=each == own)
            for each in key.choices
        ]
        return tag("div", buttons, kind="knn-answers", role="group", aria_label="Your answer")
    # Even a number has a field for text, because a browser's number field drops a decimal comma.
    field: Any = {"aria_label": "Your answer", "maxlength": LONGEST_ANSWER, "autocomplete": "off"}
    typed = tag("input", name="answer", type="text", **field)
    form = html.form(typed, submit="Send", sends=["answer", place], data_key=place)
    if not (key.takes_number and key.tolerance):
        return form
    hint = f"Your answer can be up to {as_given(key.tolerance)} too high or too low."
    return form, tag("p", hint, kind="knn-note")


def answer_in(sent: Any) -> tuple[int, str]:
    """The scene's place and the answer, from what an `answer_form` sends."""
    match sent:
        case [["answer", int(place)], {"answer": str(typed)}]:
            return place, typed
    raise ValueError(sent)


def outcome(key: AnswerKey, own: str | None) -> Content:
    """The correct answer, and how her own compares with it."""
    said: list[Content] = []
    if own is not None:
        said += ["Your answer was ", html.bold(literal(own)), ". "]
    if own is not None and key.is_correct(own):
        said.append("That is correct.")
    elif key.written:
        said += ["The correct answer is ", html.bold(literal(key.written)), "."]
    return tag("p", said, role="status", kind="knn-outcome")


def tally(key: AnswerKey, answers: Iterable[str], is_revealed: bool, shows_bars: bool) -> Content:
    """How many gave each answer. Free text is only counted."""
    counts = Counter(answers)
    total = counts.total()
    summary = f"{counted(total, 'answer')}."
    if is_revealed and key.written and total:
        correct = sum(count for answer, count in counts.items() if key.is_correct(answer))
        summary = f"Correct: {correct:,} of {counted(total, 'answer')}."
    common = [answer for answer, _ in counts.most_common(MOST_NUMBERS)] if key.takes_number else []
    rows = [(answer, counts[answer]) for answer in key.choices or common]
    lines = [
        _tally_line(answer, count, total, is_revealed and bool(key.is_correct(answer)))
        for answer, count in rows
    ]
    if key.takes_number and (others := total - sum(count for _, count in rows)):
        lines.append(_tally_line("Other numbers", others, total, False))
    table = tag("table", tag("tbody", lines), kind="knn-tally", aria_label="The class's answers")
    return table if lines and shows_bars else None, tag(
        "p", summary, role="status", data_answers=total
    )


def texts(answers: Iterable[str]) -> Content:
    items = [tag("li", literal(answer)) for answer in answers]
    box = {"tabindex": 0, "aria_label": "The class's answers"}
    return tag("ul", items, kind="knn-texts", **box) if items else None


def _tally_line(answer: str, count: int, total: int, is_correct: bool) -> Content:
    name = tag("th", f"✓ {answer}" if is_correct else answer, scope="row")
    return tag("tr", name, tag("td", html.bar(count / max(total, 1))), tag("td", f"{count:,}"))
