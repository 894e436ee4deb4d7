"""Reaching the server: its nodes' addresses, credentials from the environment, and failures put as one line."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from indexer.errors import ServerDownError, ServerError
from indexer.store.settings import Server

if TYPE_CHECKING:
    from ssl import SSLContext

    from elasticsearch import Elasticsearch

TIMEOUT_SECONDS = 120  # seconds for an answer
CONNECT_TIMEOUT_SECONDS = 5  # for the first and smallest request, which shows whether anything is there
CONNECTIONS = 32  # kept open, one for each search under way
TOO_LARGE = 413
IF_FULL = "If its disk is past a watermark, free some space there."
UNAVAILABLE = (502, 503, 504)
CREDENTIALS = "ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD, or ELASTICSEARCH_API_KEY"

_PORTS = {"http": 80, "https": 443}


class SilenceError(ServerDownError):
    """No answer came at all, not even a refusal."""


def address(url: str) -> str:
    """With its port spelt out. A refused address is never repeated, as it may hold a password."""
    if "@" in url:
        raise ServerError(f"The Elasticsearch address holds credentials, which would be stored. Set {CREDENTIALS}.")
    malformed = ServerError("The Elasticsearch address is malformed. Write it like http://localhost:9200.")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise malformed from None
    if parts.scheme not in _PORTS or not parts.hostname or parts.query or parts.fragment or " " in url or port == 0:
        raise malformed
    if "," in parts.netloc:  # a further node without its scheme
        raise malformed
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}:{port or _PORTS[parts.scheme]}{parts.path.rstrip('/')}"


def authorization() -> dict[str, str]:
    """The header for the account or key in the environment, if there is one. Kibana takes the same."""
    user, password, key = (os.environ.get(f"ELASTICSEARCH_{name}", "") for name in ("USERNAME", "PASSWORD", "API_KEY"))
    if user and password and not key:
        return {"Authorization": f"Basic {b64encode(os.fsencode(f'{user}:{password}')).decode()}"}
    if user or password or not re.fullmatch("[!-~]*", key):  # the HTTP library's own refusal would quote the key
        raise ServerError(f"The credentials are incomplete, malformed or of two kinds. Set either {CREDENTIALS}.")
    return {"Authorization": f"ApiKey {key}"} if key else {}


def trusting(ca_certs: str) -> SSLContext:
    """The system's authorities and the cluster's own."""
    import ssl

    context = ssl.create_default_context()
    if ca_certs:
        try:
            context.load_verify_locations(ca_certs)
        except OSError as error:
            raise ServerError(f"{ca_certs}: holds no certificate. Set ELASTICSEARCH_CA_CERTS to a PEM file.") from error
        # The CA that older releases of Elasticsearch made lacks a key usage, which only this strict mode asks for.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def tls_reason(error: BaseException) -> str:
    """OpenSSL's own words, from within the libraries' wrappings."""
    found = re.search(r"\[SSL: \w+\] ([^(]+)", said := f"{getattr(error, 'message', '')} {error}")
    return found[1].strip() if found else " ".join(said.split())[:200]


@lru_cache(maxsize=8)
def _client(server: Server, headers: tuple[tuple[str, str], ...], ca_certs: str, timeout: int) -> Elasticsearch:
    from elasticsearch import Elasticsearch
    from elasticsearch.serializer import OrjsonSerializer

    nodes = list(dict.fromkeys(map(address, server.nodes)))
    secure = {node.startswith("https:") for node in nodes}
    if len(secure) > 1:
        raise ServerError(f"{server.url}: mixes http and https. Name every node in the same way.")
    options: dict[str, Any] = {}
    if ca_certs and any(secure):
        if not os.path.exists(ca_certs):
            raise ServerError(f"{ca_certs}: no such file. Set ELASTICSEARCH_CA_CERTS to the server's CA certificate.")
        options["ssl_context"] = trusting(ca_certs)
    if len(nodes) > 1:  # requests go to the nodes in turn, and one that fails is left alone for a while
        options |= {"retry_on_timeout": True, "max_retries": len(nodes)}
    return Elasticsearch(
        nodes,
        headers=dict(headers),
        serializer=OrjsonSerializer(),
        request_timeout=timeout,
        connections_per_node=CONNECTIONS,
        **options,
    )


@contextmanager
def connected(server: Server, if_down: str, timeout: int = TIMEOUT_SECONDS) -> Iterator[Elasticsearch]:
    """The process's client, whose failures leave the block as our errors. `if_down` is the remedy for an outage."""
    client = _client(server, tuple(authorization().items()), os.environ.get("ELASTICSEARCH_CA_CERTS", ""), timeout)

    import elasticsearch

    try:
        yield client
    except elasticsearch.SSLError as error:
        raise ServerError(
            f"{server.url}: no trusted TLS connection ({tls_reason(error)}). Check that the server speaks https "
            "under this name, and set ELASTICSEARCH_CA_CERTS to its CA certificate."
        ) from error
    except (elasticsearch.ConnectionError, elasticsearch.ConnectionTimeout) as error:
        raise SilenceError(f"{server.url}: Elasticsearch does not answer. {if_down}") from error
    except (elasticsearch.UnsupportedProductError, elasticsearch.SerializationError) as error:
        raise ServerError(f"{server.url}: what answers is not Elasticsearch 8.19 or 9. Check the address.") from error
    except elasticsearch.ApiError as error:
        cause = error.body.get("error") if isinstance(error.body, dict) else None
        raise refusal(server, error.status_code, cause, if_down) from error


def refusal(server: Server, status: int, cause: object, if_down: str) -> ServerError:
    """Our error for an HTTP status and the `error` that came with it."""
    if status == 401:
        return ServerError(f"{server.url}: Elasticsearch wants other credentials. Set {CREDENTIALS}.")
    if status == 403 and isinstance(cause, dict) and cause.get("type") == "security_exception":
        return ServerError(
            f"{server.url}: this account lacks rights. Ask for read, write and manage on '{server.index}*', "
            "or choose another --index-name."
        )
    if isinstance(cause, dict) and cause.get("type") == "index_not_found_exception":
        return gone(server)
    reason = _reason(cause) or f"HTTP {status}"
    if status == TOO_LARGE:
        return ServerError(f"{server.url}: a proxy refuses a request as too large (HTTP 413). Raise its limit to 3 MB.")
    if status in (429, *UNAVAILABLE):
        if_down += f" {IF_FULL}" * bool(re.search("watermark|unavailable_shards", reason))
        return ServerDownError(f"{server.url}: Elasticsearch cannot serve '{server.index}' now ({reason}). {if_down}")
    return ServerError(
        f"{server.url}: Elasticsearch refused ({reason}). Check that it is version 8.19 or 9, and its log."
    )


def gone(server: Server) -> ServerError:
    return ServerError(
        f"{server.url}: '{server.index}' holds no usable copy of this collection. "
        "Send one with `printroom index`, or search with --backend embedded."
    )


def _reason(cause: object) -> str:
    """The innermost reason that the server gave, on one line."""
    if not isinstance(cause, dict):
        return ""
    inner = cause.get("caused_by") or next(iter(cause.get("root_cause", [])), None)
    own = ": ".join(filter(None, (cause.get("type"), cause.get("reason"))))
    return _reason(inner) or " ".join(own.split())[:300]
