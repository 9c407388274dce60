"""The course's data sets, and functions that read, split and save your own tabular data.

No function in this package accesses the network.
"""

from dimred_lib.datasets._tables.export import save_figure, save_table
from dimred_lib.datasets._tables.reader import load_table
from dimred_lib.datasets._tables.roles import SplitTable, describe_columns, split_table
from dimred_lib.datasets.loaders import (
    load_blood_cells,
    load_countries,
    load_faces,
    load_mnist,
    load_photo,
    load_state_of_the_union,
    load_wine,
    make_swiss_roll,
)

__all__ = [
    "SplitTable",
    "describe_columns",
    "load_blood_cells",
    "load_countries",
    "load_faces",
    "load_mnist",
    "load_photo",
    "load_state_of_the_union",
    "load_table",
    "load_wine",
    "make_swiss_roll",
    "save_figure",
    "save_table",
    "split_table",
]
