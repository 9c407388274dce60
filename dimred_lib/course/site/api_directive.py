"""A Sphinx extension with the `public-api` directive, which the pages in reference/ use.

The content of the directive is a list of modules. It expands to an autosummary table of the names
in their `__all__`, and then to an autodoc entry for each name.
"""

import inspect
import re
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from docutils import nodes
from sphinx.addnodes import desc_signature
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import dimred_lib

# The only inherited scikit-learn method that is documented. Its others concern metadata routing,
# parameters and output containers, and their docstrings link to scikit-learn's own pages.
INHERITED_METHOD_NAMES = {"fit_transform"}


class PublicApiDirective(SphinxDirective):
    """Document the names in `__all__` of each module that the content lists."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        summary_lines, section_lines = [".. autosummary::", "   :signatures: none", ""], []
        for module_name in self.content:
            module = import_module(module_name)
            if not hasattr(module, "__all__"):
                raise self.error(f"The public module {module_name} does not declare __all__.")
            title = f"``{module_name}``"
            section_lines += ["", title, "-" * len(title), "", f".. automodule:: {module_name}"]
            for name in _list_documented_names(module):
                summary_lines.append(f"   ~{module_name}.{name}")
                section_lines += ["", *_format_autodoc_entry(name, getattr(module, name))]
        text = "\n".join(summary_lines + section_lines)
        return self.parse_text_to_nodes(text, allow_section_headings=True)


def _list_documented_names(module: ModuleType) -> list[str]:
    """Return the module's `__all__`. An estimator is documented only under `dimred_lib`."""
    return [
        name for name in module.__all__ if module is dimred_lib or name not in dimred_lib.__all__
    ]


def _format_autodoc_entry(name: str, value: Any) -> list[str]:
    if inspect.isclass(value):
        method_names = _list_method_names(value)
        return [f".. autoclass:: {name}", "", *(f"   .. automethod:: {m}" for m in method_names)]
    if callable(value):
        return [f".. autofunction:: {name}"]
    return [f".. autodata:: {name}", "   :no-value:"]  # A path's value depends on the machine.


def _list_method_names(cls: type) -> list[str]:
    return [
        name
        for name, method in inspect.getmembers(cls, inspect.isfunction)
        if not name.startswith("_")
        and ":meta private:" not in (method.__doc__ or "")
        and method.__name__ == name  # This excludes a function that is the default of a field.
        and (method.__module__.startswith("dimred_lib.") or name in INHERITED_METHOD_NAMES)
    ]


def format_function_defaults(
    _app: Sphinx,
    _type: str,
    _name: str,
    _value: Any,
    _options: Any,
    signature: str | None,
    return_annotation: str | None,
) -> tuple[str | None, str | None]:
    """Show a function that is a default value by its name: compare=close."""
    return signature and re.sub(r"<function (\w+)>", r"\1", signature), return_annotation


def replace_field_separators(
    _app: Sphinx, _type: str, _name: str, _value: Any, _options: Any, lines: list[str]
) -> None:
    """Replace napoleon's "--" after a name or a type with a dash, because smartquotes is off."""
    lines[:] = [re.sub(r"(?<=[*)`] )--(?= |$)", "–", line) for line in lines]


def set_source_modules(_app: Sphinx, doctree: nodes.document) -> None:
    """Assign each signature to the module that defines it, and add an anchor with that path.

    viewcode links back from a source file to anchors under a single module name, but the objects
    of one file may have different import paths, such as dimred_lib.LLE and
    dimred_lib.methods.lle.weight_matrix. A method gets the module of its class, so that an
    inherited method does not add scikit-learn's source to the site.
    """
    for signature in doctree.findall(desc_signature):
        module_name, name = signature.get("module"), signature.get("fullname", "")
        value = getattr(sys.modules.get(module_name), name.partition(".")[0], None)
        if callable(value) and value.__module__ != module_name:
            signature["module"] = value.__module__
            signature["ids"].append(f"{value.__module__}.{name}")


def setup(app: Sphinx) -> None:
    app.add_directive("public-api", PublicApiDirective)
    app.connect("autodoc-process-signature", format_function_defaults)
    # These priorities run the next handler after napoleon's, and the last before viewcode's.
    app.connect("autodoc-process-docstring", replace_field_separators, priority=600)
    app.connect("doctree-read", set_source_modules, priority=400)
