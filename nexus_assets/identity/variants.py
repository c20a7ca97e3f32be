"""Different identifiers that spell one thing, such as a Gmail address with and without its dots.

Each stays an identifier of its own, so that joins, overrides and erasures still find it as the source wrote it.
Those with the same standard form are linked. The macro `standard_form` calls this for the values that could have one.
"""

import re
import unicodedata

from nexus_assets.identity.domains import ascii_domain

_UUID = re.compile(r"\{?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})}?", re.IGNORECASE)
_OLD_MEXICAN_MOBILE = re.compile(r"^\+521(?=\d{10}(;|$))")


def standard_value(normalizer: str, value: str) -> str | None:
    """The form that all variants of a normalised value share, or None if the value is in that form."""
    standard = value if value.isascii() else _without_invisible(value)
    match normalizer:
        case "email":
            standard = _standard_email(standard)
        case "domain":
            standard = ascii_domain(standard)
        case "phone":
            standard = _OLD_MEXICAN_MOBILE.sub("+52", standard)
        case "text":
            standard = _case_folded(standard)
        case _ if uuid := _UUID.fullmatch(standard):
            standard = uuid[1].lower()
    return standard if standard and standard != value else None


def _without_invisible(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(each for each in text if unicodedata.category(each) != "Cf"))


def _case_folded(text: str) -> str:
    """`ß` is `ss`, and the Turkish dotted and dotless i are both `i`."""
    return text.casefold().replace("i\u0307", "i").replace("\u0131", "i")


def _standard_email(address: str) -> str:
    """Only Gmail is known to ignore dots and a `+tag`."""
    mailbox, at, host = address.rpartition("@")
    if host in ("gmail.com", "googlemail.com"):
        mailbox, host = mailbox.partition("+")[0].replace(".", "") or mailbox, "gmail.com"
    return mailbox.replace("i\u0307", "i") + at + ascii_domain(host)
