"""Make the feedback independent of the speed of the machine."""

import math

import pytest

from dimred_lib.exercises._engine import monitoring
from dimred_lib.exercises._engine.diagnosis import feedback, matching


@pytest.fixture(autouse=True)
def disable_diagnosis_timeouts(monkeypatch):
    monkeypatch.setattr(feedback, "DIAGNOSIS_TIMEOUT_SECONDS", math.inf)
    monkeypatch.setattr(matching, "HOLDOUT_TIMEOUT_SECONDS", math.inf)
    # A mutant may loop forever, so this timeout stays finite. Other calls take milliseconds.
    monkeypatch.setattr(monitoring, "CALL_TIMEOUT_SECONDS", 2)
