"""Who may use the explorer: whoever has the address that `nexus explore` printed."""

from hmac import compare_digest

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send


class TokenGate:
    """Turns the token in an address into a cookie, and refuses a request that has neither."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send)

    def _intercept(self, request: Request) -> Response | None:
        # A browser sends a host's cookies to all of its ports, and each explorer has a token of its own.
        cookie = f"nexus-token-{request.scope['server'][1]}"
        is_reading = request.method in ("GET", "HEAD")
        if is_reading and self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse(request.url.remove_query_params("token"), 303)
            response.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return response
        if not self._is_token(request.cookies.get(cookie, "")):
            return PlainTextResponse("Open the whole address that `nexus explore` printed, with its token.", 403)
        if not is_reading and request.headers.get("origin") != f"http://{request.url.netloc}":
            return PlainTextResponse("Only the explorer's own pages can change anything.", 403)
        return None

    def _is_token(self, text: str) -> bool:
        return compare_digest(text.encode(), self._token.encode())
