"""Which points the tree holds, and the leaf size."""

from knn_core.support.checks import InputError
from pages.kd_tree.cloud import Cloud, data_cloud, drawn_cloud
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls, frame

LEAF_SIZE = Setting("kd-leaf-size", 0)
AXES = {
    "Horizontal axis": Setting("kd-Across", "", of_data=True),
    "Vertical axis": Setting("kd-Up", "", of_data=True),
}


def cloud(of_data: bool, scaling: str) -> Cloud:
    if not of_data:
        space = workspace()
        canvas = watch(lambda: space.canvas)
        return jobs.cached(drawn_cloud, canvas.drawing, canvas.query, keep=1)
    dataset = current_dataset()
    if len(dataset.numeric) < 2:
        raise InputError("This picture needs two numeric features, and this data has fewer.")
    columns = tuple(dataset.numeric[at] for at in frame.pick_columns(dataset.numeric, AXES, (0, 1)))
    return jobs.cached(data_cloud, dataset, columns, scaling, keep=2)


def leaf_size(count: int) -> int:
    """Offer only the sizes for which the diagram has room to show every leaf."""
    sizes = {2**power: f"Up to {2**power}" for power in range(10) if count / 2**power <= 80}
    usual = next(size for size in sizes if count / size <= 20)
    return controls.choose("Points per leaf", LEAF_SIZE, sizes, usual, width=200)
