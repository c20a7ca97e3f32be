"""Run the explorer on this machine alone."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from nexus_assets.errors import NexusError
from nexus_assets.explorer.app import create_app


def serve(root: Path, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` gets the address, with its token, once it takes connections."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise NexusError(f"Cannot use port {port}: {cause}. Choose another with --port.") from None
    token = secrets.token_hex(24)
    server = uvicorn.Server(uvicorn.Config(create_app(root, token), log_level="warning", ws="none"))
    with listener, suppress(KeyboardInterrupt):
        on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        server.run([listener])
