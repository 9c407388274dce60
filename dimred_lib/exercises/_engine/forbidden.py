"""Observe the calls that the learner's code makes, and find one that the exercise rules out.

Objects are compared, not source text, so it does not matter how a function was imported. Calls
that a library makes internally are not recorded.
"""

import functools
import inspect
import itertools
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from dimred_lib.exercises._engine.introspection import format_location
from dimred_lib.exercises._engine.monitoring import monitor_learner_code

MAX_RECORDED_CALLS = 10_000  # A loop can create any number of callable objects.
# These call their first argument from C or from library code, where no call is recorded.
_HIGHER_ORDER_IDS = frozenset(
    map(id, (map, functools.reduce, itertools.starmap, np.apply_along_axis, np.apply_over_axes))
)


class Call(NamedTuple):
    """A called object, and the line of its first call. `code` is None for the answer itself."""

    function: Any
    code: CodeType | None = None
    line_number: int = 0


def record_calls(calls: dict[int, Call]) -> AbstractContextManager[None]:
    """Add to `calls`, by id, each object that the learner's code calls within the block."""

    def handle_call(frame: FrameType, function: Any, first_argument: Any) -> None:
        if id(function) in _HIGHER_ORDER_IDS:
            function = first_argument
        if id(function) not in calls and len(calls) < MAX_RECORDED_CALLS:
            calls[id(function)] = Call(function, frame.f_code, frame.f_lineno)

    return monitor_learner_code({sys.monitoring.events.CALL: handle_call})


def describe_forbidden_call(calls: Sequence[Call], forbidden: Sequence[str]) -> str | None:
    """Describe the first of `calls` that a dotted name in `forbidden` rules out, if any."""
    resolved_objects = {name: _resolve_loaded_name(name) for name in forbidden}
    for call in calls:
        function = _unwrap_callable(call.function)
        for name, resolved in resolved_objects.items():
            if not _is_ruled_out(function, name, resolved):
                continue
            subject = f"`{_get_qualified_name(function)}` from `{name}`"
            if not inspect.ismodule(resolved):
                subject = f"`{name}`"
            if call.code is None:
                return f"The task rules out {subject}, which you passed as the answer."
            location = format_location(call.code, call.line_number)
            return f"The task rules out {subject}: compute the result without it.\nat {location}"
    return None


def _resolve_loaded_name(name: str) -> Any:
    """Return the object with the dotted `name`, or None if that would require an import."""
    if name in sys.modules or "." not in name:
        return sys.modules.get(name)
    parent_name, _, attribute = name.rpartition(".")
    parent = _resolve_loaded_name(parent_name)
    if inspect.ismodule(parent):
        return vars(parent).get(attribute)  # A module's `__getattr__` may import a submodule.
    return _unwrap_callable(getattr(parent, attribute, None))


def _unwrap_callable(function: Any) -> Any:
    """Return the function behind a partial, a vectorised function or a bound method."""
    if isinstance(function, functools.partial):
        return _unwrap_callable(function.func)
    if isinstance(function, np.vectorize):
        return _unwrap_callable(function.pyfunc)
    if inspect.ismethod(function):
        return function.__func__
    if inspect.isbuiltin(function) and not inspect.ismodule(function.__self__):
        return getattr(type(function.__self__), function.__name__, function)
    return function


def _is_ruled_out(function: Any, name: str, resolved: Any) -> bool:
    """Return whether `function` is the object `name`, or a member of that package or class."""
    if function is resolved:
        return resolved is not None
    module_name = getattr(getattr(function, "__objclass__", function), "__module__", None)
    qualified_name = _get_qualified_name(function)
    if not isinstance(module_name, str):  # SciPy's ufuncs name no module.
        return isinstance(function, np.ufunc) and any(
            getattr(module, "__dict__", {}).get(qualified_name) is function
            for loaded_name, module in list(sys.modules.items())
            if _has_prefix(loaded_name, name)
        )
    # A public name omits the private module: sklearn.decomposition[._pca].PCA.fit.
    package_name, _, member_name = name.rpartition(".")
    return _has_prefix(module_name, name) or (
        _has_prefix(module_name, package_name) and _has_prefix(qualified_name, member_name)
    )


def _get_qualified_name(function: Any) -> str:
    name = getattr(function, "__name__", type(function).__qualname__)
    return str(getattr(function, "__qualname__", name))


def _has_prefix(dotted_name: str, prefix: str) -> bool:
    return f"{dotted_name}.".startswith(f"{prefix}.")
