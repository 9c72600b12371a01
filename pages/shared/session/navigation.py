"""The app's pages, by their folders, in the order of the navigation."""

from typing import NamedTuple


class Page(NamedTuple):
    title: str
    path: str  # links hold it, so it never changes


PAGES = {
    "playground": Page("Playground", ""),
    "lesson": Page("Lesson: start here", "lesson"),
    "your_data": Page("Your data", "data"),
    "scaling": Page("Scaling", "scaling"),
    "choosing_k": Page("Choosing k", "choosing-k"),
    "dimensions": Page("Dimensions", "dimensions"),
    "images": Page("Images", "images"),
    "kd_tree": Page("KD-tree", "kd-tree"),
}
