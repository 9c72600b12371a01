"""The visitor's split of the current data, and which test scores they have asked to see."""

from knn_core.scoring.study import Study
from pages.shared.session import data, jobs
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

FOLDS = Setting("folds", 5, lambda folds: min(max(int(folds), 2), 20))


def current_study() -> Study:
    """The current data with its test rows and folds: the same object on every page."""
    return jobs.result("Splitting the rows", Study.of, data.current_dataset(), FOLDS.get(), keep=3)


def reveal_test() -> None:
    """Ask for the test score of the current columns and settings."""
    _looks().add((_columns(), workspace().model))


def test_revealed() -> bool:
    """Whether the visitor has asked for the test score of these very columns and settings."""
    space, looks, columns = workspace(), _looks(), _columns()
    return watch(lambda: (columns, space.model) in looks)


def peeking_note() -> str:
    """A caution, once this table's test rows have been scored with other settings."""
    if (looks := len(_looks())) == 1 and not test_revealed():
        return "You have already scored the test rows once. A second look is no longer a fair test."
    if looks < 2:
        return ""
    return (
        f"You have now scored the test rows with {looks} different settings. Keeping the best of "
        "them would be choosing by test score, which flatters."
    )


def _looks() -> set[object]:
    file = data.current().file
    return workspace().data.looks.setdefault(hash(file.data) if file else data.chosen(), set())


def _columns() -> object:
    plan = data.current().plan
    roles = tuple((name, guess.choice) for name, guess in plan.roles.items())
    cells = plan.choices.orders, plan.choices.as_written
    return plan.target.choice, plan.task.choice, roles, cells, len(plan.table)
