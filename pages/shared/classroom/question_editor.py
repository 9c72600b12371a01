"""The fields in which a teacher writes a scene's question."""

from dataclasses import replace
from typing import Any

from knn_core.support.checks import InputError
from knn_core.support.wording import as_given
from pages.shared.classroom import previews
from pages.shared.figures.html import Content, tag
from pages.shared.session import questions
from pages.shared.session.questions import KINDS, AnswerKey, Question
from pages.shared.session.screen import to_json
from pages.shared.session.slides import Slide


def fields(place: int, question: Question | None) -> Content:
    def sends(name: str) -> str:
        return to_json(["question", place, name])

    def select(label: str, name: str, options: dict[str, str], value: str) -> Content:
        choices = [tag("option", words, value=key) for key, words in options.items()]
        return tag("label", label, tag("select", choices, value=value, data_sends=sends(name)))

    def text(label: str, name: str, value: str, **more: Any) -> Content:
        return tag("label", label, tag("textarea", value=value, data_sends=sends(name), **more))

    def number(label: str, name: str, value: float | None) -> Content:
        written = "" if value is None else as_given(value).replace("−", "-")
        field = tag("input", type="text", value=written, data_sends=sends(name))
        return tag("label", label, field)

    kinds = {"": "No question"} | KINDS
    made = [select("Kind of answer", "kind", kinds, question.kind if question else "")]
    if not question:
        return made
    made.append(
        text("Question", "text", question.text, maxlength=questions.LONGEST_QUESTION, autofocus="")
    )
    if question.kind == "choices":
        options = {"": "None: it is a poll"} | {each: each for each in question.choices}
        correct = AnswerKey.of(question, None).written
        made.append(
            text("Choices, one on each line", "choices", "\n".join(question.choices), rows=3)
        )
        made.append(select("Correct choice", "correct_choice", options, correct))
    if question.kind == "number":
        made.append(number("Correct number", "correct_number", question.correct_number))
        made.append(number("Tolerance (±)", "tolerance", question.tolerance))
    if question.kind == "query":
        made.append(
            number("Tolerance (±), if KNN predicts a number", "tolerance", question.tolerance)
        )
    box = tag(
        "input", type="checkbox", checked=question.shows_figure, data_sends=sends("shows_figure")
    )
    words = "Show the whole figure before the answer. Only its written result is then hidden."
    return [*made, tag("label", box, words, kind="knn-tick")]


def edited(slide: Slide, name: str, value: Any) -> Question | None:
    """The slide's question, with what was entered in one field."""
    question = slide.question or Question()
    match name:
        case "kind" if not value:
            return None
        case "kind" if value in KINDS:
            question = replace(question, kind=value)
            # This refuses a question about a prediction that the figure does not have.
            (key,) = previews.answer_keys([replace(slide, question=question)])
            return replace(question, tolerance=question.tolerance or key.usual_tolerance)
        case "text":
            return replace(question, text=str(value)[: questions.LONGEST_QUESTION])
        case "choices":
            return _with_choices(question, str(value))
        case "correct_choice":
            return replace(
                question, correct_choice=question.choices.index(value) if value else None
            )
        case "correct_number":
            return replace(question, correct_number=questions.read_number(value) if value else None)
        case "tolerance":
            return replace(question, tolerance=abs(questions.read_number(value or "0")))
        case "shows_figure":
            return replace(question, shows_figure=bool(value))
    raise ValueError(name)


def _with_choices(question: Question, lines: str) -> Question:
    """Too many or too long choices are kept as typed, for `Question.fault` to name."""
    if len(lines) > questions.LONGEST_TYPED_CHOICES:
        raise InputError(f"The choices can have {questions.LONGEST_TYPED_CHOICES:,} characters.")
    choices = tuple(filter(None, (" ".join(line.split()) for line in lines.splitlines())))
    correct = AnswerKey.of(replace(question, kind="choices"), None).correct
    place = None
    if correct in choices:
        place = choices.index(correct)
    elif len(choices) == len(question.choices):  # the correct choice is being reworded
        place = question.correct_choice
    return replace(question, choices=choices, correct_choice=place)
