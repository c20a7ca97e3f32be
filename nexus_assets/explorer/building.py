"""Apply decisions by building in the background, one build for all that are waiting."""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from threading import Condition, Thread

from nexus_assets.identity.overrides import Override

_PAUSE_SECONDS = 1.0


@dataclass(frozen=True)
class Progress:
    is_running: bool = False
    """Also true while a build is about to start."""
    done: float = 0
    """From 0 to 1."""
    doing: str = ""
    failure: str | None = None


class Builder:
    """Builds in another process, so that pages stay quick and a crash leaves the explorer standing."""

    def __init__(self, root: Path) -> None:
        self.progress = Progress()
        self._root = root
        self._changed = Condition()
        self._is_requested = False
        self._decisions: set[Override] = set()
        Thread(target=self._serve, daemon=True).start()

    def request(self, *decisions: Override) -> None:
        """Have a build start soon, or another follow the one that is running. No hold stops these decisions."""
        with self._changed:
            self._decisions.update(decisions)
            self._is_requested = True
            if not self.progress.is_running:
                self.progress = Progress(is_running=True)
            self._changed.notify()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_requested)
                # Someone who is going through the queue decides again within moments.
                while self._changed.wait(_PAUSE_SECONDS):
                    pass
                self._is_requested = False
                decisions = json.dumps([astuple(each) for each in self._decisions])
            failure = self._build(decisions)
            with self._changed:
                self.progress = Progress(is_running=True) if self._is_requested else Progress(failure=failure)

    def _build(self, decisions: str) -> str | None:
        """Why the build failed, if it did."""
        command = [sys.executable, "-P", "-m", "nexus_assets.explorer.build_process", str(self._root)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdin is not None
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(decisions)
            for line in process.stdout or ():
                self.progress = replace(self.progress, **json.loads(line))
        if process.returncode:
            return f"It stopped with exit status {process.returncode}. See the terminal that runs `nexus explore`."
        return self.progress.failure
