"""Inspect the learner's code: which frames belong to it, and which names it uses."""

import ast
import dis
import inspect
import linecache
import os
import textwrap
import tokenize
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

_LIBRARY_DIRECTORIES = (Path(os.__file__).parent, Path(__file__).parents[2])
# Code that refers to these names may act outside the process.
SIDE_EFFECT_NAMES = {
    *("open", "input", "exec", "eval", "os", "pathlib", "Path", "shutil", "subprocess", "sleep"),
    *("get_ipython", "display", "plt", "matplotlib", "write", "write_text", "unlink", "dump"),
    *("save", "savez", "savetxt", "savefig", "tofile", "to_csv"),
}


def is_learner_frame(frame: FrameType) -> bool:
    """Return whether `frame` is outside the standard library, installed packages and dimred_lib."""
    filename = frame.f_code.co_filename
    if filename.startswith("<") and not filename.startswith("<frozen"):
        filename = frame.f_globals.get("__file__") or filename  # Libraries also generate code.
    return not _is_library_file(filename)


@cache
def _is_library_file(filename: str) -> bool:
    path = Path(filename)
    return (
        filename.startswith("<frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or any(map(path.is_relative_to, _LIBRARY_DIRECTORIES))
    )


def format_location(code: CodeType, line_number: int) -> str:
    """Format a line of `code`, with its source if that is available."""
    source_line = linecache.getline(code.co_filename, line_number).strip()
    location = f"line {line_number}, in {code.co_name}"
    return f"{location}:\n    {source_line}" if source_line else location


def list_functions(answer: Any) -> list[Any]:
    """List `answer` and the helper functions in its own namespace that it refers to."""
    functions: list[Any] = [answer] if inspect.isfunction(answer) else []
    for function in functions:
        for code in _walk_code(function.__code__):
            for helper in map(function.__globals__.get, code.co_names):
                is_helper = inspect.isfunction(helper) and helper.__globals__ is answer.__globals__
                if is_helper and helper not in functions:
                    functions.append(helper)
    return functions


def parse_functions(answer: Any) -> dict[Any, ast.FunctionDef]:
    """Map `answer` and its helpers to their syntax trees. Omit any that has no `def` source."""
    definitions = {}
    for function in list_functions(answer):
        try:
            lines, line_number = inspect.getsourcelines(function.__code__)
            (definition,) = ast.parse(textwrap.dedent("".join(lines))).body
        except OSError, SyntaxError, ValueError, tokenize.TokenError:
            continue
        if isinstance(definition, ast.FunctionDef) and definition.name == function.__name__:
            definitions[function] = ast.increment_lineno(definition, line_number - 1)
    return definitions


def collect_names(answer: Any) -> set[str]:
    """Return the global and attribute names that `answer` and its helper functions refer to."""
    return {
        name
        for function in list_functions(answer)
        for code in _walk_code(function.__code__)
        for name in code.co_names
    }


def may_have_side_effects(answer: Any) -> bool:
    """Return whether `answer` refers to files, processes or figures."""
    return not collect_names(answer).isdisjoint(SIDE_EFFECT_NAMES)


def find_unused_parameters(answer: Any) -> set[int]:
    """Return the indices of the positional parameters that `answer` never refers to."""
    if not inspect.isfunction(answer):
        return set()
    code = answer.__code__
    used_names = set(code.co_cellvars)
    for instruction in dis.get_instructions(code):
        if instruction.opcode in dis.haslocal:
            operand = instruction.argval
            used_names.update(operand if isinstance(operand, tuple) else [operand])
    parameters = code.co_varnames[: code.co_argcount]
    return {index for index, name in enumerate(parameters) if name not in used_names}


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)
