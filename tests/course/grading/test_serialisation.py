"""The JSON encoding of jobs and events."""

import pytest

from dimred_lib.course.grading import records
from dimred_lib.course.grading.records import Step, StepKind
from dimred_lib.course.grading.serialisation import decode_event, decode_job, encode_record
from dimred_lib.exercises._engine.result import Result, Status

TEXT = 'Zoë said "✓"\n\u2028\ud800'  # This has quotes, line separators and a lone surrogate.
STATEMENT_STEP = Step(StepKind.STATEMENT, 2, 3)
JOB = records.Job(
    cells=[records.CodeCell(2, TEXT)],
    exercise_names=["pca_scores"],
    terminated_steps=[
        records.TerminatedStep(Step(StepKind.PARSE, 1), records.Crash(-9)),
        records.TerminatedStep(STATEMENT_STEP, records.MemoryLimitExceeded(600)),
        records.TerminatedStep(Step(StepKind.CHECK, 2, 3, "novelty"), records.TimeLimitExceeded(1)),
    ],
    definitions_only=True,
    memory_limit_bytes=600_000_000,
    max_lifetime_seconds=160,
)


def test_job_round_trips():
    assert decode_job(encode_record(JOB)) == JOB


@pytest.mark.parametrize(
    "event",
    [
        records.StepStarted(STATEMENT_STEP),
        records.ProblemReported(records.CellError(STATEMENT_STEP, "ValueError", TEXT)),
        records.ResultReported(Result("pca_scores", Status.WRONG, TEXT)),
        records.Finished(),
    ],
    ids=lambda event: type(event).__name__,
)
def test_event_round_trips_as_one_ascii_line(event):
    text = encode_record(event)
    assert text.isascii() and "\n" not in text
    assert decode_event(text) == event


@pytest.mark.parametrize(
    "text",
    [
        "not JSON",
        "[]",
        "{}",
        '{"type": "Popen"}',
        '{"type": "StepStarted"}',
        '{"type": "StepKind", "name": "UNKNOWN"}',
        pytest.param(encode_record(JOB), id="job"),
    ],
)
def test_decoding_anything_but_an_event_raises_value_error(text):
    with pytest.raises(ValueError):
        decode_event(text)
