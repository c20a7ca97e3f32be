"""Real servers on 127.0.0.1, each in a folder of its own that goes when it stops. `.ci/run` installs the programs."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

HOST = "127.0.0.1"
PASSWORD = "open-sesame-4711"
# PostgreSQL and MariaDB refuse to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def postgres():
    """Gives the URL of its superuser, without a database."""
    with _folder() as folder:
        (folder / "password").write_text(PASSWORD)
        options = ["--username=nexus", "--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--no-sync"]
        _run(folder, "initdb", "data", "--locale=C", *options)
        port = free_port()
        settings = ["-c", "unix_socket_directories=", "-c", "timezone=Asia/Tokyo", "-c", "fsync=off"]
        with _serving(folder, port, "postgres", "-D", "data", "-h", HOST, "-p", str(port), *settings):
            _wait(lambda: _run(folder, "pg_isready", "-h", HOST, "-p", str(port)))
            yield f"postgresql://nexus:{PASSWORD}@{HOST}:{port}"


@contextmanager
def mariadb():
    with _folder() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=16M", "--skip-name-resolve"]
        _run(folder, "mariadb-install-db", *options, "--skip-test-db")
        (folder / "start.sql").write_text(f"grant all on *.* to nexus@'{HOST}' identified by '{PASSWORD}';\n")
        port = free_port()
        options += [f"--bind-address={HOST}", f"--port={port}", f"--socket={folder}/socket"]
        options += [f"--init-file={folder}/start.sql", "--default-time-zone=+09:00", "--character-set-server=utf8mb4"]
        with _serving(folder, port, "mariadbd", *options):
            yield f"mysql://nexus:{PASSWORD}@{HOST}:{port}"


@contextmanager
def minio():
    """Gives the variables that point an S3 client at it and nowhere else."""
    with _folder() as folder:
        port = free_port()
        own = {"MINIO_ROOT_USER": "nexus", "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_BROWSER": "off"}
        own |= {"MINIO_UPDATE": "off", "HOME": str(folder), "PATH": os.environ["PATH"]}
        with _serving(folder, port, "minio", "server", "data", "--address", f"{HOST}:{port}", env=own, user=None):
            yield {
                "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
                "AWS_ACCESS_KEY_ID": "nexus",
                "AWS_SECRET_ACCESS_KEY": PASSWORD,
                "AWS_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }


class Relay:
    """Passes connections on to a port, counts their bytes, and cuts each one that goes past `limit`."""

    def __init__(self, target):
        self.limit, self.total = None, 0
        self._target, self._listener = target, socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection((HOST, self._target))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, target):
        passed = 0
        with source, suppress(OSError):
            while (data := source.recv(16_384)) and (self.limit is None or passed < self.limit):
                passed += len(data)
                self.total += len(data)
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


@contextmanager
def _folder():
    with TemporaryDirectory(prefix="nexus-server-") as name:
        if _USER:
            shutil.chown(name, _USER)
        yield Path(name)


def _program(name):
    debian = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([*debian, os.environ["PATH"]]))
    assert found, f"{name} is not installed; see .ci/run"
    return found


def _run(folder, name, *arguments):
    subprocess.run([_program(name), *arguments], cwd=folder, user=_USER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def _serving(folder, port, name, *arguments, env=None, user=_USER):
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen([_program(name), *arguments], cwd=folder, env=env, user=user, stdout=log, stderr=log)
    try:
        _wait(lambda: socket.create_connection((HOST, port)).close())
        yield
    finally:
        # PostgreSQL waits for its clients unless it is interrupted.
        server.send_signal(2 if name == "postgres" else 15)
        server.wait()


def _wait(attempt):
    for _ in range(600):
        with suppress(OSError, subprocess.CalledProcessError):
            return attempt()
        time.sleep(0.1)
    return attempt()
