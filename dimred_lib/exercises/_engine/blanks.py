"""Recognise a blank answer: a placeholder value, or a function whose body is still a stub.

The source of a function is not always available, so its bytecode is examined. Bytecode differs
between Python versions, so it is compared with stubs that the running interpreter compiles.
"""

import dis
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

# The return values of the reference stubs. An interpreter may load each with a different opcode.
_PLACEHOLDER_EXPRESSIONS = ("None", "...", "(None, ...)")

# `pass` compiles to the same instruction as a bare `...`. Docstrings and comments compile to none.
_STUB_TEMPLATE = """
def create_stub({free_variables}):
    def stub():
        {declaration}
        pass
        return {expression}
    return stub
"""


def is_blank(answer: Any) -> bool:
    """Return whether `answer` is None, `...`, a stub, or a non-empty tuple or list of these.

    A stub is a function that does nothing but return None, `...` or a tuple of these.
    """
    if isinstance(answer, tuple | list):
        return len(answer) > 0 and all(map(is_blank, answer))
    if inspect.isfunction(answer):
        free_variable_count = len(answer.__code__.co_freevars)
        return _collect_instructions(answer) <= _compile_stub_instructions(free_variable_count)
    return answer is None or answer is ...


def _collect_instructions(function: Callable[..., Any]) -> set[tuple[int, Any]]:
    """Return the (opcode, operand) pairs of `function`, with None for every blank operand."""
    return {
        (instruction.opcode, None if is_blank(instruction.argval) else instruction.argval)
        for instruction in dis.get_instructions(function)
    }


@cache
def _compile_stub_instructions(free_variable_count: int) -> frozenset[tuple[int, Any]]:
    """Return all instructions of the reference stubs with this number of free variables."""
    free_variables = ", ".join(f"variable_{index}" for index in range(free_variable_count))
    instructions = set()
    for expression in _PLACEHOLDER_EXPRESSIONS:
        source = _STUB_TEMPLATE.format(
            free_variables=free_variables,
            declaration=f"nonlocal {free_variables}" if free_variables else "",
            expression=expression,
        )
        namespace: dict[str, Any] = {}
        exec(source, namespace)
        stub = namespace["create_stub"](*range(free_variable_count))
        instructions |= _collect_instructions(stub)
    return frozenset(instructions)
