"""The checks that every request passes before it is read, and the headers that every answer carries."""

import re
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from printroom.access import Access
from printroom.web.responses import refusal
from printroom.web.uploads import MAX_BYTES

MAX_JSON_BYTES = 2**20
COOKIE_SECONDS = 30 * 24 * 3600
_UPLOADS = "/api/uploads"
_THUMBNAIL = re.compile(r"/api/pictures/[^/]+/thumbnail")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "private, no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if _is_thumbnail(scope):
                    headers["cross-origin-resource-policy"] = "cross-origin"
            await send(message)

        request = Request(scope)
        answer = self._from_elsewhere(request) or self._without_token(request) or self._unwelcome_body(request)
        await (answer or self._app)(scope, receive, send_with_headers)

    def _from_elsewhere(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        named = _HOST.fullmatch(host)
        if not named or not self._access.answers_to(named[1] or named[2]):
            return refusal(403, "The server does not answer to this name. Start it with --allow-host NAME.")
        own = (None, f"http://{host}", f"https://{host}", *(f"https://{name}" for name in self._access.names))
        # Pictures and links send no Origin. Other sites may show thumbnails and link to pages, and nothing more.
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in own or (foreign and not _is_page(request.scope) and not _is_thumbnail(request.scope)):
            return refusal(403, "Another site may not use this server. Open its own page.")
        return None

    def _without_token(self, request: Request) -> Response | None:
        access = self._access
        if access.token is None:
            return None
        asked = request.query_params
        if _is_page(request.scope) and access.is_token(asked.get("token", "")):
            rest = urlencode([pair for pair in asked.multi_items() if pair[0] != "token"])
            answer = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")) + (rest and f"?{rest}"), 303)
            secure = request.scope["scheme"] == "https"
            # Lax, so that a link from a dashboard arrives signed in.
            answer.set_cookie(access.cookie, access.token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
            return answer
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if (
            access.is_token(request.cookies.get(access.cookie, ""))
            or (scheme.lower() == "bearer" and access.is_token(bearer))
            or (_is_thumbnail(request.scope) and access.is_thumbnail_key(asked.get("key", "")))
        ):
            return None
        message = "This server needs its token. Open the address that `printroom serve` printed, ending in ?token=…"
        return refusal(401, message, {"www-authenticate": "Bearer"})

    def _unwelcome_body(self, request: Request) -> Response | None:
        uploading = request.scope["path"] == _UPLOADS
        if self._access.read_only and request.method not in ("GET", "HEAD") and not uploading:
            return refusal(403, "This server is read-only. Start it without --read-only to record decisions.")
        if "transfer-encoding" in request.headers:
            return refusal(411, "The request does not say how long it is. Send a Content-Length.")
        most = MAX_BYTES if uploading else MAX_JSON_BYTES
        if int(request.headers.get("content-length", 0)) > most:
            return refusal(413, f"This is over the limit of {most // 2**20} MB. Send something smaller.")
        return None


def _is_thumbnail(scope: Scope) -> bool:
    return scope["method"] == "GET" and bool(_THUMBNAIL.fullmatch(scope["path"]))


def _is_page(scope: Scope) -> bool:
    return scope["method"] == "GET" and (scope["path"] == "/api/docs" or not scope["path"].startswith("/api/"))
