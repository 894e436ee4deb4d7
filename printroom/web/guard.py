"""The checks that every request passes before it is read, and the headers that every answer carries."""

import re
import zlib
from typing import Any
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from printroom.people import MAX_NAME_LENGTH
from printroom.web.limits import Limits
from printroom.web.responses import refusal
from printroom.web.state import State
from printroom.web.uploads import MAX_BYTES

HEALTH = "/healthz"  # it needs no token
MAX_JSON_BYTES = 2**20
COOKIE_SECONDS = 30 * 24 * 3600
_CHALLENGE = {"www-authenticate": "Bearer"}
_REVOKED = "This link no longer works. Ask for a new one."
_UPLOADS = "/api/uploads"
_THUMBNAIL = re.compile(r"/api/pictures/[^/]+/thumbnail")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors {}",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "private, no-cache",
}


class Guard:
    """It puts the person's name, or None, in the scope."""

    def __init__(self, app: ASGIApp, state: State) -> None:
        self._app, self._access, self._people = app, state.access, state.collection.people
        self._limits = Limits(state.access.rate * state.access.read_only)
        # Unlike the token's, this cookie outlasts a restart.
        self._own_cookie = f"printroom-person-{zlib.crc32(bytes(state.collection.folder)):x}"
        origins = sorted(state.access.origins)
        self._headers = {name: value.format(" ".join(origins) or "'none'") for name, value in _HEADERS.items()}
        checked: Any = CORSMiddleware(self._checked, origins, ["GET", "POST"], ["*"]) if origins else self._checked
        self._next: Any = ProxyHeadersMiddleware(checked, list(state.access.proxies))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["person"], header = None, self._access.user_header
        if header and self._access.is_proxy(scope["client"][0]):
            named = Request(scope).headers.getlist(header)[-1:]  # the proxy's own comes last
            scope["person"] = (
                "".join(named).encode("latin-1").decode(errors="replace").strip()[:MAX_NAME_LENGTH] or None
            )
        await self._next(scope, receive, send)

    async def _checked(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                if _is_thumbnail(scope):
                    headers["cross-origin-resource-policy"] = "cross-origin"
            await send(message)

        request = Request(scope)
        answer = self._from_elsewhere(request) or self._unknown(request) or self._unwelcome(request)
        await (answer or self._app)(scope, receive, send_with_headers)

    def _from_elsewhere(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        named = _HOST.fullmatch(host)
        if not named or not self._access.answers_to(named[1] or named[2]):
            return refusal(request, 403, "The server does not answer to this name. Start it with --allow-host NAME.")
        own = (None, f"http://{host}", f"https://{host}", *(f"https://{name}" for name in self._access.names))
        # Pictures and links send no Origin. Other sites may show thumbnails and link to pages, and nothing more.
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin in self._access.origins:
            return None
        if origin not in own or (foreign and not _is_page(request.scope) and not _is_thumbnail(request.scope)):
            return refusal(request, 403, "Another site may not use this server. Open its own page.")
        return None

    def _unknown(self, request: Request) -> Response | None:
        access, asked = self._access, request.query_params
        if _is_page(request.scope) and (key := asked.get("token")):
            if access.is_token(key) or self._people.with_key(key):
                return self._signed_in(request, key)
            if not access.read_only:
                return refusal(request, 401, _REVOKED, _CHALLENGE)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        bearer, own = bearer * (scheme.lower() == "bearer"), request.cookies.get(self._own_cookie)
        if not request.scope["person"] and not access.is_token(bearer) and (key := bearer or own):
            request.scope["person"] = self._people.with_key(key)
            if own and not request.scope["person"] and not access.read_only:
                return refusal(request, 401, _REVOKED, _CHALLENGE)
        if (
            access.token is None
            or request.scope["path"] == HEALTH
            or request.scope["person"]
            or any(map(access.is_token, (bearer, request.cookies.get(access.cookie, ""))))
            or (_is_thumbnail(request.scope) and access.is_thumbnail_key(asked.get("key", "")))
        ):
            return None
        message = "This server needs its token. Open your own link, or the address that `printroom serve` printed."
        return refusal(request, 401, message, _CHALLENGE)

    def _signed_in(self, request: Request, key: str) -> Response:
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        answer = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")) + (rest and f"?{rest}"), 303)
        names = self._access.cookie, self._own_cookie
        kept, dropped = names if self._access.is_token(key) else names[::-1]
        # Lax, so that a link from a dashboard arrives signed in.
        answer.set_cookie(
            kept, key, COOKIE_SECONDS, secure=request.scope["scheme"] == "https", httponly=True, samesite="lax"
        )
        if dropped in request.cookies:
            answer.delete_cookie(dropped)
        return answer

    def _unwelcome(self, request: Request) -> Response | None:
        if seconds := self._limits.wait(request):
            message = f"That is too many requests for one minute. Try again in {seconds} seconds."
            return refusal(request, 429, message, {"retry-after": str(seconds)})
        uploading = request.scope["path"] == _UPLOADS
        if self._access.read_only and request.method not in ("GET", "HEAD") and not uploading:
            return refusal(request, 403, "This server is read-only. Start it without --read-only to record decisions.")
        if "transfer-encoding" in request.headers:
            return refusal(request, 411, "The request does not say how long it is. Send a Content-Length.")
        most = MAX_BYTES if uploading else MAX_JSON_BYTES
        if int(request.headers.get("content-length", 0)) > most:
            return refusal(request, 413, f"This is over the limit of {most // 2**20} MB. Send something smaller.")
        return None


def _is_thumbnail(scope: Scope) -> bool:
    return scope["method"] == "GET" and bool(_THUMBNAIL.fullmatch(scope["path"]))


def _is_page(scope: Scope) -> bool:
    return scope["method"] == "GET" and (scope["path"] == "/api/docs" or not scope["path"].startswith("/api/"))
