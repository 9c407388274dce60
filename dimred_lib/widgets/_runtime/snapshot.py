"""Bind a function to copies of the variables that it reads, so later cells cannot affect it."""

import builtins
import dis
import functools
import random
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import Field
from enum import Enum
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

MIN_SHARED_BYTES = 2**23  # Snapshots of the same, unchanged array of this size share one copy.
MAX_COPIED_BYTES = 2**28  # A larger array is not copied, and a sample of it is checksummed.
CHECKSUM_SAMPLE_COUNT = 10_000

_ATOMIC_TYPES = (
    type(None),
    int,
    float,
    complex,
    str,
    bytes,
    range,
    Enum,
    np.generic,
    np.dtype,
    Field,
)
_DISPLAY_PACKAGES = {"matplotlib", "ipywidgets", "IPython"}
_NUMPY_GENERATOR = np.random.mtrand._rand
_shared_arrays: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


class Snapshot:
    """A function that keeps the data that it could reach when the snapshot was taken.

    A Python function looks up its global variables when it is called, and an explorer calls it
    long after its cell has run. A snapshot is a deep copy that, unlike `copy.deepcopy`, also copies
    functions, with their closures, their defaults and the notebook variables that they name. So
    neither rebinding a variable nor modifying its value in place changes a result.

    Imported code, figures, widgets and objects that cannot be copied, such as open files, are
    shared with the notebook. So is an array above MAX_COPIED_BYTES: a call raises RuntimeError if
    the checksum of a sample of its entries has changed.

    Random generators are reset before each call, so that a result does not depend on earlier
    calls. They have their original state for the initial stops, and another seed for other values.
    The exception is NumPy's global generator inside imported code, as with ``random_state=None``.

    Parameters
    ----------
    function : callable
        The function, which takes the control values as keyword arguments.
    controls : dict of str to Slider
        The controls. Their stops are not copied, since `function` may compare them by identity.
    """

    def __init__(self, function: Callable[..., Any], controls: Mapping[str, Any]) -> None:
        stops = [stop for control in controls.values() for stop in control.stops]
        copier = _Copier([*stops, *map(type, stops)])
        self._function = copier.copy(function)
        self._generator_states, self._checksums = copier.generator_states, copier.checksums
        self._initial_key = _format_key({name: item.start for name, item in controls.items()})

    def __call__(self, *arguments: Any, **values: Any) -> Any:
        for array, checksum in self._checksums:
            if _compute_checksum(array) != checksum:
                raise RuntimeError(
                    f"An array of shape {array.shape}, which is too large to copy, was modified in "
                    "place after this explorer was created. Run the explorer's cell again."
                )
        key = _format_key(dict(enumerate(arguments)) | values)
        for generator, state in self._generator_states:
            generator.__setstate__(deepcopy(state))
        if key != self._initial_key:
            for generator, _ in self._generator_states:
                if isinstance(generator, np.random.BitGenerator):
                    generator.state = type(generator)([generator.random_raw(), *key]).state
                elif isinstance(generator, random.Random):
                    generator.seed(generator.randbytes(8) + key)
        return self._function(*arguments, **values)


class _Namespace(dict[str, Any]):
    """Copied global variables. One that was undefined at the time is bound when first read."""

    def __init__(self, original: dict[str, Any]) -> None:
        super().__init__(__name__=original.get("__name__"), __builtins__=builtins)
        self._original = original

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, vars(builtins).get(name) or self._original[name])


class _Copier:
    """Copy a graph of objects, preserving its cycles and shared references."""

    def __init__(self, shared_objects: Iterable[Any]) -> None:
        self.generator_states: list[tuple[Any, Any]] = []
        self.checksums: list[tuple[np.ndarray, int]] = []
        # Each entry also holds the original, so that no temporary object can reuse its id.
        self._copies = {id(value): (value, value) for value in shared_objects}
        self._namespaces: dict[int, _Namespace] = {}

    def copy(self, value: Any) -> Any:
        """Return the copy of `value`, or `value` itself if it is shared."""
        if isinstance(value, _ATOMIC_TYPES):
            return value
        if id(value) not in self._copies:
            try:
                self._register_copy(value, self._create_copy(value))
            except Exception:  # An object that does not support copying may raise any error.
                self._register_copy(value, value)
        return self._copies[id(value)][1]

    def _register_copy(self, value: Any, copy: Any) -> Any:
        self._copies[id(value)] = (value, copy)
        return copy

    def _create_copy(self, value: Any) -> Any:
        match value:
            case ModuleType():
                return self._copy_module(value)
            case _ if value is np.random.seed:
                return functools.partial(_seed_both_generators, self.copy(_NUMPY_GENERATOR))
            case _ if _is_shared(value):
                return value
            case FunctionType():
                return self._copy_function(value)
            case MethodType():
                return MethodType(self.copy(value.__func__), self.copy(value.__self__))
            case functools._lru_cache_wrapper():
                function = self.copy(value.__wrapped__)
                is_unchanged = function is value.__wrapped__
                return value if is_unchanged else functools.cache(function)
            case type():
                return self._copy_class(value)
            case pd.DataFrame() | pd.Series() | pd.Index():
                # pandas duplicates the data of a shallow copy when either side is first modified.
                return value.copy(deep=8 * value.size < MIN_SHARED_BYTES)
            case np.ndarray() if not value.dtype.hasobject:
                return self._copy_array(value)
            case tuple() if type(value) is tuple:
                return tuple(map(self.copy, value))
        reduction = value.__reduce_ex__(4)
        is_sentinel = _is_shared(type(value)) and reduction[2:] == (None, None, None)
        if isinstance(reduction, str) or (is_sentinel and len(reduction[1]) == 1):
            return value
        return self._copy_instance(value, *reduction)

    def _copy_function(self, function: FunctionType) -> FunctionType:
        namespace = original = function.__globals__
        if vars(_get_imported_module(original.get("__name__")) or builtins) is not original:
            namespace = self._namespaces.setdefault(id(original), _Namespace(original))
        cells = function.__closure__ or ()
        new_cells = [cell for cell in cells if id(cell) not in self._copies]
        for cell in new_cells:
            self._register_copy(cell, CellType())
        copy = FunctionType(function.__code__, namespace, closure=tuple(map(self.copy, cells)))
        self._register_copy(function, copy)
        for cell in new_cells:
            with suppress(ValueError):  # The variable is unassigned.
                self.copy(cell).cell_contents = self.copy(cell.cell_contents)
        for attribute in ("__defaults__", "__kwdefaults__", "__dict__"):
            setattr(copy, attribute, self.copy(getattr(function, attribute)))
        if namespace is not original:
            for name in original.keys() & set(_list_global_names(function.__code__)):
                namespace[name] = self.copy(original[name])
        return copy

    def _copy_class(self, cls: type) -> type:
        """Recreate a class of the notebook, because its methods read global variables too."""
        copy = self._register_copy(cls, type(cls)(cls.__name__, self.copy(cls.__bases__), {}))
        for name, member in vars(cls).items():
            if isinstance(member, property):
                setattr(copy, name, property(*self.copy((member.fget, member.fset, member.fdel))))
            elif isinstance(member, staticmethod | classmethod):
                setattr(copy, name, type(member)(self.copy(member.__func__)))
            elif name != "_abc_impl" and not hasattr(member, "__objclass__"):
                setattr(copy, name, self.copy(member))
        return copy

    def _copy_module(self, module: ModuleType) -> ModuleType:
        """Give `np.random` and `random` their own global generators, and share other modules."""
        if module not in (np, np.random, random):
            return module
        copy = ModuleType(module.__name__)
        for name, member in list(vars(module).items()):
            owner = getattr(member, "__self__", None)
            is_random = owner is _NUMPY_GENERATOR or isinstance(owner, random.Random)
            is_random |= member is np.random or member is np.random.seed
            setattr(copy, name, self.copy(member) if is_random else member)
        return copy

    def _copy_array(self, array: np.ndarray) -> np.ndarray:
        if array.nbytes > MAX_COPIED_BYTES:
            self.checksums.append((array, _compute_checksum(array)))
            return array
        if array.nbytes < MIN_SHARED_BYTES or type(array) is not np.ndarray:
            return array.copy(order="K")
        copy = _shared_arrays.get(id(array))
        if copy is None or not _are_identical(copy, array):
            copy = _shared_arrays[id(array)] = array.copy(order="K")
        return copy

    def _copy_instance(self, value: Any, create: Any, arguments: Any, *contents: Any) -> Any:
        """Rebuild `value` from the result of its `__reduce_ex__`, as `copy.deepcopy` does."""
        copy = self._register_copy(value, self.copy(create)(*self.copy(arguments)))
        state, items, pairs = (*contents, None, None, None)[:3]
        state = self.copy(state)
        if state is not None and hasattr(copy, "__setstate__"):
            copy.__setstate__(state)
        elif state is not None:
            attributes, slots = state if isinstance(state, tuple) else (state, {})
            for name, attribute in ((attributes or {}) | slots).items():
                object.__setattr__(copy, name, attribute)
        for item in items or ():
            copy.append(self.copy(item))
        for key, item in pairs or ():
            copy[self.copy(key)] = self.copy(item)
        if isinstance(copy, np.random.BitGenerator | np.random.RandomState | random.Random):
            self.generator_states.append((copy, deepcopy(state)))
        return copy


def _is_shared(value: Any) -> bool:
    """Return whether `value` is imported code, part of the display or a resource."""
    if isinstance(value, type):
        return _get_imported_module(value.__module__) is not None
    if isinstance(value, FunctionType):
        return _get_imported_module(value.__module__) is not None and "<" not in value.__qualname__
    packages = {cls.__module__.partition(".")[0] for cls in type(value).__mro__}
    is_resource = hasattr(type(value), "__del__")  # Deleting a copy would close the original.
    return isinstance(value, Snapshot) or is_resource or bool(packages & _DISPLAY_PACKAGES)


def _seed_both_generators(generator: np.random.RandomState, seed: Any = None) -> None:
    """Replace `np.random.seed`: seed the copy, and the original that imported code still uses."""
    generator.seed(seed)
    _NUMPY_GENERATOR.seed(seed)


def _get_imported_module(name: Any) -> ModuleType | None:
    return None if name == "__main__" else sys.modules.get(name)


def _list_global_names(code: CodeType) -> Iterator[str]:
    """Yield the global variables that `code` reads, including those of its nested functions."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _list_global_names(instruction.argval)


def _are_identical(first: np.ndarray, second: np.ndarray) -> bool:
    """Compare bit patterns, which treats NaN as equal to itself and needs no copy."""
    bits = f"u{first.itemsize}" if first.itemsize in (1, 2, 4, 8) else first.dtype
    return first.dtype == second.dtype and np.array_equal(first.view(bits), second.view(bits))


def _compute_checksum(array: np.ndarray) -> int:
    indices = np.random.default_rng(0).integers(array.size, size=CHECKSUM_SAMPLE_COUNT)
    return zlib.crc32(np.asarray(array).flat[indices].tobytes())


def _format_key(values: Mapping[Any, Any]) -> bytes:
    return str(sorted(f"{name}={value}" for name, value in values.items())).encode()
