import pandas as pd
import pytest

from dimred_lib.datasets.names import captions, listed


def test_captions_are_distinct_exactly_when_names_are_distinct():
    first, second = ("a" * 30 + middle + "z" * 30 for middle in "12")
    expected = ["aa…zzz", "aa…zzz (2)", "aa…zzz", "(none)", "7"]
    assert captions([first, second, first, None, 7], 6) == expected


def test_listed_quotes_and_truncates_strings_and_counts_omitted_items():
    assert listed(["a" * 61, 7, "b"], most=2) == f"'{'a' * 59}…', 7 and 1 more"
    assert listed(range(8)) == "0, 1, 2, 3, 4, 5, 6, 7"


@pytest.mark.parametrize("width", range(1, 8))
def test_caption_is_no_longer_than_width(width):
    assert len(captions(["abcdefghij"], width)[0]) == width


def test_captions_format_whole_numbers_without_a_decimal_point():
    assert captions(pd.Series([1, 10, None, 2.5])) == ["1", "10", "(none)", "2.5"]
