"""`dimred grade`: find submissions, run each under resource limits, and report the grades."""
