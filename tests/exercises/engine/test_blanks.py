"""Blank answers are recognised on every supported Python version."""

from textwrap import indent

import pytest

from dimred_lib.exercises._engine.blanks import is_blank

BLANK_EXPRESSIONS = ["None", "...", "(...,)", "(None, None)", "(..., (None, ...), ...)"]
CONSTANT_EXPRESSIONS = [
    *("0", "1", "-1", "2", "1000", "0.0", "True", "False", "''", "'text'", "b''"),
    *("()", "(..., 0)", "(None, ())", "NotImplemented"),
]
BLANK_BODIES = [
    "...",
    "pass",
    '"""Docstring."""',
    '"""Docstring."""\n# YOUR CODE HERE',
    '"""Docstring."""\n...\npass\n...\nreturn ...',
    "return",
    *(f"return {expression}" for expression in BLANK_EXPRESSIONS),
]
ATTEMPTED_BODIES = [
    "return D",
    "D.mean()",
    "result = ...",
    "return [...]",
    "yield",
    "while True:\n    pass",
    '"""text"""\nreturn "text"',
    *(f"return {expression}" for expression in CONSTANT_EXPRESSIONS),
]
FUNCTION_TEMPLATES = {
    "top-level": "def answer(D, k=1):\n{body}",
    "nested": "def outer():\n  def answer(*arguments):\n{body}\n  return answer\nanswer = outer()",
    "closure": (
        "def outer(a, b):\n  def answer(D):\n    nonlocal a, b\n{body}\n  return answer\n"
        "answer = outer(1, 2)"
    ),
}


def compile_function(template, body):
    namespace = {}
    exec(template.format(body=indent(body, "    ")), namespace)
    return namespace["answer"]


@pytest.mark.parametrize("template", FUNCTION_TEMPLATES.values(), ids=FUNCTION_TEMPLATES)
def test_function_is_blank_only_if_it_just_returns_a_placeholder(template):
    bodies = BLANK_BODIES + ATTEMPTED_BODIES
    assert [body for body in bodies if is_blank(compile_function(template, body))] == BLANK_BODIES


@pytest.mark.parametrize("template", ["{}", "lambda D: {}"], ids=["value", "lambda"])
def test_expression_is_blank_only_if_it_is_a_placeholder(template):
    expressions = BLANK_EXPRESSIONS + CONSTANT_EXPRESSIONS
    blank_expressions = [text for text in expressions if is_blank(eval(template.format(text)))]
    assert blank_expressions == BLANK_EXPRESSIONS


def test_closure_that_returns_its_free_variable_is_not_blank():
    assert not is_blank(compile_function(FUNCTION_TEMPLATES["closure"], "return a"))


def test_list_is_blank_only_if_it_is_non_empty_and_all_elements_are_blank():
    assert is_blank([..., [None, ...]])
    assert not is_blank([]) and not is_blank([..., 1])
