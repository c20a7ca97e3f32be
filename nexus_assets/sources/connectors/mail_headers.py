"""Read the people, text and time in a message's headers (RFC 5322 and RFC 2047), as real mailers write them."""

import email.utils
import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from email.errors import HeaderParseError
from email.header import decode_header
from functools import lru_cache

import webencodings

from nexus_assets.sources.connectors.conversations import Participant, participant
from nexus_assets.sources.connectors.streams import EXCERPT_LENGTH

MAX_TEXT_LENGTH = 2_000
"""Where a subject or a name is cut. The time to decode one grows with the square of its length."""

Headers = dict[str, str]
"""By name in lower case, unfolded."""

# Unquoted, an address that stands as the name of another would be read as a second person.
_ADDRESS_AS_NAME = re.compile(r"""(?<![^\s,;])[^\s,;"<>@]++@[^\s,;"<>]++ ?(?=<)""")
# The archives of mailing lists write `ida at acme.example (Ida Vell)`.
_SPELLED_AT = re.compile(r"^([^\s@]+) at (?=[\w-]+\.[\w.-]+( \(|$))")
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)
_OFFSET = re.compile(r"(?<=:\d\d) ?(?:GMT|UTC)? ?([+-])(\d\d?):?(\d\d)?(?= \(|$)")
_VIA = re.compile(r"(.+?) via .+")
# Newer Pythons drop a whole header for one malformed address, unless told not to.
_LENIENT = {"strict": False} if getattr(email.utils, "supports_strict_parsing", False) else {}


def senders(headers: Headers) -> tuple[Participant, ...]:
    """Who wrote a message, though a mailing list may have put its own address in their place."""
    found = people(headers.get("from", ""), "sender")
    if len(found) != 1:
        return found
    [sender] = found
    if via := _VIA.fullmatch(sender.name or ""):
        original = people(headers.get("x-original-from") or headers.get("x-original-sender", ""), "sender")
        # With no address for the writer, the name is still not the list's.
        sender = participant(original[0].email, via[1], "sender") if original else sender._replace(name=None)
    # Lists mark what their members post as bulk, too.
    is_bulk = headers.get("precedence", "").lower() in ("bulk", "junk") and "list-post" not in headers
    if is_bulk or not headers.get("auto-submitted", "no").lower().startswith("no"):
        return (sender._replace(name=None, is_automated=True),)
    return (sender._replace(is_automated=bool(sender.is_automated)),)


@lru_cache(maxsize=4096)
def people(header: str, role: str) -> tuple[Participant, ...]:
    found: dict[str, Participant] = {}
    try:
        addresses = email.utils.getaddresses([_SPELLED_AT.sub(r"\1@", _ADDRESS_AS_NAME.sub("", header))], **_LENIENT)
    except RecursionError:
        addresses = [("", header[:EXCERPT_LENGTH])]
    for name, address in addresses:
        if address:
            person = participant(address, spelled_out(name), role)
            if person.name or person.email not in found:
                found[person.email] = person
    return tuple(found.values())


def spelled_out(text: str) -> str:
    """Text with its encoded words decoded."""
    return _ENCODED_WORDS.sub(_decoded_words, text[:MAX_TEXT_LENGTH]) if "=?" in text else text


def decoded(content: bytes, charset: str) -> str:
    """Mailers use the web's names for encodings, in which `gb2312` is GBK and `windows-874` is Thai."""
    encoding = webencodings.lookup(charset.partition("*")[0]) or webencodings.UTF8
    return str(encoding.codec_info.decode(content, "replace")[0])


def sent_at(written: str, zone: tzinfo) -> datetime | None:
    """In UTC. A time with no offset is in `zone`."""
    written = written[:EXCERPT_LENGTH]
    with suppress(ValueError, OverflowError):
        if written[4:5] == "-" and written[:4].isdigit():
            time = datetime.fromisoformat(written)
        else:
            # Python would pass over an offset such as `+01:00` or `GMT+1`.
            written = _OFFSET.sub(lambda found: f" {found[1]}{found[2]:0>2}{found[3] or '00'}", written)
            time = email.utils.parsedate_to_datetime(written)
        # RFC 5322 gives -0000 to a time in UTC whose writer's zone is unknown.
        return time.replace(tzinfo=time.tzinfo or (UTC if "-0000" in written else zone)).astimezone(UTC)
    return None


def _decoded_words(found: re.Match[str]) -> str:
    try:
        parts = decode_header(found[0])
    except HeaderParseError:
        return found[0]
    return "".join(decoded(part, charset or "") if isinstance(part, bytes) else part for part, charset in parts)
