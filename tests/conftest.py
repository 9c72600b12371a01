from functools import cache
from pathlib import Path

import pytest
import sklearn.linear_model  # noqa: F401 (it loads SciPy's own BLAS)
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest
from threadpoolctl import threadpool_limits

from pages.shared.session import memory

# Each AppTest would read the metadata of every installed package again.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """As in the app, whose jobs would otherwise fight for the cores."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def no_memory_limit():
    """The limit is on a server's whole process, and this one also holds what other tests left."""
    memory.SERVER = 2**50


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real files, which lies beside the checkout and is not part of it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real files in ../shared/data are absent")
    return folder


@pytest.fixture
def page_test():
    """Make an AppTest of one page's script, such as "scaling", not yet run."""
    return lambda name: AppTest.from_file(
        str(ROOT / "pages" / name / "page.py"), default_timeout=120
    )
