"""The locations of the course's files, in a checkout and in an installed wheel."""

from pathlib import Path

__all__ = ["DATA"]

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent
_BUNDLE_DIRECTORY = _PACKAGE_DIRECTORY / "bundle"  # exists only in a wheel: see hatch_build.py

ROOT = _BUNDLE_DIRECTORY if _BUNDLE_DIRECTORY.is_dir() else _PACKAGE_DIRECTORY.parent
NOTEBOOKS = ROOT / "notebooks"
DATA = ROOT / "data"
"""The directory that holds the data sets of the course."""
