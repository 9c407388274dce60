"""An exercise rules out calls, however they were imported."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from dimred_lib.exercises._engine.checker import check_answer, validate_sheet
from dimred_lib.exercises._engine.registry import Sheet, load_sheets

SHEET = load_sheets()["03-covariance"]
DEFINITION = "(D - D.mean(0)).T @ (D - D.mean(0)) / len(D)"
FORBIDDEN = [
    *("numpy.cov", "numpy.einsum", "numpy.matmul", "numpy.ndarray.dot", "numpy.linalg.svd"),
    *("pandas.DataFrame.cov", "scipy.special", "sklearn", "dimred_lib.PCA", "dimred_lib.methods"),
]
VIOLATIONS = [
    ("f = lambda D: np.cov(D.T, ddof=0)", "`numpy.cov`"),
    ("from numpy import cov as c\nf = lambda D: c(*[D.T], **{'ddof': 0})", "`numpy.cov`"),
    ("def f(D):\n from numpy import cov\n return cov(D.T, ddof=0)", "`numpy.cov`"),
    ("g = lambda X: np.cov(X, ddof=0)\nf = lambda D: g(D.T)", "`numpy.cov`"),
    ("from functools import partial\nf = partial(np.cov, rowvar=False, ddof=0)", "`numpy.cov`"),
    ("f = lambda D: next(map(np.cov, [D.T])) * (1 - 1 / len(D))", "`numpy.cov`"),
    ("f = lambda D: [g(D.T, ddof=0) for g in (np.var, np.cov)][1]", "`numpy.cov`"),
    ("f = lambda D: np.matmul((D - D.mean(0)).T, D) / len(D)", "`numpy.matmul`"),
    ("f = lambda D: (D - D.mean(0)).T.dot(D) / len(D)", "`numpy.ndarray.dot`"),
    ("def f(D):\n g = (D - D.mean(0)).T.dot\n return g(D) / len(D)", "`numpy.ndarray.dot`"),
    ("import pandas\nf = lambda D: pandas.DataFrame(D).cov(ddof=0)", "`pandas.DataFrame.cov`"),
    (f"from scipy.special import xlogy\nf = lambda D: {DEFINITION} + xlogy(0, 1)", "`xlogy` from"),
    ("from sklearn.covariance import empirical_covariance as f", "from `sklearn`, which you"),
    ("from dimred_lib.methods.covariance import covariance as f", "from `dimred_lib.methods`"),
    (f"import dimred_lib\nf = lambda D: dimred_lib.PCA(1) and {DEFINITION}", "`dimred_lib.PCA`"),
]
PERMITTED_SOURCES = [
    f"from numpy import cov\ndef f(D):\n  np.cov  # np.cov(D)\n  return {DEFINITION}",
    f"def f(D):\n  from dimred_lib import PCA\n  import sklearn\n  return {DEFINITION}",
    f"def cov(D):\n  return {DEFINITION}\nf = lambda D: cov(D)",
    "f = lambda D: np.corrcoef(D.T) * np.outer(D.std(0), D.std(0))",  # corrcoef calls np.cov.
    f"f = lambda D: {DEFINITION} + 0 * np.linalg.pinv(D).sum()",  # pinv calls np.linalg.svd.
    f"import pandas\nf = lambda D: pandas.DataFrame({DEFINITION})",
]


def check_source(source, forbidden=FORBIDDEN):
    namespace = {"np": np}
    exec(source, namespace)
    exercise = replace(SHEET.exercises["covariance"], forbidden=forbidden)
    return check_answer(SHEET, exercise, namespace["f"])


@pytest.mark.parametrize(("source", "expected_name"), VIOLATIONS)
def test_forbidden_call_is_named_on_every_check(source, expected_name):
    assert check_source(source, forbidden=()).passed
    for _ in range(2):
        result = check_source(source)
        assert not result.passed
        assert "The task rules out" in result.message and expected_name in result.message


@pytest.mark.parametrize("source", PERMITTED_SOURCES)
def test_unused_name_and_internal_call_are_permitted(source):
    result = check_source(source)
    assert result.passed, result.message


def test_wrong_answer_with_a_forbidden_call_is_told_both():
    summary = check_source("f = lambda D: np.cov(D.T)").message.partition("\n")[0]
    assert "rules out `numpy.cov`" in summary and "n − 1" in summary


def test_forbidden_package_is_not_imported(monkeypatch):
    monkeypatch.delitem(sys.modules, "wave", raising=False)
    assert check_source(f"f = lambda D: {DEFINITION}", ["wave", "wave.open"]).passed
    assert "wave" not in sys.modules


def test_monitoring_stops_after_an_interrupt():
    with pytest.raises(KeyboardInterrupt):
        check_source("def f(D):\n  raise KeyboardInterrupt")
    assert "dimred_lib.exercises" not in map(sys.monitoring.get_tool, range(6))


def test_invalid_declaration_is_rejected(monkeypatch):
    sheet = Sheet(SHEET.notebook_path)
    monkeypatch.setattr("dimred_lib.exercises._engine.checker.load_sheets", dict)
    sheet.exercises["covariance"] = replace(sheet.exercises["covariance"], forbidden=["np.cov"])
    with pytest.raises(ValueError, match=r"got 'np\.cov'"):
        validate_sheet(sheet)
    with pytest.raises(TypeError, match="must be a list"):
        replace(sheet.exercises["covariance"], forbidden="numpy.cov")
