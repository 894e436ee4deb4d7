"""`printroom serve`."""

import ipaddress
import os
import re
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from printroom.access import RATE, Access, is_loopback
from printroom.cli import options
from printroom.cli.index import index_and_report, index_options, with_index_options
from printroom.cli.terminal import log_to_terminal, notice, progress_bar, say

if TYPE_CHECKING:
    from printroom.collection import Collection
    from search.backends.choice import BackendName

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command()
@with_index_options
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8765, or the next that is free]")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A public name that it answers to.")
@click.option("--allow-origin", "origins", multiple=True, metavar="URL", help="A site that may call it and frame it.")
@click.option("--user-header", metavar="HEADER", help="Where a proxy names the person, such as X-Forwarded-User.")
@click.option(
    "--proxy", "proxies", multiple=True, metavar="ADDRESS", help="Whose headers to trust.  [default: this machine]"
)
@click.option("--read-only", is_flag=True, help="Serve the public: no decisions, paths, notes, authors or token.")
@click.option("--show-where", multiple=True, metavar="FIELD=VALUE", help="The works that the public may see.")
@click.option(
    "--show-column", "show_columns", multiple=True, metavar="COLUMN", help="A further column that it may see."
)
@click.option(
    "--rate",
    type=click.IntRange(0),
    default=RATE,
    show_default=True,
    help="Costly requests a minute, for each visitor.",
)
@click.option("--access-log", is_flag=True, help="Log each request, without its query.")
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@options.backend
@options.verbose
@click.option("--collection", "folder", metavar="FOLDER", help="[default: as for every command]")
def serve(
    folder: str | None,
    backend: BackendName | None,
    host: str,
    port: int | None,
    show_where: tuple[str, ...],
    show_columns: tuple[str, ...],
    access_log: bool,
    no_open: bool,
    **indexing: Any,
) -> None:
    """Open the collection in a web page. Given sources, or options of `index`, it indexes meanwhile."""
    import tempfile
    import webbrowser

    from printroom.web.server import listen, running

    access = _access(host, **{one.name: indexing.pop(one.name) for one in fields(Access) if one.name != "token"})
    if (show_where or show_columns) and not access.read_only:
        raise click.UsageError("--show-where and --show-column restrict a public server. Add --read-only.")
    asked_to_index = (
        any(indexing.values()) or False in (indexing["models"], indexing["illustrations"]) or indexing["replicas"] == 0
    )
    sources, chosen = indexing.pop("sources"), index_options(indexing)
    listener = listen(host, port)
    address = _address(host, listener.getsockname()[1], access)

    from printroom.collection import Collection
    from printroom.web.background import Background
    from printroom.web.state import State

    if access_log:
        log_to_terminal("printroom.access")
    background = Background(progress_bar.show, notice)
    collection = Collection(folder, backend=backend, progress=background.report)
    if not collection.exists and not asked_to_index:
        notice(f"{collection.folder}: no collection here yet. `printroom serve FOLDER` makes one from your pictures.")
    is_whole = collection.exists and not asked_to_index
    public = collection.public(show_where, show_columns, check=is_whole) if access.read_only else None
    if public is not None and is_whole:
        columns = ", ".join(public.columns().catalogue) or "no column"
        notice(f"The public sees {len(public):,} of {len(collection):,} works, with {columns}.")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="printroom-") as scratch:
        say(f"Serving at {address} (Ctrl-C stops it)")
        index = partial(index_and_report, collection, sources, chosen) if asked_to_index else None
        background.start(lambda: collection.labels.follow(wait=True), index)
        if not access.read_only and is_whole:  # an earlier run may have been cut short
            background.refresh_soon()
        if not no_open:  # a browser that runs in the terminal would otherwise hold everything up
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with running(State(collection, _blank(Path(scratch)), access, background, public), listener) as server:
            while server.is_alive():
                server.join(0.5)
            raise click.ClickException("The server stopped by itself, for the reason above.")
    if background.state()["indexing"] or background.state()["updating"]:
        notice("Stopped. What was done is kept, and `printroom index` does the rest.")
    progress_bar.clear()
    sys.stdout.flush()
    os._exit(0)  # Python would wait for a network or a download to end; the collection is safe without that


def _access(
    host: str, names: tuple[str, ...], origins: tuple[str, ...], proxies: tuple[str, ...], **rest: Any
) -> Access:
    import secrets

    if any(set(name) & set(":/*") for name in names):
        raise click.BadParameter("write the name alone, such as prints.example.org.", param_hint="--allow-host")
    if not all(re.fullmatch(r"https?://[\w.-]+(:\d+)?/?", origin, re.ASCII) for origin in origins):
        raise click.BadParameter("write it as https://www.example.org.", param_hint="--allow-origin")
    try:
        proxies = tuple(str(ipaddress.ip_network(one, strict=False)) for one in proxies)
    except ValueError as error:
        raise click.BadParameter("write a numeric address or network.", param_hint="--proxy") from error
    is_open = bool(names or rest["user_header"]) or not is_loopback(host)
    token = os.environ.get("PRINTROOM_TOKEN") or (
        secrets.token_urlsafe(24) if is_open and not rest["read_only"] else None
    )
    hosts, sites = frozenset(map(str.lower, (host, *names))), frozenset(one.lower().rstrip("/") for one in origins)
    return Access(token, names=hosts, origins=sites, proxies=proxies or Access.proxies, **rest)


def _address(host: str, port: int, access: Access) -> str:
    from urllib.parse import urlencode

    host = _EVERY_ADDRESS.get(host, host)
    signed = f"?{urlencode({'token': access.token})}" if access.token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{signed}"


def _blank(folder: Path) -> Collection:
    from indexer.store import Store
    from printroom.collection import Collection

    Store(folder).create()
    return Collection(folder)
