"""`printroom serve`."""

import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.index import index_and_report, index_options, with_index_options
from printroom.cli.terminal import notice, progress_bar, say

if TYPE_CHECKING:
    from printroom.access import Access
    from printroom.collection import Collection
    from search.backends.choice import BackendName

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command()
@with_index_options
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8765, or the next that is free]")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A public name that it answers to.")
@click.option("--read-only", is_flag=True, help="Take no decisions, and ask for no token.")
@click.option("--no-open", is_flag=True, help="Do not open the page in a browser.")
@options.backend
@options.verbose
@click.option("--collection", "folder", metavar="FOLDER", help="[default: as for every command]")
def serve(
    folder: str | None,
    backend: BackendName | None,
    host: str,
    port: int | None,
    names: tuple[str, ...],
    read_only: bool,
    no_open: bool,
    **indexing: Any,
) -> None:
    """Open the collection in a web page. Given sources, or options of `index`, it indexes meanwhile."""
    import tempfile
    import webbrowser

    from printroom.web.server import listen, running

    asked_to_index = (
        any(indexing.values()) or False in (indexing["models"], indexing["illustrations"]) or indexing["replicas"] == 0
    )
    sources, chosen = indexing.pop("sources"), index_options(indexing)
    access, listener = _access(host, names, read_only), listen(host, port)
    address = _address(host, listener.getsockname()[1], access)

    from printroom.collection import Collection
    from printroom.web.background import Background
    from printroom.web.state import State

    background = Background(progress_bar.show, notice)
    collection = Collection(folder, backend=backend, progress=background.report)
    if not collection.exists and not asked_to_index:
        notice(f"{collection.folder}: no collection here yet. `printroom serve FOLDER` makes one from your pictures.")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="printroom-") as scratch:
        say(f"Serving at {address} (Ctrl-C stops it)")
        index = partial(index_and_report, collection, sources, chosen) if asked_to_index else None
        background.start(lambda: collection.labels.follow(wait=True), index)
        if not read_only and not asked_to_index and collection.exists:  # an earlier run may have been cut short
            background.refresh_soon()
        if not no_open:  # a browser that runs in the terminal would otherwise hold everything up
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with running(State(collection, _blank(Path(scratch)), access, background), listener) as server:
            while server.is_alive():
                server.join(0.5)
            raise click.ClickException("The server stopped by itself, for the reason above.")
    if background.state()["indexing"] or background.state()["updating"]:
        notice("Stopped. What was done is kept, and `printroom index` does the rest.")
    progress_bar.clear()
    sys.stdout.flush()
    os._exit(0)  # Python would wait for a network or a download to end; the collection is safe without that


def _access(host: str, names: tuple[str, ...], read_only: bool) -> Access:
    import secrets

    from printroom.access import Access, is_loopback

    if any(set(name) & set(":/*") for name in names):
        raise click.BadParameter("write the name alone, such as prints.example.org.", param_hint="--allow-host")
    public = bool(names) or not is_loopback(host)
    token = os.environ.get("PRINTROOM_TOKEN") or (secrets.token_urlsafe(24) if public and not read_only else None)
    return Access(token, read_only, frozenset(name.lower() for name in (host, *names)))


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
