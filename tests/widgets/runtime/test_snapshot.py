"""Test that a snapshot is independent of the cells that run after it was taken."""

import tracemalloc

import numpy as np
import pytest

from dimred_lib.widgets._runtime import snapshot
from dimred_lib.widgets._runtime.snapshot import Snapshot
from dimred_lib.widgets.explorer import Slider

CONTROLS = {"k": Slider("k", [1, 2, 3], start=1)}
FIRST_CELL = """
import functools, random, threading
from collections import namedtuple
from dataclasses import dataclass
import numpy as np, pandas as pd
from scipy import sparse, stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
D = np.array([[1.0, 2], [3, 4]])
def total(k): return k * D.sum()
"""


def run_cell(source):
    namespace = {"__name__": "__main__"}
    exec(FIRST_CELL + source, namespace)
    return namespace


# Each cell defines a function f with f(k) = 10 k.
CELLS = {
    "global": "f = total",
    "helper": "f = lambda k: total(k)",
    "nested code": "f = lambda k: sum((lambda: D.sum())() for _ in range(k))",
    "recursion": "def f(k): return D.sum() + f(k - 1) if k else 0",
    "partial": "f = functools.partial(lambda g, X, k: (g(k) + k * X.sum()) / 2, total, D)",
    "closure": "f = (lambda g, X: lambda k: (g(k) + k * X.sum()) / 2)(total, D)",
    "defaults": "def f(X=D, *, k, g=total): return (g(k) + k * X.sum()) / 2",
    "dict of functions": "items = {'a': [total]}\nf = lambda k: items['a'][0](k)",
    "cache": "f = functools.cache(total)",
    "decorator": "f = np.errstate(all='ignore')(total)",
    "vectorize": "g = np.vectorize(total)\nf = lambda k: g(k)",
    "view": "row = D[1]\nf = lambda k: k * (row.sum() + 3)",
    "object array": "items = np.array([total, None])\nf = lambda k: items[0](k)",
    "data frame": "frame = pd.DataFrame(D)\nf = lambda k: k * frame.sum().sum()",
    "sparse": "S = sparse.csr_array(D)\nf = lambda k: k * S.sum()",
    "model": "model = PCA(1).fit(D)\nf = lambda k: 2 * k * model.mean_.sum()",
    "pipeline": "g = make_pipeline(FunctionTransformer(total)).fit_transform\nf = lambda k: g(k)",
    "named tuple": "pair = namedtuple('Pair', 'X g')(D, total)\nf = lambda k: pair.g(k)",
    "lock": "items = [threading.Lock(), D]\nf = lambda k: k * items[1].sum()",
    "slots": """
@dataclass(frozen=True, slots=True)
class Data:
    X: np.ndarray
    def __call__(self, k): return (total(k) + k * self.X.sum()) / 2
f = Data(D)""",
    "inheritance": """
class Base:
    @property
    def size(self): return D.sum()
    @staticmethod
    def compute(k): return total(k)
    def run(self, k): return self.compute(k)
class Child(Base):
    def run(self, k): return (super().run(k) + k * self.size) / 2
f = Child().run""",
    "estimator class": """
class Scale(TransformerMixin, BaseEstimator):
    def __init__(self, k=1): self.k = k
    def fit(self, X, y=None): return self
    def transform(self, X): return X * total(self.k)
f = lambda k: Scale().set_params(k=k).fit_transform(np.ones((1, 1))).item()""",
}
LATER_CELL = """
D -= 100
if "frame" in globals(): frame.iloc[0, 0] = 99
if "S" in globals(): S.data[:] = 0
if "model" in globals(): model.fit(D)
if isinstance(globals().get("items"), dict): items.clear()
D = total = f = g = np = sum = None
"""


@pytest.mark.parametrize("name", CELLS)
def test_result_is_unchanged_by_rebinding_and_in_place_modification(name):
    namespace = run_cell(CELLS[name])
    function = Snapshot(namespace["f"], CONTROLS)
    exec(LATER_CELL, namespace)
    assert [function(k=k) for k in (3, 1, 2)] == [30, 10, 20]


def test_function_modifies_only_the_copies():
    namespace = run_cell("def f(k):\n    global total\n    total = D[:] = k")
    Snapshot(namespace["f"], CONTROLS)(k=2)
    assert namespace["total"](1) == 10


def test_variable_that_is_defined_later_is_bound_when_first_read():
    namespace = run_cell("f = lambda k: k * factor")
    function = Snapshot(namespace["f"], CONTROLS)
    with pytest.raises(NameError, match="factor"):
        function(k=1)
    for factor in 5, 6:
        namespace["factor"] = factor
        assert function(k=2) == 10


def test_stops_keep_their_identity():
    namespace = run_cell("names = {PCA(1): 'one', PCA(2): 'two'}\nf = lambda model: names[model]")
    models = list(namespace["names"])
    function = Snapshot(namespace["f"], {"model": Slider("model", models, models[0])})
    assert function(model=models[1]) == "two"


@pytest.mark.parametrize(
    ("setup", "expression"),
    [
        ("rng = np.random.default_rng(0)", "rng.normal()"),
        ("rng = np.random.RandomState(0)", "rng.normal()"),
        ("rng = random.Random(0)", "rng.gauss()"),
        ("normal = np.random.default_rng(0).normal", "normal()"),
        ("np.random.seed(0)", "np.random.normal()"),
        ("np.random.seed(0); norm = stats.norm()", "norm.rvs()"),
        ("random.seed(0)", "random.random()"),
    ],
)
def test_random_values_depend_on_the_stop_and_not_on_earlier_calls(setup, expression):
    namespace = run_cell(f"{setup}\nf = lambda k: {expression}")
    first, second = Snapshot(namespace["f"], CONTROLS), Snapshot(namespace["f"], CONTROLS)
    results = {k: first(k=k) for k in (1, 2, 3)}
    assert len(set(results.values())) == 3
    assert namespace["f"](1) == results[1]  # The notebook's generator has not advanced.
    assert {k: second(k=k) for k in (3, 3, 2, 1)} == results


@pytest.mark.parametrize("expression", ["np.random.rand()", "stats.uniform.rvs()"])
def test_function_may_seed_the_global_generator(expression):
    namespace = run_cell(f"def f(k):\n    np.random.seed(5)\n    return {expression}")
    function = Snapshot(namespace["f"], CONTROLS)
    assert function(k=1) == function(k=2) == np.random.RandomState(5).rand()


def test_large_array_is_copied_once_and_unused_arrays_are_not_copied():
    namespace = run_cell("D = np.ones(2**21); D[1] = np.nan; T = D.copy()\nf = lambda k: D.T[0]")
    tracemalloc.start()
    functions = [Snapshot(namespace["f"], CONTROLS) for _ in range(5)]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1.5 * namespace["D"].nbytes
    namespace["D"][0] = 7
    assert Snapshot(namespace["f"], CONTROLS)(k=1) == 7
    assert [function(k=1) for function in functions] == [1] * 5


def test_array_above_the_limit_is_not_copied_and_its_modification_raises(monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_COPIED_BYTES", 1000)
    namespace = run_cell("D = np.ones((500, 40))\nf = lambda k: D")
    function, D = Snapshot(namespace["f"], CONTROLS), namespace["D"]
    namespace["D"] = np.zeros(3)
    assert function(k=1) is D
    D[:, 7] -= 1
    with pytest.raises(RuntimeError, match=r"shape \(500, 40\).* was modified in place"):
        function(k=1)
