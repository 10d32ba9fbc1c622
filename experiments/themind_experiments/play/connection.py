"""One page's WebSocket: checked messages in, ordered messages out, and its delay."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from aiohttp import WSMsgType, web
from pydantic import ValidationError

from themind_experiments.play.limits import Limits
from themind_experiments.play.messages import MESSAGE, Hello, Message, Pong

HEARTBEAT_SECONDS = 1.0
MAX_UNSENT = 256
MALFORMED = "The page sent a malformed message."


class Refused(Exception):
    """Ends a connection. The page shows the reason, and does not try again by itself."""


class Connection:
    def __init__(self, socket: web.WebSocketResponse, limits: Limits) -> None:
        self._socket, self._limits = socket, limits
        self._outbox: asyncio.Queue[tuple[float, str]] = asyncio.Queue(MAX_UNSENT)
        self._ended: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self._round_trips: deque[float] = deque(maxlen=10)
        self._allowance, self._allowance_at = float(limits.messages_per_second), monotonic()
        self.pings: deque[float] = deque()  # when each unanswered one was sent
        self.answered_ping = 0.0  # when the one was sent that the latest pong answers

    @property
    def delay(self) -> float:
        """Seconds that a message takes one way. The least is the line's; the rest is queueing."""
        return min(self._round_trips, default=0.0) / 2

    def send(self, message: dict[str, Any], hold: float = 0.0) -> None:
        if self._outbox.full():
            self.end()
        else:
            self._outbox.put_nowait((monotonic() + hold, json.dumps(message)))

    def ping(self) -> None:
        self.pings.append(monotonic())
        self.send({"type": "ping"})

    def end(self, refusal: str | None = None) -> None:
        if not self._ended.done():
            self._ended.set_result(refusal)

    async def hello(self) -> Hello:
        try:
            async with asyncio.timeout(self._limits.reply_seconds):
                return Hello.model_validate_json(await self._text() or "")
        except ValidationError:
            raise Refused(MALFORMED) from None

    async def talk(self, hear: Callable[[Message], None]) -> None:
        """Pass messages both ways until the connection is lost, or raise `Refused`."""
        jobs = [asyncio.create_task(job) for job in (self._read(hear), self._write(), self._beat())]
        try:
            waits: list[asyncio.Future[Any]] = [self._ended, *jobs]
            done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for job in jobs:
                job.cancel()
        for job_or_end in done:
            if refusal := job_or_end.result():
                raise Refused(refusal)

    async def _text(self) -> str | None:
        """The next message, or None once the socket has closed, as it does on an oversized one."""
        frame = await self._socket.receive()
        if frame.type in (WSMsgType.BINARY, WSMsgType.PING, WSMsgType.PONG):
            raise Refused(MALFORMED)
        return str(frame.data) if frame.type == WSMsgType.TEXT else None

    async def _read(self, hear: Callable[[Message], None]) -> None:
        while (text := await self._text()) is not None:
            try:
                message = MESSAGE.validate_json(text)
            except ValidationError:
                raise Refused(MALFORMED) from None
            if not isinstance(message, Pong):
                self._count_message()
            elif self.pings:
                self.answered_ping = self.pings.popleft()
                self._round_trips.append(monotonic() - self.answered_ping)
            else:
                raise Refused("The page answered a question that was not asked.")
            hear(message)

    def _count_message(self) -> None:
        rate, now = self._limits.messages_per_second, monotonic()
        self._allowance = min(self._allowance + (now - self._allowance_at) * rate, rate) - 1
        self._allowance_at = now
        if self._allowance < 0:
            raise Refused(f"The page sent more than {rate} messages a second.")

    async def _write(self) -> None:
        with suppress(ConnectionError):
            while True:
                due, text = await self._outbox.get()
                if due > monotonic():
                    await asyncio.sleep(due - monotonic())
                await self._socket.send_str(text)

    async def _beat(self) -> None:
        while not self.pings or monotonic() - self.pings[0] < self._limits.reply_seconds:
            self.ping()
            await asyncio.sleep(HEARTBEAT_SECONDS)
