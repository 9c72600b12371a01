"""After any action, what is on the screen is what is undone, shared and restored."""

import os

import numpy as np
import pytest

from pages.playground import own_data
from pages.shared.session import data
from pages.shared.session.navigation import PAGES
from tests.pages.actions import actions, screen
from tests.pages.playground_visitor import Player
from tests.pages.test_analysis import LOANS
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

STEPS = 8
SEED = int(os.environ.get("KNN_TEST_SEED", 0))
# What is ticked, typed into a search or paged through belongs to the tab, and is in no link.
OF_THE_TAB = ("roles", "columns", "order", "choose-row", "mistakes", "kd-buttons", "kd-clock")
OF_THE_TAB += ("outliers", "teach")
MIXED = LOANS.assign(
    leak=LOANS["class"].map({"late": "called"}),
    note=[f"{kind} payer wrote to us {n} times this year" for n, kind in enumerate(LOANS["class"])],
    tick=np.where(LOANS["age"] > 0, "x", ""),
).rename(columns={"class": "paid"})
CASES = [(page, "iris") for page in PAGES] + [
    ("your_data", "breast cancer"),
    ("your_data", "diabetes"),
    ("your_data", "drawn points"),
    ("your_data", LOANS),
    ("playground", LOANS),
    ("your_data", MIXED),
    ("choosing_k", "drawn points"),
]
# These begin with no target.
UNLABELLED = [("your_data", "iris"), ("your_data", MIXED), ("scaling", "wine")]
CASES += UNLABELLED


class Anyone(Player):
    def __init__(self, page, table="wine"):
        Visitor.__init__(self, page, table)


def work(state):
    return state.table, state.analyses, state.canvas.drawing


@pytest.mark.parametrize("case", range(len(CASES)), ids=lambda case: f"{CASES[case][0]}-{case}")
def test_undo_a_reload_a_restart_and_a_link_all_agree_with_the_screen(case):
    random, (page, table) = np.random.default_rng([SEED, case]), CASES[case]
    visitor, done, steps = Anyone(page, table), [], 0
    if case >= len(CASES) - len(UNLABELLED):
        visitor.do(data.choose_target, None)
    while len(done) < STEPS or not steps:
        options = actions(visitor, random)
        name, act = options[random.integers(len(options))]
        before, shown_before = visitor.space.state, screen(visitor, OF_THE_TAB)
        last = visitor.space.history.to_undo
        done.append(name)
        act()
        after, shown = visitor.space.state, screen(visitor, OF_THE_TAB)

        if work(after) != work(before) or (visitor.space.history.to_undo or last) != last:
            steps += 1
            assert visitor.undo().space.state.analysis == before.analysis, done
            assert screen(visitor, OF_THE_TAB) == shown_before, done
            assert visitor.undo("redo").space.state == after, done

        whole = screen(visitor)
        assert screen(visitor.load(page)) == whole and visitor.space.state == after, done

        if after.private_tables:
            continue
        if page == "playground":  # why a choice of columns was refused belongs to the tab
            visitor.do(own_data.COLUMNS.set, None).do(own_data.NOT_DRAWN.set, None)
            shown = screen(visitor, OF_THE_TAB)
        assert screen(visitor.restarted(), OF_THE_TAB) == shown, done
        assert screen(Anyone(page).open_link(visitor.link()), OF_THE_TAB) == shown, done
