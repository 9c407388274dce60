"""Private implementation of the exercise checker."""
