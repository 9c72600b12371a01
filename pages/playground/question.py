"""A teacher's question, which hides the map and the answer until a guess has been made.

The question travels in links, and who asked it and what was guessed never do. So whoever opens a
link, or comes back to a restarted server, finds the answer hidden.
"""

from dataclasses import dataclass, replace
from typing import Any

from knn_core.support.checks import InputError, as_numbers
from knn_core.support.wording import as_given, figures
from pages.playground import answer, shown
from pages.shared.figures import html, palette
from pages.shared.figures.html import Content, tag
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

LONGEST = 300  # characters
USUAL = "What will KNN predict for the query?"

QUESTION = Setting[dict[str, Any]]("question", {})  # its "text"


@dataclass(frozen=True)
class Attempt:
    question: object  # the very value of `QUESTION`: each opening of a link makes a new one
    author: bool = False
    typed: float | None = None  # a number that has not yet been committed to
    outcome: str = ""  # how the guess compared, once there is one


ATTEMPT = Setting[Attempt | None]("attempt", None, linked=False)


def hides_answer() -> bool:
    return watch(lambda: bool((attempt := _attempt()) and not attempt.outcome))


def is_guessing() -> bool:
    """Whether the answer is hidden from someone other than the question's author."""
    return watch(lambda: bool((one := _attempt()) and not (one.outcome or one.author)))


def ask(text: str = USUAL) -> None:
    QUESTION.set(question := {"text": text[:LONGEST]})
    ATTEMPT.set(Attempt(question, author=True))


def button() -> None:
    why = "Hide the answer from whoever opens your link, until they have guessed"

    def face() -> Content:
        return None if QUESTION.get() else html.button("Add a question", sends=None, title=why)

    html.show("ask", face, on_click=lambda _: ask(), width="content")


def command(sent: list[Any]) -> None:
    """What a button or a field of the card sends."""
    if not (attempt := _attempt()):
        return
    match sent:
        case [["text"], str(text)]:
            ask(text)
        case [["number"], typed]:
            number = as_numbers(float(typed), "guess").item() if typed else None
            ATTEMPT.set(replace(attempt, typed=number))
        case ["guess", guess] if not attempt.outcome:
            outcome = _compare(attempt.typed if guess is None else guess)
            ATTEMPT.set(replace(attempt, outcome=outcome))
        case ["hide"]:
            ATTEMPT.set(replace(attempt, outcome=""))
        case ["remove"]:
            QUESTION.set(None)


def card() -> list[html.Node]:
    """The question, with the choices or the outcome."""
    if not (attempt := watch(_attempt)):
        return []
    text = str(QUESTION.get().get("text", "")).strip()[:LONGEST] or USUAL
    asked = tag("p", text, kind="knn-asked")
    reply = tag("p", attempt.outcome, role="status") if attempt.outcome else _choices()
    if not attempt.author:
        close = html.button("Close", sends=["remove"], kind="knn-link")
        return [tag("div", asked, reply, close if attempt.outcome else None)]
    note = "Your link still hides the answer until a student guesses."
    actions = [html.button("Remove the question", sends=["remove"], kind="knn-link")]
    if attempt.outcome:
        actions.insert(0, html.button("Hide it again", sends=["hide"], kind="knn-link"))
    else:
        note = (
            "Write your question, and press Link. Students see this picture and these choices. "
            "They can change nothing, and get no map or answer, until they guess."
        )
        field = {"maxlength": LONGEST, "rows": 3, "data_sends": '["text"]'}
        asked = tag("textarea", text, aria_label="Your question", kind="knn-asked", **field)
    return [tag("div", tag("p", note, kind="knn-note"), asked, reply, tag("p", actions))]


def _attempt() -> Attempt | None:
    settings = workspace().settings
    question, attempt = settings.get(QUESTION.key), settings.get(ATTEMPT.key)
    if not (question and isinstance(question, dict)):
        return None
    return attempt if attempt and attempt.question is question else Attempt(question)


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
        number = tag("input", aria_label="Your guess", **field) if present else None
        choices = [number, html.button("Show the answer", sends=["guess", None])]
    return tag("div", tag("span", "Your guess:"), choices, kind="knn-choices")


def _compare(guess: float | None) -> str:
    drawing, k = shown.drawing(), shown.k()
    try:
        truth = answer.rank(drawing, shown.seen("query"), shown.rules(k)).explain(k).prediction
    except InputError:  # the playground's prompt gives the cause
        return "This picture has no answer to compare a guess with."
    if guess is None:
        raise InputError("Type your guess first.")
    if drawing.labels:
        said = f"You guessed {drawing.labels[int(guess)]}"
        if guess == truth:
            return f"{said}, and at k = {k:,} that is right."
        return f"{said}, but at k = {k:,} the answer is {drawing.labels[truth]}."
    said = f"You guessed {as_given(guess)}, and at k = {k:,} the answer is {figures(truth)}"
    if figures(guess) == figures(truth):
        return f"{said}: just right."
    way = "high" if guess > truth else "low"
    return f"{said}: you were {figures(abs(guess - truth), 3)} too {way}."
