"""A teacher's list of scenes, for a lecture or a homework.

A slide holds its scene as the text of a link, so it opens wherever and whenever that link does.
"""

from dataclasses import asdict, dataclass
from typing import Any

from knn_core.support.checks import InputError
from pages.shared.session.navigation import PAGES
from pages.shared.session.questions import Question

MOST_SLIDES = 60
LONGEST_TITLE = 120  # characters
LONGEST_LINKS = 400_000  # characters in all, since an address can hold the whole list


@dataclass(frozen=True)
class Slide:
    title: str
    page: str  # its folder
    link: str  # what follows `#scene=`
    question: Question | None = None


@dataclass(frozen=True)
class SlideList:
    title: str = ""
    slides: tuple[Slide, ...] = ()

    def __post_init__(self) -> None:
        if len(self.slides) > MOST_SLIDES:
            raise InputError(f"A list can have up to {MOST_SLIDES} scenes.")
        if sum(len(slide.link) for slide in self.slides) > LONGEST_LINKS:
            raise InputError("The scenes of this list have too many points. Make two lists.")
        if max(map(len, [self.title, *(slide.title for slide in self.slides)])) > LONGEST_TITLE:
            raise InputError(f"A title can have up to {LONGEST_TITLE} characters.")

    def finished(self, only: int | None = None) -> "SlideList":
        """The list, or only its scene at one place. InputError names an unfinished question."""
        places = range(len(self.slides)) if only is None else [only]
        for place in places:
            if (question := self.slides[place].question) and question.fault:
                raise InputError(f"Scene {place + 1} is unfinished. {question.fault}")
        return SlideList(self.title, tuple(self.slides[place] for place in places))

    def record(self) -> dict[str, Any]:
        return {"title": self.title, "scenes": [asdict(slide) for slide in self.slides]}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "SlideList":
        """Raises one of the errors that `record.checked` catches."""
        return cls(str(record["title"]), tuple(map(_slide_from, record["scenes"])))


def _slide_from(record: dict[str, Any]) -> Slide:
    if record["page"] not in PAGES:
        raise ValueError
    question = Question.from_record(record["question"]) if record["question"] else None
    return Slide(str(record["title"]), record["page"], str(record["link"]), question)
