"""Apply decisions by building in the background, one build for all that are waiting."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Condition, Thread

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
        Thread(target=self._serve, daemon=True).start()

    def request(self) -> None:
        """Have a build start soon, or another follow the one that is running."""
        with self._changed:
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
            failure = self._build()
            with self._changed:
                self.progress = Progress(is_running=True) if self._is_requested else Progress(failure=failure)

    def _build(self) -> str | None:
        """Why the build failed, if it did."""
        command = [sys.executable, "-P", "-m", "nexus_assets.explorer.build_process", str(self._root)]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout or ():
                self.progress = replace(self.progress, **json.loads(line))
        if process.returncode:
            return f"It stopped with exit status {process.returncode}. See the terminal that runs `nexus explore`."
        return self.progress.failure
