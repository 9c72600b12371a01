"""How a harder step begins: its question, the ideas that it needs, and what the reader can try."""

from pages.lesson import layout
from pages.shared.widgets import prose


def show(title: str, question: str, explanation: str, task: str) -> None:
    """All but the title are Markdown. On a wide screen, the task is beside the explanation."""
    layout.introduce(title, f"**{question}**")
    beside, first = layout.columns()
    with first:
        prose.paragraph(explanation)
    with beside:
        prose.paragraph(f"**Try it.** {task}")
