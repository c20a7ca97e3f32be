"""What a run says on the console, and the part of it that Dagster may keep."""

import logging
import os
import traceback

import dagster as dg

from nexus_assets.errors import NexusError
from nexus_assets.quoting import printable

# Dagster stores whatever a step prints by swapping the standard streams. This copy is taken before it does.
_CONSOLE = os.dup(2)


def show(error: Exception) -> None:
    """Print an error in full, where Dagster does not store it."""
    text = f"Error: {error}\n" if isinstance(error, NexusError) else "".join(traceback.format_exception(error))
    with os.fdopen(_CONSOLE, "w", errors="backslashreplace", closefd=False) as console:
        console.write(printable(text))


def safe_message(error: Exception) -> str:
    """An error's place and cause. Of one that Nexus did not raise, only where it came from is known to hold no data."""
    if isinstance(error, NexusError):
        return error.without_values
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.filename}, line {frame.lineno}"


class _PlainLines(logging.StreamHandler):  # type: ignore[type-arg]
    def emit(self, record: logging.LogRecord) -> None:
        event = record.__dict__["dagster_meta"]["dagster_event"]
        is_shown_already = event and (event.is_run_failure or (event.is_step_failure and _is_deliberate(event)))
        if not is_shown_already:
            super().emit(record)

    def format(self, record: logging.LogRecord) -> str:
        details = record.__dict__["dagster_meta"]
        return printable(record.getMessage() if details["dagster_event"] else str(details["orig_message"]))


def _is_deliberate(event: dg.DagsterEvent) -> bool:
    return event.step_failure_data.user_failure_data is not None


@dg.logger({}, description="A run's own account, without times, ids or Dagster's routine events.")
def plain_logger(context: dg.InitLoggerContext) -> logging.Logger:
    logger = logging.Logger("nexus", logging.INFO)
    logger.addHandler(_PlainLines())
    return logger
