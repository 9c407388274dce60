"""The names, signatures and attributes of the released API, which saved notebooks depend on."""

import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dimred_lib
from dimred_lib import LLE, NMF, PCA, TruncatedSVD, datasets
from dimred_lib.course import cli

SIGNATURES = Path(__file__).with_name("signatures.txt").read_text("utf-8").splitlines()
SPECTRUM_ATTRIBUTES = "components_ explained_variance_ explained_variance_ratio_ singular_values_"
FITTED_ATTRIBUTES = {
    PCA: f"{SPECTRUM_ATTRIBUTES} mean_ n_components_ inverse_transform partial_fit",
    TruncatedSVD: f"{SPECTRUM_ATTRIBUTES} inverse_transform",
    NMF: "components_ reconstruction_err_ cost_history_ n_iter_ inverse_transform",
    LLE: "embedding_ reconstruction_error_ n_neighbors_",
}
COMMAND_OPTIONS = {
    "start": ["--copy-only"],
    "grade": ["--out", "--sheets", "--timeout", "--memory", "--jobs"],
    "sheets": [],
    "site": ["--only"],
    "refresh": [],
}


def format_signature(function, released_signature):
    """Format the parameters without annotations, and a function as a default by its name.

    An optional keyword-only parameter that was added after the release breaks no call, and is
    omitted.
    """
    released_names = re.findall(r"\w+", released_signature)
    parameters = [
        p
        for p in inspect.signature(function).parameters.values()
        if p.name in released_names or p.kind is not p.KEYWORD_ONLY or p.default is p.empty
    ]
    text = str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))
    for parameter in parameters:
        if inspect.isfunction(parameter.default):
            text = text.replace(repr(parameter.default), parameter.default.__name__)
    return text


def iter_public_modules(package=dimred_lib):
    """Yield the modules that have no private component in their path, except for the command."""
    yield package
    for info in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if not info.name.startswith("_") and info.name != "course":
            yield from iter_public_modules(import_module(f"{package.__name__}.{info.name}"))


@pytest.mark.parametrize("line", SIGNATURES, ids=lambda line: line.partition("(")[0])
def test_released_name_is_exported_with_its_signature(line):
    qualified_name, parenthesis, parameters = line.partition("(")
    module_name, _, name = qualified_name.rpartition(".")
    module = import_module(module_name)
    assert name in module.__all__
    value = getattr(module, name)
    if parenthesis:
        assert format_signature(value, parameters) == parenthesis + parameters
        assert hasattr(module, "__path__") or value.__module__ == module_name, "it is an alias"


def test_every_public_module_declares_its_api():
    for module in iter_public_modules():
        assert hasattr(module, "__all__") or hasattr(module, "__path__"), module.__name__
        for name in getattr(module, "__all__", []):
            assert hasattr(module, name), f"{module.__name__}.{name}"


@pytest.mark.parametrize("estimator_class", FITTED_ATTRIBUTES)
def test_fitted_estimator_has_released_attributes(estimator_class):
    model = estimator_class(2).fit(np.random.default_rng(0).random((40, 4)))
    names = ["fit_transform", "transform", *FITTED_ATTRIBUTES[estimator_class].split()]
    assert [name for name in names if not hasattr(model, name)] == []


def test_table_functions_return_released_fields(tmp_path):
    path = tmp_path / "table.csv"
    pd.DataFrame({"name": list("abcd"), "x": [1.5, 2, 4, 3], "y": [3, 1.5, 2, 7]}).to_csv(
        path, index=False
    )
    table = datasets.load_table(path)
    assert list(table.attrs["notes"]) == []
    columns = set(datasets.describe_columns(table).columns)
    assert columns >= {"role", "gaps", "distinct", "negative"}
    split = datasets.split_table(table)
    names = ["numbers", "labels", "others", "notes", "beside"]
    assert [name for name in names if not hasattr(split, name)] == []


@pytest.mark.parametrize("command", COMMAND_OPTIONS)
def test_command_has_released_options(command, capsys):
    with pytest.raises(SystemExit) as exit_info:
        cli.main([command, "--help"])
    assert exit_info.value.code == 0
    words = capsys.readouterr().out.split()
    assert [option for option in COMMAND_OPTIONS[command] if option not in words] == []
