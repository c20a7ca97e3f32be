"""`nexus explore` as a process of its own."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx


@dataclass(frozen=True)
class Server:
    address: str
    """As printed, with its token."""
    process: subprocess.Popen

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    @contextmanager
    def client(self):
        """One that has opened the printed address."""
        with httpx.Client(base_url=self.origin, headers={"Origin": self.origin}, trust_env=False, timeout=60) as client:
            client.get(self.address)
            yield client

    def kill(self):
        """The explorer, and any build that it has started."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


@contextmanager
def served(folder):
    command = [sys.executable, "-c", "from nexus_assets.cli.main import main; main()", "explore", "--port", "0"]
    options = {"env": os.environ | {"NEXUS_PROJECT": str(folder.root)}, "start_new_session": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        server = Server(process.stdout.readline().split()[2], process)
        try:
            yield server
        finally:
            server.kill()
