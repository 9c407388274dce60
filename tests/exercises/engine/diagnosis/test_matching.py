"""A known mistake or a note is shown only where the evidence supports it."""

import re

import numpy as np
import pytest

from dimred_lib.exercises import check
from dimred_lib.exercises._engine.registry import map_exercises_to_sheets
from dimred_lib.exercises.exercise import Case, Mistake
from tests.support.exercises import check_against


def check_variant(name, replacements):
    return check(name, map_exercises_to_sheets()[name].build_variant(name, replacements))


@pytest.mark.slow
def test_omitted_regulariser_is_not_taken_for_a_misplaced_one():
    message = check_variant("lle_weight_matrix", {" + reg * np.trace(G) * np.eye(K)": ""}).message
    assert "reg" in message and "every entry" not in message


def test_nan_from_another_origin_matches_no_known_mistake():
    result = check_variant("basis_with_gaps", {"~np.isnan(D)": "D != np.nan"})
    assert not result.passed and "times 0" not in result.message


def test_nan_is_traced_to_its_operation_and_line():
    def compute_logarithm(D):
        return np.log(-np.cov(D.T))

    message = check("covariance", compute_logarithm).message
    assert "logarithm of a negative number" in message and "return np.log(" in message


@pytest.mark.parametrize(("failing_values", "has_note"), [([1], True), ([1, 2], False)])
def test_note_is_shown_only_if_every_ordinary_case_passes(tmp_path, failing_values, has_note):
    cases = [Case(1, note="This case is special."), Case(2), Case(3)]
    result = check_against(
        tmp_path, "f = lambda x: x", lambda x: x * (x not in failing_values), inputs=lambda _: cases
    )
    assert not result.passed and ("special" in result.message) == has_note


def test_counterexample_shows_a_small_difference():
    message = check_variant("covariance", {"len(D)": "len(D) + 1e-4 * np.cos(Dc.T @ Dc)"}).message
    actual, expected = re.search(r"yours\[\d, \d\] is (\S+), not (\S+)\.", message).groups()
    assert 0 < abs(float(actual) - float(expected)) < 1e-3
    assert "round" not in message


def test_only_a_close_answer_on_paper_gets_advice_on_rounding():
    assert "significant figures" in check("curse_on_paper", (0.32, 0.88, 625)).message
    assert "significant figures" not in check("curse_on_paper", (0.77, 0.8784, 625)).message


@pytest.mark.parametrize(
    ("answer", "is_matched"),
    [((0.7, 3, 9.9), True), ((0.7, 8, 2.5), True), ((0.5, 6, 9.9), False), ((0.9, 3, 9.9), False)],
)
def test_first_of_two_errors_on_paper_is_named_unless_it_is_a_small_integer(
    tmp_path, answer, is_matched
):
    mistakes = [Mistake("It is known.", (0.7, 3, 2.5), (0.5, 6, 2.5))]
    message = check_against(tmp_path, "f = (0.5, 3, 2.5)", answer, mistakes=mistakes).message
    assert (message == "It is known. A later part of your answer is wrong too.") == is_matched


@pytest.mark.parametrize("has_mistake", [False, True])
def test_none_for_one_case_gets_its_note_or_a_known_mistake(tmp_path, has_mistake):
    def search_below_three(x):
        return next((k for k in range(3) if k >= x), None)

    cases = [Case(1), Case(2), Case(3, note="This is the largest input.")]
    mistakes = [Mistake("The loop stops early.", lambda x: x if x < 3 else None)] * has_mistake
    message = check_against(
        tmp_path, "f = lambda x: x", search_below_three, inputs=lambda _: cases, mistakes=mistakes
    ).message
    if has_mistake:
        assert message == "The loop stops early."
    else:
        assert "largest input" in message and "`None` for some inputs only" in message


def test_ignored_parameter_does_not_block_a_known_mistake():
    def centre_both(DV, DtU, mu, V, U):
        return DV - DV.mean(axis=0), DtU - DtU.mean(axis=0)

    assert "does not centre D" in check("centred_products", centre_both).message


def test_parameter_that_a_right_version_ignores_is_not_reported(tmp_path):
    fields = {
        "inputs": lambda _: [Case(x, 2 * x) for x in (0.3, 0.7, 1.9)],
        "also_right": [lambda x, doubled: 3 * x],
    }
    solution = "f = lambda x, doubled: x + doubled"
    result = check_against(tmp_path, solution, lambda x, doubled: np.cos(x), **fields)
    assert not result.passed and "never uses" not in result.message
