"""Kibana for a collection: choosing the columns that its dashboards show, and importing them."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import orjson

from indexer.errors import ServerDownError, ServerError
from indexer.store import Snapshot, elastic
from indexer.store.elastic.connection import (
    CONNECT_TIMEOUT_SECONDS,
    CREDENTIALS,
    TIMEOUT_SECONDS,
    UNAVAILABLE,
    address,
    authorization,
    tls_reason,
    trusting,
)
from indexer.store.postings import Postings
from mappings import kibana
from mappings.elasticsearch import Json
from mappings.text import fold
from printroom.access import thumbnail_key

if TYPE_CHECKING:
    from httpx2 import Response

DEFAULT_BASE = "http://127.0.0.1:8765"
# A column groups works if its values are words, each shared by this many works on average.
WORKS_PER_VALUE = 3
MAX_OTHER_GROUPINGS = 3
_MOVEMENT = re.compile(r"movement|mouvement|movimi?ento|stroming|\b(styles?|stile?|stijl|school|schule|ecole|period)\b")
_APP_PATHS = {"dashboard": "app/dashboards#/view", "search": "app/discover#/view"}


def saved_objects(snapshot: Snapshot, base: str = DEFAULT_BASE) -> list[Json]:
    """A data view, a saved search and two dashboards. `base` is where viewers' browsers reach `printroom serve`."""
    base = _address(base, "The base address", DEFAULT_BASE)
    thumbnail = base + "/api/pictures/{{value}}/thumbnail"
    if token := os.environ.get("PRINTROOM_TOKEN"):
        thumbnail += f"?key={thumbnail_key(token)}"
    return kibana.objects(_outline(snapshot), thumbnail, base + "/works/{{value}}")


def ndjson(objects: Iterable[Json]) -> bytes:
    return b"".join(orjson.dumps(saved) + b"\n" for saved in objects)


def install(snapshot: Snapshot, url: str, base: str = DEFAULT_BASE) -> list[str]:
    """Import every object, replacing those of an earlier install. Returns links to the search and the dashboards."""
    url = _address(url, "Kibana's address", "http://localhost:5601")
    objects = saved_objects(snapshot, base)
    answer = _answer(url, _post(url, ndjson(objects)))
    # An id that is in use in another space is replaced by a new one.
    ids = {done["id"]: done.get("destinationId", done["id"]) for done in answer.get("successResults", [])}
    if not answer["success"] or any(saved["id"] not in ids for saved in objects):
        raise _incomplete(url, objects, answer.get("errors", []), ids)
    shown = (saved for saved in objects if saved["type"] in _APP_PATHS)
    return [f"{url}/{_APP_PATHS[saved['type']]}/{ids[saved['id']]}" for saved in shown]


def _outline(snapshot: Snapshot) -> kibana.Outline:
    settings, rows = snapshot.settings, snapshot.rows
    if settings.server is None:
        raise ServerError(
            f"{snapshot.folder}: has no copy in Elasticsearch for Kibana to read. "
            "Make one with `printroom index --elasticsearch URL`."
        )
    if elastic.lag(snapshot):
        raise ServerError(
            f"{settings.server.url}: '{settings.server.index}' is behind the collection, and may lack fields. "
            "Run `printroom index` first."
        )
    filled = frozenset(snapshot.facet_names())
    captions = [f"catalogue.{settings.roles[role]}" for role in ("title", "maker", "date") if role in settings.roles]
    dated = bool((rows.dated & rows.live).any())
    groupings = _groupings(snapshot, filled)
    return kibana.Outline(settings.server.index, filled, dated, captions, groupings, snapshot.label_columns)


def _groupings(snapshot: Snapshot, filled: frozenset[str]) -> list[str]:
    """A column named like a movement, the maker, then the best-filled others whose values recur. Never predictions."""
    roles, labelled = snapshot.settings.roles, snapshot.label_columns
    facets = {
        column: facet
        for column in [*snapshot.settings.columns, *labelled]
        if (facet := f"{'labels' if column in labelled else 'catalogue'}.{column}") in filled
    }
    recurring = {
        column: works
        for column, facet in facets.items()
        if column not in roles.values() and (works := _works_grouped(snapshot.facet(facet)))
    }
    others = sorted(recurring, key=lambda column: -recurring[column])
    movement = [column for column in others if _MOVEMENT.search(fold(column).replace("_", " "))][:1]
    maker = [roles["maker"]] if roles.get("maker") in facets else []
    others = [column for column in others if column not in movement][:MAX_OTHER_GROUPINGS]
    return [facets[column] for column in [*movement, *maker, *others]]


def _works_grouped(postings: Postings) -> int:
    """How many works have a value, or 0 if the values are no use for comparing: constant, unique, or numbers."""
    values = postings.values
    if not 2 <= len(values) <= len(postings.rows) / WORKS_PER_VALUE:
        return 0
    words = sum(any(map(str.isalpha, value)) for value in values)
    return len(set(postings.rows.tolist())) if 2 * words > len(values) else 0


def _address(url: str, what: str, example: str) -> str:
    """Quoted, so that no part of it can be read as markup or as a template. A refused one is never repeated."""
    try:
        return quote(address(url), safe="/:[]%")
    except ServerError:
        raise ServerError(f"{what} is malformed or holds credentials. Write it like {example}.") from None


def _post(url: str, content: bytes) -> Response:
    import httpx2

    try:
        return httpx2.post(
            f"{url}/api/saved_objects/_import",
            params={"overwrite": "true"},
            headers={"kbn-xsrf": "true", **authorization()},
            files={"file": ("printroom.ndjson", content, "application/ndjson")},
            timeout=httpx2.Timeout(TIMEOUT_SECONDS, connect=CONNECT_TIMEOUT_SECONDS),
            verify=trusting(os.environ.get("ELASTICSEARCH_CA_CERTS", "") if url.startswith("https:") else ""),
            follow_redirects=False,  # credentials go to the address given and to no other,
            trust_env=False,  # not even a proxy
        )
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        if "SSL" in str(error):
            raise ServerError(
                f"{url}: no trusted TLS connection ({tls_reason(error)}). Check that Kibana speaks https under this "
                "name, and add its CA certificate to the file in ELASTICSEARCH_CA_CERTS."
            ) from error
        raise ServerDownError(f"{url}: Kibana does not answer. Check the address, and that it has started.") from error


def _answer(url: str, response: Response) -> Json:
    """Kibana's report on an import, if that is what came back."""
    status = response.status_code
    if 300 <= status < 400:
        raise ServerError(f"{url}: redirects elsewhere, and was not followed. Give Kibana's final address.")
    if status == 401:
        raise ServerError(f"{url}: Kibana wants other credentials. Set {CREDENTIALS}.")
    if status == 403:
        raise ServerError(f"{url}: this account lacks rights. Ask for Saved Objects Management in this space.")
    if status in (429, *UNAVAILABLE):
        raise ServerDownError(f"{url}: Kibana is not ready (HTTP {status}). Try again in a minute.")
    try:
        body: Any = response.json()
    except ValueError:
        body = None
    if isinstance(body, dict):
        if status == 200 and "success" in body:
            return body
        if status not in (200, 404) and "message" in body:
            reason = " ".join(str(body["message"]).split())[:300]
            raise ServerError(f"{url}: Kibana refused ({reason}). Check that it is version 8.19 or 9, and its log.")
    raise ServerError(
        f"{url}: Kibana's import API is not here (HTTP {status}). Give the part of Kibana's address before /app, "
        "with any base path and /s/SPACE."
    )


def _incomplete(url: str, objects: list[Json], errors: list[Json], imported: Iterable[str]) -> ServerError:
    causes = {error["id"]: error["error"]["type"].replace("_", " ") for error in errors}
    failed = [
        f"{saved['type']} '{saved['attributes']['title']}': {causes.get(saved['id'], 'not confirmed')}"
        for saved in objects
        if saved["id"] in causes or saved["id"] not in imported
    ]
    return ServerError(
        f"{url}: the import is incomplete ({'; '.join(failed) or 'no cause given'}). "
        "Run this again, or import the file from --output by hand to see Kibana's own advice."
    )
