"""The state and the name lookup of `check`, `hint`, `solution` and `progress`."""

import subprocess
import sys
from collections import Counter

import pytest

from dimred_lib.exercises import check, hint, progress, solution
from dimred_lib.exercises._engine import session
from dimred_lib.exercises._engine.registry import load_sheets


@pytest.fixture(autouse=True)
def empty_session(monkeypatch):
    monkeypatch.setattr(session, "_unsaved_statuses", {})
    monkeypatch.setattr(session, "_hint_counts", Counter())


def test_each_call_of_hint_adds_one_hint():
    texts = [hint("pca_scores").text for _ in range(4)]
    assert [text.count("**Hint") for text in texts] == [1, 2, 3, 3]
    assert "solution(" in texts[2] and "solution(" not in texts[1]


def test_solution_of_a_debugging_exercise_omits_the_faulty_function():
    text = solution("variance_shares").text
    assert text.count("def variance_shares") == 1 and "rowvar=False" in text
    assert "MARK SCHEME" not in text


def test_progress_counts_the_latest_check_of_each_exercise():
    check("novelty", lambda train, new, k: 1)
    check("pca_scores", lambda D, k: D)
    check("pca_scores", load_sheets()["04-pca"].build_reference("pca_scores"))
    text = progress("04-pca").text
    assert "1 of 7" in text and "`novelty`: wrong" in text and "`fill_gaps`: not attempted" in text


def test_misspelt_name_gets_a_suggestion():
    assert 'Try "pca_scores"' in check("pca_score", len).message
    with pytest.raises(ValueError, match='Try "pca_scores"'):
        hint("pca_score")


def test_swapped_arguments_raise_type_error():
    with pytest.raises(TypeError, match="got function. Pass the name of the exercise first"):
        check(lambda D, k: D, "pca_scores")


def test_numpy_is_the_only_third_party_import():
    code = (
        "import sys, numpy.random; loaded = set(sys.modules); import dimred_lib.exercises.inputs;"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - loaded})"
    )
    packages = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    # sys.stdlib_module_names omits some private modules of the standard library.
    public_packages = {name for name in packages if not name.startswith("_")}
    assert public_packages - sys.stdlib_module_names - {"numpy"} == {"dimred_lib"}
