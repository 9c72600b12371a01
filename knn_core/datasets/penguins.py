"""The Palmer penguins: the 342 of 344 that were measured, with readable column names."""

from importlib.resources import files

import pandas as pd

CREDIT = (
    "The Palmer penguins were measured by Kristen Gorman and the Palmer Station Long Term "
    "Ecological Research programme, and published by Allison Horst, Alison Hill and Kristen "
    "Gorman. The data is in the public domain (CC0)."
)


def penguin_table() -> pd.DataFrame:
    """Four measurements of each penguin, its island and its species."""
    with (files(__package__) / "penguins.csv").open("rb") as file:
        return pd.read_csv(file)
