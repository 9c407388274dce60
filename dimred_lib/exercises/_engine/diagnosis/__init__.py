"""Find the cause of a wrong answer. `feedback.py` lists the diagnoses in the order of use."""
