import tomllib

from streamlit.testing.v1 import AppTest

from tests.driver import ROOT


def test_the_app_opens_on_the_playground():
    app = AppTest.from_string("from app import main\nmain()", default_timeout=120).run()
    assert not app.exception
    assert app.title[0].value == "KNN Explorer"


def test_the_defaults_keep_it_on_this_machine():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False
