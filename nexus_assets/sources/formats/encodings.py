"""Choose the encoding of a text file."""

import re
from collections.abc import Iterable

from nexus_assets.errors import NexusError

# What exports are saved in. The more encodings chardet may choose from, the more often it errs on a short file.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1257))),
]
_CONTEXT_BYTES = 2_000
_SAMPLE_BYTES = 200_000
_USUAL = "Windows-1252"
# Most exports that are not Unicode are in the usual encoding, so another must fit this many times as well.
_LEAD = 2
_OTHER_LATIN = ("Windows-1250", "Windows-1254")
# The accented letters of French, Spanish, Portuguese, Italian, German and the Nordic languages.
_ALPHABETS = ("àâçéèêëîïôœùûü", "áéíñóúü", "áâãàçéêíóôõú", "àèéìòù", "äöüß", "åæøäöé", "áðéíóúýþæö")
_WESTERN_WORD = re.compile("(?=.*[a-z]{2}|[a-z].[a-z])(" + "|".join(f"[a-z{each}]+" for each in _ALPHABETS) + ")")


def encoding_of(name: str, lines: Iterable[bytes], declared: str | None) -> str:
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
    if found and found.lower().startswith("utf"):
        return found
    if declared or not found or found in ("ascii", _USUAL):
        return declared or found or "UTF-8"
    # Ids and emails say nothing of the language, so the second opinion is on the cells with accents alone.
    cells = b" ".join(cell for cell in re.split(rb"[,;\t\r\n]", sample[:_SAMPLE_BYTES]) if not cell.isascii())
    fits = chardet.detect_all(cells, ignore_threshold=True, include_encodings=_ENCODINGS)
    if any(fit["encoding"] == _USUAL and _LEAD * fit["confidence"] >= fits[0]["confidence"] for fit in fits):
        return _USUAL
    return _judge_words(name, cells, found)


def _judge_words(name: str, cells: bytes, found: str) -> str:
    """Doubts another encoding if every word that it reads differently is a Western word in the usual one."""
    words = re.findall(rb"[A-Za-z\x80-\xff]+", cells)
    readings = {(word.decode(_USUAL, "replace"), word.decode(found, "replace")) for word in words}
    differing = [(usual, other) for usual, other in readings if usual != other]
    if not all(_WESTERN_WORD.fullmatch(usual.lower()) for usual, _ in differing):
        return found
    if found not in _OTHER_LATIN:
        # `Donà` is not a Latin word with one Cyrillic letter.
        return _USUAL if differing else found
    if len(differing) == 1:
        # `Bøe` may as well be `Bře`.
        cause = f"a word is {{}} in {_USUAL} and {{}} in {found}. Save it as UTF-8, or set the source's encoding."
        raise NexusError(cause, place=name, values=differing[0])
    return found
