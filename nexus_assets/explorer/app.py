"""The explorer's addresses."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from threading import Thread

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from nexus_assets.errors import NexusError
from nexus_assets.explorer import decisions, drawing, pages
from nexus_assets.explorer.access import TokenGate
from nexus_assets.explorer.building import Builder
from nexus_assets.explorer.caching import BuildCache
from nexus_assets.explorer.rendering import render
from nexus_assets.explorer.visit import Context, Site, Visit
from nexus_assets.identity.overrides import AlreadyDecidedError


def create_app(root: Path, token: str) -> Starlette:
    """The explorer for the project in a folder, open to those who have the token."""
    site = Site(root, BuildCache(), Builder(root))
    Thread(target=site.cache.keep_filled, args=[root, partial(pages.fill, site.cache)], daemon=True).start()
    page, action = partial(_page, site), partial(_action, site)

    def not_found(request: Request, error: Exception) -> Response:
        return _problem(site, request, "There is no page at this address.", 404)

    return Starlette(
        routes=[
            page("/", "search.html", pages.search),
            page("/entity/{entity_id}", "entity.html", pages.entity),
            page("/entity/{entity_id}/{section}", "section.html", pages.section),
            page("/event", "event.html", pages.event),
            page("/explain", "explain.html", pages.explain),
            page("/health", "health.html", pages.health),
            page("/health/{name}", "listing.html", pages.listing),
            page("/review", "review.html", decisions.review),
            page("/merge", "preview.html", partial(decisions.preview, "merge")),
            page("/separate", "preview.html", partial(decisions.preview, "separate")),
            page("/decisions", "decisions.html", decisions.history),
            page("/progress", "progress.html", decisions.progress),
            action("/decide", decisions.decide),
            action("/undo", decisions.undo),
            action("/apply", decisions.apply),
            Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        ],
        middleware=[
            # Another site could point its own name at this machine, and then read these pages.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(TokenGate, token=token),
        ],
        exception_handlers={404: not_found},
    )


def _page(site: Site, path: str, template: str, read: Callable[[Visit], Context]) -> Route:
    def respond(request: Request) -> Response:
        try:
            with ExitStack() as stack:
                visit = Visit(site, request, stack)
                context = read(visit) | {"hues": drawing.hues(visit.project.settings.entity_types)}
        except NexusError as error:
            return _problem(site, request, str(error), 404)
        return render(request, template, context | {"project_name": site.root.name})

    return Route(path, respond)


def _action(site: Site, path: str, act: Callable[[Visit, bytes], None]) -> Route:
    async def respond(request: Request) -> Response:
        try:
            with ExitStack() as stack:
                await run_in_threadpool(act, Visit(site, request, stack), await request.body())
        except (NexusError, ValidationError) as error:
            return PlainTextResponse(str(error), 409 if isinstance(error, AlreadyDecidedError) else 422)
        return Response(status_code=204)

    return Route(path, respond, methods=["POST"])


def _problem(site: Site, request: Request, problem: str, status: int) -> Response:
    return render(request, "problem.html", {"problem": problem, "project_name": site.root.name}, status)
