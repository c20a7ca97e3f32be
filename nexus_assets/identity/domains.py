"""Web and mail domains: which company one stands for, if any."""

import re
from functools import cache
from typing import TYPE_CHECKING

import idna

from nexus_assets import vocabulary

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# People mistype the scheme (`http//`, `http:/`) or paste it twice.
_SCHEME = r"(?:https?(?:[:;]/*|/+)|[a-z][a-z0-9+.-]*://|//)*+"
_URL = re.compile(rf"{_SCHEME}(?:[^/?#@]*@)?+(?:www\.)?(?P<host>[^\s/:?#,;@]+?)\.?(?P<rest>[/:?#].*|$)", re.DOTALL)
_PAGE = re.compile(r"(?::\d+)?/+[^/?#]")


def parse_domain(text: str) -> str | None:
    """The host in a URL or an address, in lower case and without `www.`."""
    url = _url(text)
    return url["host"] if url and url["host"] not in ("http", "https", "www") else None


def is_public_domain(text: str) -> bool:
    """Whether a URL or an address is at a site that strangers share, and so names no company."""
    if (url := _url(text)) is None:
        return False
    site = _suffixes().privatesuffix(url["host"])
    is_listing = site in vocabulary.LISTING_DOMAINS and _PAGE.match(url["rest"]) is not None
    return is_listing or site in vocabulary.SOCIAL_DOMAINS or url["host"] in vocabulary.FREE_MAIL_DOMAINS


def ascii_domain(host: str) -> str:
    """The punycode form of a host in another alphabet."""
    try:
        return host if host.isascii() else idna.encode(host, uts46=True).decode()
    except idna.IDNAError:
        return host


def parent_domain(host: str) -> str | None:
    """`acme.example` for `eu.acme.example`. None unless the host is a subdomain of its owner's own domain."""
    host = ascii_domain(host)
    site: str | None = _suffixes().privatesuffix(host)
    is_others = site in vocabulary.HOSTING_DOMAINS or site in vocabulary.LISTING_DOMAINS
    return None if site == host or is_others or host[-1].isdigit() else site


def _url(text: str) -> re.Match[str] | None:
    return _URL.match(text.strip("\"' ").lower())


@cache
def _suffixes() -> "PublicSuffixList":
    """The copy of the public suffix list that comes in the package."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
