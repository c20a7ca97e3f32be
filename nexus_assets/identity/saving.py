"""Save a project's file so that a crash leaves either the old or the new."""

import os
import shutil
from pathlib import Path

from nexus_assets.errors import NexusError
from nexus_assets.sources.privacy import Audience


def save_whole(path: Path, content: bytes, readers: Audience) -> None:
    """The caller holds the lock that guards the file."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.tmp")
    try:
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            readers.restrict(draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise NexusError(str(error.strerror), place=f"Cannot write {path}") from None
