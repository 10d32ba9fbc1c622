"""What the server refuses, while another game goes on."""

import json
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest
from play_support import PATIENCE, hall, open_play, sit

from themind_experiments.cli.playing import play_command, study_command
from themind_experiments.play import lineup
from themind_experiments.play.limits import Limits
from themind_experiments.play.server import PAGE, public_address

PRESS = {"type": "press", "silence": 1, "waited": 0.1, "action": "play"}


@asynccontextmanager
async def beside_a_game(folder, **limits):
    async with hall(open_play(folder, ["counter"], hands=[[3], [9]], limits=limits)) as enter:
        [ada] = await sit(enter)
        yield enter
        assert (await ada.move())["pile"] == [3]


async def test_malformed_messages_end_only_their_connection(tmp_path):
    wrong = [{"waited": -1}, {"waited": "1"}, {"waited": float("nan")}, {"action": 7}, {"seat": 1}]
    texts = ["", "{", "[" * 5000, "null", '{"type": "hello"}']
    async with beside_a_game(tmp_path) as enter:
        for message in (*texts, *(json.dumps(PRESS | change) for change in wrong), b"bytes"):
            visitor = await enter()
            send = (
                visitor.socket.send_str if isinstance(message, str) else visitor.socket.send_bytes
            )
            await send(message)
            await visitor.until(screen="closed")
            assert visitor.closed == (1008, "The page sent a malformed message."), message


async def test_an_oversized_message_is_refused(tmp_path):
    async with beside_a_game(tmp_path, message_bytes=500) as enter:
        visitor = await enter()
        await visitor.socket.send_str(json.dumps(PRESS) + " " * 500)
        await visitor.until(screen="closed")
        assert visitor.closed[0] == aiohttp.WSCloseCode.MESSAGE_TOO_BIG


@pytest.mark.parametrize(
    ("message", "reason"),
    [(PRESS, "more than 5 messages a second"), ({"type": "pong"}, "not asked")],
)
async def test_too_many_messages_are_refused(tmp_path, message, reason):
    async with beside_a_game(tmp_path, messages_per_second=5) as enter:
        visitor = await enter()
        with suppress(ConnectionError):
            for _ in range(20):
                await visitor.socket.send_json(message)
        await visitor.until(screen="closed")
        assert reason in visitor.closed[1]


async def test_too_many_tables_and_visitors_are_refused(tmp_path):
    async with beside_a_game(tmp_path, tables=1, guests=3) as enter:
        for choice in ("play", "practise"):
            visitor = await enter()
            await visitor.choose("welcome", choice)
            await visitor.until(lambda screen: "tables are taken" in (screen["notice"] or ""))
        assert "full" in (await enter()).closed[1]


async def test_an_abandoned_table_and_its_guest_are_let_go(tmp_path):
    async with hall(open_play(tmp_path, ["counter"], limits={"tables": 1})) as enter:
        [ada] = await sit(enter)
        await ada.socket.close()
        vars(enter.venue.limits)["keep_seconds"] = 0
        await enter.until(lambda: enter.venue.tables == 0)
        enter.venue.forget_the_absent()
        await enter.until(lambda: not enter.venue.visits)
    assert not list(tmp_path.iterdir()), "a game in which nothing was played leaves no file"


async def test_other_sites_cannot_connect(tmp_path):
    async with beside_a_game(tmp_path) as enter:
        # The second is a site that has pointed its own name at this machine.
        rebound = {"Origin": "http://other.example", "Host": "other.example"}
        for headers in ({"Origin": "http://other.example"}, rebound, {"Origin": "null"}):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await enter(headers=headers)
        ours = await enter(headers={"Origin": enter.address.rstrip("/")})
        assert ours.screen["screen"] == "welcome"
        assert "no longer open" in (await enter("#made-up")).closed[1]


@pytest.mark.parametrize("url", ["https://Mind.example/play/", "https://mind.example:443"])
async def test_the_page_behind_a_proxy_connects_however_its_address_was_typed(tmp_path, url):
    async with hall(open_play(tmp_path, ["counter"])) as enter:
        enter.venue.address = public_address("127.0.0.1", 0, url)
        visitor = await enter(headers={"Origin": "https://mind.example", "Host": "mind.example"})
        assert visitor.screen["screen"] == "welcome"


@pytest.mark.parametrize("name", Limits.model_fields)
def test_a_limit_of_zero_is_refused(name):
    with pytest.raises(ValueError, match=name):
        Limits(**{name: 0})


async def test_only_the_page_is_served(tmp_path):
    async with beside_a_game(tmp_path) as enter:
        [replay] = tmp_path.iterdir()
        for path in (replay.name, f"games/{replay.name}", "page/..%2Fserver.py", "page/"):
            assert (await enter.session.get(enter.address + path)).status == 404
        for file in PAGE.iterdir():
            reply = await enter.session.get(f"{enter.address}page/{file.name}", timeout=PATIENCE)
            assert await reply.read() == file.read_bytes()
            assert "default-src 'self'" in reply.headers["Content-Security-Policy"]


def test_the_commands_listen_on_loopback_unless_told_otherwise():
    assert play_command.make_context("play", []).params["host"] == "127.0.0.1"
    assert study_command.make_context("study", ["example"]).params["host"] == "127.0.0.1"
    assert public_address("::1", 80, None) == "http://[::1]:80/"
    assert "0.0.0.0" not in public_address("0.0.0.0", 80, None)


def test_the_default_partner_is_the_generalist_or_without_torch_a_script(monkeypatch):
    assert lineup.default_partner() == "generalist"
    monkeypatch.setattr(lineup, "find_spec", lambda name: None)
    assert lineup.default_partner() == "sync"


@pytest.mark.parametrize(
    ("agents", "people", "game"),
    [(["eager"] * 4, 1, {}), ([], 1, {}), (["eager"], 1, {"players": 3})],
)
def test_impossible_tables_are_refused(agents, people, game):
    with pytest.raises(ValueError, match=r"seats 2 to 4|players is 3"):
        lineup.line_up(agents, people, game)
