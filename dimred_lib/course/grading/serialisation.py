"""The JSON encoding of the jobs and events that the supervisor and the worker exchange.

A record is encoded as an object with its fields and a "type" key. The worker runs submitted code,
so its output is never unpickled: decoding constructs only the types that are listed here.
"""

import json
from enum import Enum
from typing import Any

from dimred_lib.course.grading import records
from dimred_lib.exercises._engine.result import Result, Status

_EVENT_TYPES = (
    records.StepStarted,
    records.ProblemReported,
    records.ResultReported,
    records.Finished,
)
_TYPES_BY_NAME: dict[str, Any] = {
    record_type.__name__: record_type
    for record_type in (
        *_EVENT_TYPES,
        records.Job,
        records.CodeCell,
        records.Step,
        records.StepKind,
        records.CellError,
        records.TerminatedStep,
        records.Crash,
        records.MemoryLimitExceeded,
        records.TimeLimitExceeded,
        Result,
        Status,
    )
}


def encode_record(record: records.Job | records.Event) -> str:
    """Encode a job or an event as one line of ASCII text, without a line terminator."""
    return json.dumps(record, default=_convert_to_object)


def decode_job(text: str) -> records.Job:
    """Decode a job. Raise ValueError if `text` is not an encoded job."""
    return _decode_record(text, (records.Job,))


def decode_event(text: str) -> records.Event:
    """Decode an event. Raise ValueError if `text` is not an encoded event."""
    return _decode_record(text, _EVENT_TYPES)


def _decode_record(text: str, expected_types: tuple[type, ...]) -> Any:
    try:
        record = json.loads(text, object_hook=_convert_from_object)
    except (KeyError, TypeError) as error:
        raise ValueError(f"text is not a valid record: {text[:200]!r}") from error
    if not isinstance(record, expected_types):
        expected_names = " or ".join(record_type.__name__ for record_type in expected_types)
        raise ValueError(f"text must encode {expected_names}, got {type(record).__name__}")
    return record


def _convert_to_object(record: Any) -> dict[str, Any]:
    fields = {"name": record.name} if isinstance(record, Enum) else vars(record)
    return {"type": type(record).__name__, **fields}


def _convert_from_object(fields: dict[str, Any]) -> Any:
    record_type = _TYPES_BY_NAME[fields.pop("type")]
    return record_type[fields["name"]] if issubclass(record_type, Enum) else record_type(**fields)
