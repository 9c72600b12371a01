"""Every figure on every page, tab and chapter has something to see, for classes and for values."""

import pytest

from tests import driver
from tests.browser import gestures
from tests.playground_driver import Playground

# A layer is hidden if it was given no marks. One that is shown must have painted some of them:
# marks that miss the axes are clipped, and leave it blank.
BLANK = """plots => plots.flatMap((plot) => {
    const name = plot.closest("[data-element]").dataset.element;
    const isPainted = (canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Uint32Array(data.buffer);
        return pixels.filter((pixel) => pixel !== pixels[0]).length >= 20;
    };
    const [map, ...layers] = plot.querySelectorAll(":scope > canvas");
    const blank = layers.filter((layer) => !layer.hidden && !isPainted(layer));
    if (blank.length) return blank.map((layer) => `${name}: layer ${layers.indexOf(layer)}`);
    const traces = [...plot.querySelectorAll(".trace path, .contour path")];
    const traced = traces.some((path) => path.getBBox().width > 0);
    return traced || [map, ...layers].some((layer) => !layer.hidden) ? [] : [`${name}: nothing`];
})"""


def blank_figures(page):
    """In every tab and section of this page. Also gives the number of figures that were seen."""
    for section in page.locator("details:not([open]) > summary", has_text="?").element_handles():
        section.click()
        gestures.finish(page)
    blank, seen = [], 0
    for _ in gestures.every_view(page):
        plots = page.locator(".knn-plot:visible")
        blank += plots.evaluate_all(BLANK)
        seen += plots.count()
    return blank, seen


@pytest.mark.parametrize("dataset", ["Breast cancer", "Diabetes"])
def test_every_figure_of_a_dataset_is_painted(visit, dataset):
    gestures.finish(page := visit("data"))
    gestures.choose(page, "Data", dataset)
    found = {"Your data": blank_figures(page)}
    for title in ("Scaling", "Choosing k", "Dimensions", "Playground", "KD-tree"):
        driver.go_to(page, title)
        found[title] = blank_figures(page)
    assert {title: blank for title, (blank, _) in found.items() if blank} == {}
    assert all(seen >= 2 for _, seen in found.values()), found


@pytest.mark.parametrize(("path", "least"), [("lesson", 20), ("images", 5), ("kd-tree", 2)])
def test_every_figure_with_its_own_data_is_painted(visit, path, least):
    blank, seen = blank_figures(visit(path))
    assert blank == [] and seen >= least


def test_a_canvas_of_values_is_painted(visit):
    playground = Playground(page := visit())
    playground.start_from("Hills", 100)
    playground.expand("for each k")
    assert blank_figures(page) == ([], 2)
    playground.press("Clear")
    page.get_by_label("Kind of points").select_option(label="Values on a line")
    driver.settle(page)
    for x in range(2, 9):
        playground.click(x, x)
    playground.shows(points=7)
    page.wait_for_selector(".knn-curve:not(.knn-stale)")
    assert blank_figures(page) == ([], 2)
