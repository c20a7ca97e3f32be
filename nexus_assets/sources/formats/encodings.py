"""Choose the encoding of a text file."""

from collections.abc import Iterable

# What exports are saved in. The more encodings chardet may choose from, the more often it errs on a short file.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1257))),
]
_CONTEXT_BYTES = 2_000
_SAMPLE_BYTES = 200_000


def encoding_of(lines: Iterable[bytes], declared: str | None) -> str:
    """`declared` is for a file that is not in Unicode, so one glob may match both kinds."""
    import chardet

    start, sample = bytearray(), bytearray()
    for line in lines:
        start += line[: _CONTEXT_BYTES - len(start)]
        # A long table's few accented rows would be lost among the plain ones. UTF-16, with its NULs, has no plain rows.
        if not line.isascii() or b"\0" in line:
            sample += line
            if len(sample) > _SAMPLE_BYTES:
                break
    telling = start if len(start) < _CONTEXT_BYTES else sample
    found = chardet.detect(telling, include_encodings=_ENCODINGS, empty_input_encoding=None)["encoding"]
    return found if found and found.lower().startswith("utf") else declared or found or "UTF-8"
