"""The job that both applications run, its state, and the bugs that can be injected into it."""

import os
import signal
from pathlib import Path
from typing import Literal

STATE_DIRECTORY = Path(os.environ["STATE_DIRECTORY"])


class LedgerError(Exception):
    """The injected exception. No application code handles it."""


def run_job(job_id: str, runner: str) -> None:
    """Records the job's process and completion. Fails as BUG_ACTION specifies if `runner` equals BUG_RUNNER."""
    # Renaming is atomic, so get_job_state never reads a partial process id.
    temporary_path = STATE_DIRECTORY / f"{job_id}.tmp"
    temporary_path.write_text(str(os.getpid()))
    temporary_path.rename(STATE_DIRECTORY / f"{job_id}.pid")
    try:
        if runner == os.environ.get("BUG_RUNNER"):
            trigger_bug(os.environ.get("BUG_ACTION", "raise"), runner)
    finally:
        (STATE_DIRECTORY / f"{job_id}.done").touch()


def trigger_bug(action: str, runner: str) -> None:
    match action:
        case "raise":
            raise LedgerError(f"ledger write failed in {runner}")
        case "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        case "exit":
            os._exit(1)
        case _:
            raise ValueError(f"BUG_ACTION must be raise, kill or exit, not {action!r}")


def get_job_state(job_id: str) -> Literal["queued", "running", "ended"]:
    """A job has ended once it has returned or raised, or once its process has died and been reaped.

    The state does not distinguish success from failure, so only the log reveals a bug in an asynchronous job.
    """
    if (STATE_DIRECTORY / f"{job_id}.done").exists():
        return "ended"
    try:
        os.kill(int((STATE_DIRECTORY / f"{job_id}.pid").read_text()), 0)
    except FileNotFoundError:
        return "queued"
    except ProcessLookupError:
        return "ended"
    return "running"
