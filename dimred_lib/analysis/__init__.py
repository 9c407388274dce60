"""The steps of lecture 14's template, which analyses a CSV, TSV or xlsx file."""

from dimred_lib.analysis._pipeline import Analysis

__all__ = ["Analysis"]
