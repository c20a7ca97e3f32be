"""Copy the warehouse for a run to work on.

Copying a large file takes longer than a small build. So the file that a run replaces is kept as a spare, and the next
run writes into the spare only the blocks in which it differs from the warehouse.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

LEAST_BYTES_WORTH_A_SPARE = 256 << 20

_READ_BYTES, _BLOCK_BYTES = 8 << 20, 256 << 10


def keep_spare(database: Path, spare: Path) -> None:
    """Give a file that is about to be replaced a second name, if its file system allows one."""
    with suppress(OSError):
        if sys.platform == "linux" and database.stat().st_size >= LEAST_BYTES_WORTH_A_SPARE:
            spare.hardlink_to(database)


def take_spare(spare: Path, draft: Path) -> None:
    """Make the spare the draft. One that a reader or a backup still has must not change, and is only let go of."""
    with suppress(OSError):
        if spare.stat().st_nlink == 1:
            _refuse_if_open(spare)
            spare.replace(draft)
    spare.unlink(missing_ok=True)


def copy_over(source: BinaryIO, target: BinaryIO) -> None:
    """Give `target`, which is empty or a spare, the bytes of `source`. Neither is buffered."""
    if os.fstat(target.fileno()).st_size:
        _write_differences(source.fileno(), target.fileno())
    elif sys.platform != "linux" or os.fstat(source.fileno()).st_dev != os.fstat(target.fileno()).st_dev:
        shutil.copyfileobj(source, target)
    else:
        # In the kernel, and by sharing blocks on a file system that can.
        while os.copy_file_range(source.fileno(), target.fileno(), 1 << 30):
            pass


def _refuse_if_open(path: Path) -> None:
    """Linux grants a write lease only on a file that no process has open."""
    import fcntl

    with path.open("rb+") as file:
        # Opening the file meanwhile would send us SIGIO, which kills. SIGURG is ignored.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)


def _write_differences(source: int, target: int) -> None:
    os.ftruncate(target, os.fstat(source).st_size)
    wanted, present, offset = memoryview(bytearray(_READ_BYTES)), bytearray(_READ_BYTES), 0
    while count := min(os.preadv(source, [wanted], offset), os.preadv(target, [present], offset)):
        for start in range(0, count, _BLOCK_BYTES):
            block = wanted[start : min(start + _BLOCK_BYTES, count)]
            written = len(block) if present.startswith(block, start) else 0
            while written < len(block):
                written += os.pwrite(target, block[written:], offset + start + written)
        offset += count
