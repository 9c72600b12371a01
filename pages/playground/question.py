"""A teacher's question, which hides the map and the answer until a guess has been made.

Its author has it in her own state. Whoever opens her link gets it as a scene of its own, which
nothing can change before the guess.
"""

from dataclasses import replace
from typing import Any

from knn_core.support.checks import InputError, as_numbers
from knn_core.support.wording import as_given, figures
from pages.playground import answer, shown
from pages.shared.figures import html, palette
from pages.shared.figures.html import Content, tag
from pages.shared.session.settings import Setting
from pages.shared.session.state import Question
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

LONGEST = 300  # characters
USUAL = "What will KNN predict for the query?"

FIGURE = "playground"

TYPED = Setting[float | None]("typed-guess", None, of_data=True, linked=False)


def hides_answer() -> bool:
    space = workspace()
    return watch(lambda: bool((asked := space.state.question) and not asked.outcome))


def is_guessing() -> bool:
    """Whether the answer is hidden from someone other than the question's author."""
    space = workspace()
    return watch(lambda: space.is_locked)


def button() -> None:
    space = workspace()
    why = "Hide the prediction from the students who open your link, until they answer"

    def face() -> Content:
        if _asked() or watch(lambda: space.in_scene):
            return None
        return html.button("Add a question", sends=None, title=why)

    html.show("ask", face, on_click=lambda _: _set(Question(FIGURE, USUAL)), width="content")


def command(sent: list[Any]) -> None:
    """What a button or a field of the card sends."""
    if not (asked := _asked()):
        return
    is_author = not workspace().in_scene
    match sent:
        case [["text"], str(text)] if is_author:
            _set(Question(FIGURE, text[:LONGEST]))
        case [["number"], typed]:
            TYPED.set(as_numbers(float(typed), "answer").item() if typed else None)
        case ["guess", guess] if not asked.outcome:
            _set(replace(asked, outcome=_compare(TYPED.get() if guess is None else guess)))
        case ["hide"] if is_author:
            _set(replace(asked, outcome=""))
        case ["remove"] if is_author:
            _set(None)


def card() -> list[html.Node]:
    """The question, with the choices or the outcome."""
    space = workspace()
    if not (attempt := _asked()):
        return []
    text = attempt.text.strip()[:LONGEST] or USUAL
    asked = tag("p", text, kind="knn-asked")
    reply = tag("p", attempt.outcome, role="status") if attempt.outcome else _choices()
    if watch(lambda: space.in_scene):
        return [tag("div", asked, reply)]
    note = "Your link still hides the prediction until a student answers."
    actions = [html.button("Remove the question", sends=["remove"], kind="knn-link")]
    if attempt.outcome:
        actions.insert(0, html.button("Hide the prediction again", sends=["hide"], kind="knn-link"))
    else:
        note = (
            "Write your question, then press Link. Students see this picture and these choices. "
            "They must answer before they can see the prediction or change the picture."
        )
        field = {"maxlength": LONGEST, "rows": 3, "data_sends": '["text"]', "value": text}
        asked = tag("textarea", text, aria_label="Your question", kind="knn-asked", **field)
    return [tag("div", tag("p", note, kind="knn-note"), asked, reply, tag("p", actions))]


def _asked() -> Question | None:
    space = workspace()
    return watch(lambda: space.state.question)


def _set(question: Question | None) -> None:
    workspace().change(lambda state: replace(state, question=question))


def _choices() -> html.Node:
    drawing = shown.drawing()
    looks, present = palette.looks(drawing.labels), sorted(set(drawing.numbers.tolist()))
    choices: list[Content]
    if drawing.labels and present:
        choices = [
            html.button(html.swatch(looks[at]), drawing.labels[at], sends=["guess", at])
            for at in present
        ]
    else:
        field = {"type": "number", "step": "any", "data_sends": '["number"]'}
        number = tag("input", aria_label="Your answer", **field) if present else None
        choices = [number, html.button("Show the prediction", sends=["guess", None])]
    return tag("div", tag("span", "Your answer:"), choices, kind="knn-choices")


def _compare(guess: float | None) -> str:
    drawing, k = shown.drawing(), shown.k()
    try:
        truth = answer.rank(drawing, shown.seen("query"), shown.rules(k)).explain(k).prediction
    except InputError:  # the playground's prompt gives the cause
        return "KNN cannot make a prediction for this picture."
    if guess is None:
        raise InputError("Type your answer first.")
    if drawing.labels:
        given, predicted = drawing.labels[int(guess)], drawing.labels[truth]
        correct = guess == truth
    else:
        given, predicted = as_given(guess), figures(truth)
        correct = figures(guess) == predicted
    both = f"You answered {given}. At k = {k:,}, KNN predicts {predicted}."
    if correct:
        return f"{both} Your answer is correct."
    if drawing.labels:
        return both
    way = "high" if guess > truth else "low"
    return f"{both} Your answer is {figures(abs(guess - truth), 3)} too {way}."
