"""Polite, bounded requests. A host is looked up once, and the connection goes to the very address that was checked."""

import socket
import threading
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import urljoin

import httpx2
import orjson

from indexer.reading.iiif import FetchError, NotOfferedError
from indexer.reading.iiif.zones import Zone, zone_of

MAX_DOCUMENT_BYTES = 50_000_000
MAX_REDIRECTS = 10
ATTEMPTS = 4
FIRST_PAUSE = 0.5  # seconds; it doubles with each attempt
MAX_PAUSE = 120  # a server that asks for more is left alone until the next run
MAX_ANSWER_LENGTH = 600  # seconds, so that a trickle ends
MAX_FAILURES = 5  # in a row, after which a host is left alone until the next run
_TIMEOUT = httpx2.Timeout(60, connect=10)
_BUSY = (429, 502, 503, 504)


class Link(NamedTuple):
    """An address, and the innermost zone that it may lead to."""

    url: str
    reach: Zone

    def to(self, url: str) -> Link:
        """A link in the document that came from here."""
        with suppress(ValueError):
            url = urljoin(self.url, url)
        return Link(url, self.reach)


class Answer(NamedTuple):
    content: bytes
    origin: Link  # where it came from after redirects, and how far its own links may reach


@dataclass
class _Host:
    addresses: list[str]
    client: httpx2.Client  # its own, so that a connection certified for one name never serves another
    quiet_until: float = 0
    failures: int = 0
    given_up: str = ""  # the cause


def addresses_of(host: str) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def pause_asked(retry_after: str, now: float) -> float:
    """Seconds, from a Retry-After header in either of its forms."""
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - now)
    return 0


class Fetcher:
    """May be shared between threads: a pause that a server asks of one is kept by all."""

    def __init__(self, allowed: Container[str] = ()) -> None:
        self._allowed = allowed  # hosts, each with or without a port, that any link may lead to
        self._hosts: dict[tuple[str, int | None], _Host] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()

    def close(self) -> None:
        self._closed.set()
        for host in list(self._hosts.values()):
            host.client.close()

    def zone(self, url: str) -> Zone:
        """That of an address which has been fetched."""
        return max(map(zone_of, self._host(httpx2.URL(url)).addresses))

    def document(self, link: Link) -> tuple[dict[str, Any], Link]:
        content, origin = self.get(link, MAX_DOCUMENT_BYTES, "application/ld+json, application/json, */*;q=0.1")
        with suppress(ValueError):
            if isinstance(document := orjson.loads(content.decode("utf-8-sig")), dict):
                return document, origin
        raise NotOfferedError(
            "is not a IIIF document; give the address of the manifest itself, not of a page or viewer"
        )

    def get(self, link: Link, most_bytes: int, accept: str = "*/*") -> Answer:
        reach = link.reach
        try:
            url = httpx2.URL(link.url)
            for _ in range(MAX_REDIRECTS + 1):
                host = self._host(url)
                zones = list(map(zone_of, host.addresses))
                if max(zones) > reach and url.host not in self._allowed and url.netloc.decode() not in self._allowed:
                    raise FetchError(
                        f"leads to {url.host}, a more private address than the one it came from; refused unless you "
                        f"give --fetch-from {url.host}"
                    )
                reach = min(reach, *zones)
                content, location = self._patiently(host, url, most_bytes, accept)
                if location is None:
                    return Answer(content, Link(str(url), reach))
                url = url.join(location)
        except (httpx2.InvalidURL, ValueError, OverflowError) as error:
            raise FetchError("is not a valid address; check it") from error
        raise FetchError(f"redirects more than {MAX_REDIRECTS} times; tell its publisher")

    def _host(self, url: httpx2.URL) -> _Host:
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 0xFFFF:
            raise FetchError("only http and https addresses, without a password, are fetched")
        key = url.raw_host.decode(), url.port
        with self._lock:
            if key not in self._hosts:
                addresses = []
                with suppress(OSError):
                    addresses = addresses_of(key[0])
                headers = {"User-Agent": f"printroom/{version('printroom')} (IIIF client)", "Accept-Encoding": "gzip"}
                # No proxy, as it would look the host up again.
                self._hosts[key] = _Host(addresses, httpx2.Client(headers=headers, timeout=_TIMEOUT, trust_env=False))
        if not self._hosts[key].addresses:
            raise FetchError(f"the host {url.host} was not found; check the address and your connection")
        return self._hosts[key]

    def _patiently(self, host: _Host, url: httpx2.URL, most_bytes: int, accept: str) -> tuple[bytes, str | None]:
        """The content, or where a redirect points."""
        for attempt in range(ATTEMPTS):
            while not host.given_up and (left := host.quiet_until - time.monotonic()) > 0:
                if self._closed.wait(left):
                    break
            if host.given_up or self._closed.is_set():
                raise FetchError(host.given_up or "was interrupted")
            pause = FIRST_PAUSE * 2**attempt
            try:
                response = _open(host, url, accept)
                try:
                    if response.status_code not in _BUSY:
                        host.failures = 0
                        return _outcome(response, most_bytes, self._closed)
                finally:
                    response.close()
                cause = f"the server answered {response.status_code}; try again later"
                pause = max(pause, pause_asked(response.headers.get("Retry-After", ""), time.time()))
                if pause > MAX_PAUSE:
                    host.given_up = f"the server asks for a pause of {pause:,.0f} s; try again after it"
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                cause = host.given_up = f"the server cannot be reached ({error}); try again later"
            except httpx2.HTTPError as error:
                cause = f"the answer broke off ({error}); try again later"
            host.quiet_until = max(host.quiet_until, time.monotonic() + pause)
        host.failures += 1
        if host.failures >= MAX_FAILURES:
            host.given_up = cause
        raise FetchError(cause)


def _open(host: _Host, url: httpx2.URL, accept: str) -> httpx2.Response:
    def send(address: str) -> httpx2.Response:
        headers, name = {"Host": url.netloc.decode(), "Accept": accept}, {"sni_hostname": url.raw_host.decode()}
        request = host.client.build_request("GET", url.copy_with(host=address), headers=headers, extensions=name)
        response = host.client.send(request, stream=True)
        host.addresses = sorted(host.addresses, key=address.__ne__)  # the one that answers is tried first from now on
        return response

    *others, last = host.addresses
    for address in others:
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return send(address)
    return send(last)


def _outcome(response: httpx2.Response, most_bytes: int, stop: threading.Event) -> tuple[bytes, str | None]:
    if response.has_redirect_location:
        return b"", response.headers["Location"]
    if response.is_client_error or response.status_code == httpx2.codes.NOT_IMPLEMENTED:
        raise NotOfferedError(f"the server answered {response.status_code}; check that the address is open to all")
    if response.status_code != httpx2.codes.OK:
        raise FetchError(f"the server answered {response.status_code}; try again later")
    if response.headers.get("Content-Encoding", "").count(","):  # layers of compression multiply a size
        raise FetchError("is compressed more than once; tell its publisher")
    too_large = NotOfferedError(f"is over the limit of {most_bytes / 10**6:g} MB")
    if (declared := response.headers.get("Content-Length", "")).isdecimal() and int(declared) > most_bytes:
        raise too_large
    content, deadline = bytearray(), time.monotonic() + MAX_ANSWER_LENGTH
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > most_bytes:
            raise too_large
        if time.monotonic() > deadline or stop.is_set():
            raise FetchError("the answer took too long; try again later")
    return bytes(content), None
