"""The web server: one page, its few files, and a WebSocket for that page alone."""

import asyncio
import gc
import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler

from themind_experiments.play.connection import Connection, Refused
from themind_experiments.play.venue import Venue

PAGE = Path(__file__).parent / "page"
LOOPBACK = "127.0.0.1"
_NO_LOG = logging.Logger("aiohttp", logging.CRITICAL)
CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _Site:
    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._files = {path.name: path.read_bytes() for path in PAGE.iterdir()}
        self.connections: set[Connection] = set()

    @web.middleware
    async def only_ours(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Another site's page has its own origin, or has pointed its own name at this machine."""
        direct, public = f"http://{request.host}", _origin(self._venue.address)
        try:
            name = urlsplit(direct).hostname or ""
        except ValueError:
            raise web.HTTPBadRequest from None
        if name not in ("localhost", urlsplit(public).hostname) and not _is_address(name):
            raise web.HTTPForbidden(text="This server does not go by that name; see --url.")
        if request.headers.get("Origin", direct) not in (direct, public):
            raise web.HTTPForbidden(text="Pages of other sites may not connect.")
        return await handler(request)

    async def file(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in self._files:
            raise web.HTTPNotFound
        kind = CONTENT_TYPES[Path(name).suffix]
        body = self._files[name]
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=HEADERS)

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        limits = self._venue.limits
        channel = web.WebSocketResponse(
            max_msg_size=limits.message_bytes, compress=False, autoping=False, timeout=1
        )
        await channel.prepare(request)
        connection = Connection(channel, limits)
        self.connections.add(connection)
        try:
            if len(self.connections) > limits.guests:
                raise Refused(f"This server is full: it takes {limits.guests} visitors.")
            hello = await connection.hello()
            guest = self._venue.admit(hello)
            guest.connect(connection, hello.away)
            try:
                await connection.talk(guest.hear)
            finally:
                guest.disconnect(connection)
        except Refused as refusal:
            await channel.close(code=WSCloseCode.POLICY_VIOLATION, message=str(refusal).encode())
        except TimeoutError:
            pass
        finally:
            self.connections.discard(connection)
        return channel


@asynccontextmanager
async def serving(
    venue: Venue, host: str = LOOPBACK, port: int = 0, url: str | None = None
) -> AsyncIterator[str]:
    """Run the server, and yield the address to open. `url` is its public one, behind a proxy."""
    if url and (urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname):
        raise ValueError(f"the public address should look like https://example.org/, not {url!r}")
    site = _Site(venue)
    app = web.Application(middlewares=[site.only_ours])
    app.router.add_get("/", site.file)
    app.router.add_get("/socket", site.connect)
    app.router.add_get("/page/{name}", site.file)
    # No access log, and none of aiohttp's own: both would name visitors' addresses.
    runner = web.AppRunner(app, access_log=None, logger=_NO_LOG, shutdown_timeout=1)
    await runner.setup()
    sweeping = asyncio.create_task(_sweep(venue))
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            advice = "choose another --port or --host"
            raise OSError(f"cannot listen on {host}:{port} ({error.strerror}); {advice}") from None
        venue.address = public_address(host, runner.addresses[0][1], url)
        yield venue.address
    finally:
        for task in (sweeping, *venue.visits.values()):
            task.cancel()
        for connection in site.connections:
            connection.end()
        await runner.cleanup()


def serve(
    venue: Venue, host: str, port: int, url: str | None, started: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C or a request to terminate."""

    async def run() -> None:
        async with serving(venue, host, port, url) as address:
            started(address)
            await asyncio.Future()

    gc.freeze()  # a full collection of torch's and Numba's objects would make a card late
    sys.setswitchinterval(0.001)  # as would an agent that computes in Python
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt):
        asyncio.run(run())


def public_address(host: str, port: int, url: str | None) -> str:
    if url:
        return url.rstrip("/") + "/"
    if _is_address(host) and ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host.lower()}:{port}/"


def _origin(address: str) -> str:
    """As a browser writes it: in lower case, and without the scheme's usual port."""
    parts = urlsplit(address.lower())
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


async def _sweep(venue: Venue) -> None:
    while True:
        await asyncio.sleep(min(venue.limits.keep_seconds, 10))
        venue.forget_the_absent()
