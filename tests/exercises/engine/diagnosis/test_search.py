"""A planted fault is found by mutating the answer or the solution."""

import itertools
import math
import runpy

import numpy as np
import pytest

from dimred_lib.exercises._engine import monitoring
from dimred_lib.exercises._engine.diagnosis import faults, search
from dimred_lib.exercises._engine.diagnosis.rewriting import list_wildcards
from dimred_lib.exercises.compare import same_scores
from dimred_lib.exercises.exercise import Case
from dimred_lib.exercises.inputs import one_table, table_and_k
from tests.support.exercises import check_against, define_answer, format_function

BODY = """\
X = D - D.mean(axis=0)
values, vectors = np.linalg.eigh(X.T @ X)
return X @ vectors[:, ::-1][:, :k]"""
SOLUTION = format_function("D, k", BODY)

pytestmark = pytest.mark.slow


def get_feedback(directory, answer):
    fields = {"inputs": table_and_k, "compare": same_scores}
    return check_against(directory, SOLUTION, answer, **fields).message


@pytest.mark.parametrize(
    ("old", "new", "expected_text", "line_number"),
    [
        ("D - D.mean(axis=0)", "D * 1.0", "not centred", 2),
        ("axis=0", "", "wrong mean", 2),
        ("X.T @ X", "np.corrcoef(X.T)", "`np.corrcoef` is used", 3),
        ("[:, ::-1]", "[::-1]", "Rows are selected or reordered", 4),
        ("[:, ::-1]", "", "wrong end", 4),
        (":k]", ":k - 1]", "off by one", 4),
        ("return X @", "return X.T @", "transposed that must not be", 4),
    ],
)
def test_fault_is_located_in_the_answer(tmp_path, old, new, expected_text, line_number):
    message = get_feedback(tmp_path, define_answer(SOLUTION.replace(old, new)))
    assert expected_text in message and f"at line {line_number}, in f" in message


def test_fault_is_located_although_a_special_case_fails_for_a_second_reason(tmp_path):
    answer = define_answer("def f(D, k):\n    return (D * D).mean(0) * k")  # It overflows on uint8.
    solution = "f = lambda D, k: (D**2.0).sum(0) * k"
    message = check_against(tmp_path, solution, answer, inputs=table_and_k).message
    assert "`np.mean` is used where `np.sum` is needed" in message


def test_fault_is_located_in_a_helper_function(tmp_path):
    helper = "def centre(D):\n    return D + D.mean(0)\n"
    answer = define_answer(helper + SOLUTION.replace("D - D.mean(axis=0)", "centre(D)"))
    assert "at line 2, in centre" in get_feedback(tmp_path, answer)


def test_fault_is_named_in_an_answer_of_another_form_without_showing_the_solution(tmp_path):
    message = get_feedback(tmp_path, lambda D, k: (D @ np.linalg.svd(D).Vh.T)[:, :k])
    assert "not centred" in message and "eigh" not in message


def test_reordered_rows_of_eig_are_named(tmp_path):
    body = """\
X = D - D.mean(axis=0)
values, vectors = np.linalg.eig(np.cov(X.T))
order = np.argsort(values.real)[::-1]
return X @ vectors.real[order][:, :k]"""
    message = get_feedback(tmp_path, define_answer(format_function("D, k", body)))
    assert "Rows are selected or reordered" in message and "vectors.real[order]" in message


def test_unrelated_answer_gets_no_cause_and_prints_once_per_case(tmp_path, capsys):
    answer = define_answer(format_function("D, k", "print('call')\nreturn np.cos(D[:, :k])"))
    assert get_feedback(tmp_path, answer).startswith("The result is not the expected one.")
    assert capsys.readouterr().out.count("call") <= 6


def test_code_that_writes_files_is_not_mutated(tmp_path):
    body = f"np.save({str(tmp_path)!r} + f'/{{k + 0}}', D)\n{BODY} + 1"
    assert "Correcting" not in get_feedback(tmp_path, define_answer(format_function("D, k", body)))
    assert sorted(path.stem for path in tmp_path.glob("*.npy")) == list("12345")


def test_source_that_was_corrected_after_its_definition_is_not_used(tmp_path):
    path = tmp_path / "answer.py"
    path.write_text(SOLUTION + " * 2")
    answer = runpy.run_path(str(path), {"np": np})["f"]
    path.write_text(SOLUTION)
    assert "Correcting" not in get_feedback(tmp_path, answer)


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n    try: pass\n    except Exception: pass",
        "return sum(1 for _ in itertools.count())",
        "return np.ones((10**4, 10**4))",
        "return np.eye(10**4)",
        "return list(itertools.permutations(range(10)))",
    ],
)
def test_endless_loop_or_large_allocation_is_stopped(body, monkeypatch):
    monkeypatch.setattr(monitoring, "CALL_TIMEOUT_SECONDS", 0.01)
    function, limits = (
        define_answer(format_function("itertools", body)),
        monitoring.Limits(math.inf),
    )
    with limits.enforce():
        assert limits.call(function, itertools) is None


def test_each_fault_can_be_injected_or_removed():
    one_way_faults = (
        faults.ARGUMENT_FAULTS + faults.INJECTED_ONLY_FAULTS + faults.REMOVED_ONLY_FAULTS
    )
    for _, right, wrong in faults.FAULTS + one_way_faults:
        first, second = sorted(map(list_wildcards, (right, wrong)), key=len)
        assert right != wrong and first <= second


def test_correction_that_fits_the_integer_results_by_chance_is_rejected(tmp_path):
    def generate_cases(rng):
        is_first_seed = rng.bit_generator.seed_seq.entropy == 0
        return [Case(x) for x in ([2, 4, 6] if is_first_seed else [3, 5, 7])]

    answer = define_answer("def f(x):\n    return x - 1")  # For even x, `x | 1` equals `x + 1`.
    message = check_against(tmp_path, "f = lambda x: x | 1", answer, inputs=generate_cases).message
    assert "Correcting" not in message


@pytest.mark.parametrize(
    ("solution", "answer"),
    [
        ("D - np.maximum(D, 0) ** 0.5", lambda D: D + 0),
        ("np.maximum(np.cos(D * 1.0) + 2, 0.5)", lambda D: np.full(D.shape, 0.5)),
    ],
)
def test_trivial_result_is_not_attributed_to_an_injected_fault(tmp_path, solution, answer):
    message = check_against(
        tmp_path, f"def f(D): return {solution}", answer, inputs=one_table
    ).message
    assert message.startswith(("The result is not", "Your result"))
    assert "one error" not in message


@pytest.mark.parametrize(
    ("solution", "body", "expected_text"),
    [
        (
            "D - D[0] * 1.0",
            "X = D * 1.0\nfirst = X[0]\nfor row in X:\n    row -= first\nreturn X",
            "a view",
        ),
        ("np.trace(np.cov(D.T))", "return np.cov(D.T).sum()", "only the diagonal"),
        ("D / 2 - 7", "return (D - 7.0) / 2", "Parentheses"),
    ],
)
def test_smallest_correction_names_the_fault(tmp_path, solution, body, expected_text):
    answer = define_answer(format_function("D", body))
    result = check_against(tmp_path, f"f = lambda D: {solution}", answer, inputs=one_table)
    assert expected_text in result.message


@pytest.mark.parametrize("first_entry", [0.0, np.nan])
def test_nan_reductions_are_advised_only_for_missing_input(tmp_path, first_entry):
    cases = [Case(np.array([first_entry, 0.3, p])) for p in (0.1, 0.2, 0.7)]
    answer = define_answer("def f(p):\n    return np.sum(p * np.log(p))")
    solution = "f = lambda p: p[1:] @ np.log(p[1:])"
    message = check_against(tmp_path, solution, answer, inputs=lambda _: cases).message
    assert ("nanmean" in message) == np.isnan(first_entry)


def test_no_search_runs_if_the_exercise_names_the_fault(tmp_path, monkeypatch):
    monkeypatch.delattr(search, "locate_fault")
    fields = {"inputs": one_table, "fault": lambda result, D: "It is shifted."}
    result = check_against(tmp_path, "f = lambda D: D", lambda D: D + 0.5, **fields)
    assert "It is shifted." in result.message
