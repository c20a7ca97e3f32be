"""Turn a template and its context into a response."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse

from nexus_assets.api import wording
from nexus_assets.api.links import Identifier
from nexus_assets.api.naming import Entity
from nexus_assets.explorer import drawing, graph
from nexus_assets.prose import counted

_HEADERS = {
    # Bars and graphs take their sizes from inline styles. Nothing may come from, or go to, another address.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"moment": wording.moment, "counted": counted, "number": "{:,}".format, "asdict": asdict}
_templates.tests |= {
    "entity": lambda value: isinstance(value, Entity),
    "identifier": lambda value: isinstance(value, Identifier),
}
_templates.globals |= {"drawing": drawing, "graph": graph, "wording": wording}


def render(request: Request, template: str, context: Mapping[str, object], status: int = 200) -> HTMLResponse:
    shared = {"request": request, "asked": request.query_params, "url": partial(_url, request)}
    return HTMLResponse(_templates.get_template(template).render(shared | dict(context)), status, _HEADERS)


def _url(request: Request, *segments: str, **parameters: object) -> str:
    """An address within the explorer. It keeps the date that the page was asked for."""
    parameters = {"at": request.query_params.get("at")} | parameters
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return "/" + "/".join(quote(segment, safe="") for segment in segments) + (f"?{query}" if query else "")
