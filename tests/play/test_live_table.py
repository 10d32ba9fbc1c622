"""Tables, played through the messages that the page sends."""

import asyncio
import json
import threading

import pytest
from play_support import PATIENCE, cards_played, hall, open_play, replays, sit

import themind
from themind import PLAY, WAIT
from themind_agents import Counting, LanguageModel, Policy, Style
from themind_experiments.play.connection import Connection

COUNT = 0.002
ONE_LEVEL = {"mode": "normal", "first_level": 2, "last_level": 2}
CLOSE = [[35, 80], [30, 33]]


def two_people(folder, hands=CLOSE, **limits):
    return hall(open_play(folder, people=2, hands=hands, limits=limits, **ONE_LEVEL))


async def test_presses_are_ordered_by_their_waits_and_not_by_their_arrival(tmp_path):
    async with two_people(tmp_path) as enter:
        ada, bo = await sit(enter, 2)
        await ada.until(phase="play")
        await asyncio.sleep(0.07)
        await ada.press(waited=0.06)
        await asyncio.sleep(0.05)
        assert not cards_played(tmp_path), "Bo's page has not yet said that it waited that long"
        await bo.press(waited=0.01)
        screen = await ada.until(step=2)
    assert (screen["pile"], screen["hand"], screen["lives"]) == ([30], [35, 80], 2)
    assert replays(tmp_path)[0].events[1].time == pytest.approx(0.01 / COUNT)


async def test_an_agent_does_not_overtake_a_press_that_is_on_its_way(tmp_path):
    async with hall(
        open_play(tmp_path, ["counter"], hands=[[5, 90], [6, 7]], **ONE_LEVEL)
    ) as enter:
        [ada] = await sit(enter)
        await ada.until(phase="play")
        await asyncio.sleep(30 * COUNT)
        await ada.press(waited=5 * COUNT)
        await ada.until(step=2)
        ada.waited = PATIENCE
        await ada.until(step=4)
    assert cards_played(tmp_path) == [5, 6, 7]


@pytest.mark.parametrize(
    ("hands", "pile"),
    [(CLOSE, [30]), ([[25, 80], [30, 90]], [30]), ([[35], [30]], [30, 35])],
    ids=["it might be wrong", "its card is gone", "it cannot be wrong"],
)
async def test_a_press_from_before_the_last_card_showed_stands_only_if_safe(tmp_path, hands, pile):
    async with two_people(tmp_path, hands) as enter:
        ada, bo = await sit(enter, 2, waited=PATIENCE)
        before = await ada.until(phase="play")
        if (await bo.move())["phase"] == "focus":
            await asyncio.gather(ada.ready(), bo.ready())
            await ada.until(phase="play", step=2)
        await ada.press(seen=before)
        if len(pile) == 1:
            await ada.until(step=2)
            await ada.move("stop")
        await ada.until(step=3)
    assert cards_played(tmp_path) == pile


async def test_a_quick_line_is_held_back_to_show_events_when_a_slow_one_does(tmp_path, monkeypatch):
    holds = {}
    monkeypatch.setattr(Connection, "send", _noting(holds, Connection.send))
    async with two_people(tmp_path) as enter:
        quick, slow = await sit(enter, 2, waited=PATIENCE)
        await slow.until(phase="play")
        lines = [guest.connection for guest in enter.venue.visits]
        monkeypatch.setattr(Connection, "delay", property(lambda line: 0.15 * lines.index(line)))
        await quick.move("stop")
    assert [holds[line] for line in lines] == [0.15, 0]


def _noting(holds, send):
    def noted(line, message, hold=0.0):
        if message["type"] == "screen":
            holds[line] = hold
        send(line, message, hold)

    return noted


async def test_a_page_cannot_hurry_an_agent(tmp_path):
    venue = open_play(tmp_path, ["counter"], hands=[[99], [98]], limits={"count_seconds": 0.1})
    async with hall(venue) as enter:
        [ada] = await sit(enter, waited=1e6)
        await ada.until(phase="play")
        await asyncio.sleep(0.1)
    assert not cards_played(tmp_path)


async def test_a_hidden_tab_pauses_until_all_hands_are_down_again(tmp_path):
    async with two_people(tmp_path) as enter:
        ada, bo = await sit(enter, 2, waited=PATIENCE)
        before = await bo.until(phase="play")
        await ada.send("away", away=True)
        await bo.until(phase="focus", paused=True, present=[False, True])
        await bo.press(seen=before)
        await ada.send("away", away=False)
        await asyncio.gather(ada.ready(), bo.ready())
        assert (await bo.until(phase="play"))["hand"] == [30, 33]
        assert (await bo.move())["pile"] == [30]


async def test_only_its_token_returns_to_a_seat(tmp_path):
    async with two_people(tmp_path) as enter:
        ada, bo = await sit(enter, 2, waited=PATIENCE)
        await bo.move()
        await ada.socket.close()
        await bo.until(present=[False, True])
        assert (await enter(tokens=[ada.token[:-1]])).screen["screen"] == "welcome"
        back = await (await enter(tokens=["old", ada.token])).until(present=[True, True])
    assert (back["seat"], back["hand"], back["pile"]) == (0, [35, 80], [30])
    assert len(ada.token) >= 32


async def test_a_connection_that_falls_silent_pauses_and_then_ends_the_table(tmp_path):
    async with two_people(tmp_path, absence_seconds=PATIENCE) as enter:
        ada, bo = await sit(enter, 2, waited=PATIENCE)
        await ada.until(phase="play")
        guest = next(guest for guest in enter.venue.visits if guest.token == ada.token)
        ada.answering = False
        guest.connection.pings.append(0.0)  # a ping from long ago that was never answered
        await bo.until(phase="focus", present=[False, True])
        vars(enter.venue.limits)["absence_seconds"] = 0.01
        await bo.ready()
        await bo.until(phase="over", ending="left")


async def test_leaving_frees_the_partner_at_once_and_keeps_the_game(tmp_path):
    async with two_people(tmp_path) as enter:
        ada, bo = await sit(enter, 2, waited=PATIENCE)
        await bo.move()
        await ada.choose("table", "leave")
        await ada.until(screen="welcome")
        await bo.until(ending="left")
    [replay] = replays(tmp_path)
    assert (replay.agents, cards_played(tmp_path)) == (["guest:Ada", "guest:Bo"], [30])


async def test_the_review_is_in_real_seconds_however_long_a_count_is(tmp_path):
    async with two_people(tmp_path, hands=[[10], [50]]) as enter:
        ada, bo = await sit(enter, 2)
        await ada.until(phase="play")
        await asyncio.sleep(0.06)
        await ada.press(waited=0.05)
        bo.waited = PATIENCE
        await bo.until(step=2)
        await bo.choose("table", "leave")
        await ada.until(phase="over")
        await ada.choose("table", "continue")
        review = await ada.until(screen="review")
    assert review["levels"][0]["events"][0]["at"] == review["paces"][0]["seconds"] == 0.05


async def test_no_life_is_announced_where_practice_only_spared_the_last(tmp_path):
    game = {"mode": "normal", "last_level": 2, "practice": True}
    async with hall(open_play(tmp_path, ["counter"], hands=[[50, 99], [49, 98]], **game)) as enter:
        [ada] = await sit(enter)
        assert (await ada.move())["lives"] == 1
        await ada.ready()
        news = (await ada.move())["news"]
    assert news["mistake"] and not news["ended"]["life"]


async def test_nobody_waits_for_ever_in_the_lobby(tmp_path):
    async with two_people(tmp_path, lobby_seconds=0.01) as enter:
        ada = await enter()
        await ada.choose("welcome", "play")
        await ada.until(screen="welcome", notice="Nobody came to fill the table.")


async def test_an_event_is_on_disk_before_it_is_shown(tmp_path, monkeypatch):
    sent_and_saved, send = set(), Connection.send

    def checked(line, message, hold=0.0):
        if "step" in message:
            sent_and_saved.add((message["step"], len(replays(tmp_path)[0].events)))
        send(line, message, hold)

    monkeypatch.setattr(Connection, "send", checked)
    async with two_people(tmp_path) as enter:
        ada, bo = await sit(enter, 2, waited=PATIENCE)
        await bo.move()
        await ada.until(step=2)
        await ada.move()
    assert sent_and_saved == {(1, 1), (2, 2), (3, 3)}


async def test_an_event_that_cannot_be_saved_is_not_shown(tmp_path):
    async with two_people(tmp_path) as enter:
        _, bo = await sit(enter, 2, waited=PATIENCE)
        next(tmp_path.iterdir()).unlink()
        await bo.press()
        assert (await bo.until(ending="not saved"))["pile"] == []


@pytest.mark.parametrize("mode", ["normal", "blind"])
async def test_what_a_seat_is_sent_does_not_depend_on_hidden_cards(tmp_path, mode):
    sent = []
    for hidden in ([20, 50, 60], [20 if mode == "normal" else 45, 77, 99]):
        venue = open_play(tmp_path, people=2, hands=[[30, 90], hidden], mode=mode)
        async with hall(venue) as enter:
            ada, bo = await sit(enter, 2, waited=PATIENCE)
            await bo.move()
            await ada.until(step=2)
            await ada.move()
        sent.append([json.dumps(screen) for screen in ada.screens if screen.get("phase") == "play"])
    assert sent[0] == sent[1]
    assert len(sent[0]) == 3


class Troubled(Counting):
    """Meets its trouble at the second table, once that has seen a card."""

    def __init__(self, trouble):
        super().__init__([Style(pace=2)])
        self.trouble, self.armed = trouble, False

    def act(self, observations, memory, rng):
        if self.armed and themind.decode(observations[0]).top:
            self.armed = False
            return self.trouble() or super().act(observations, memory, rng)
        return super().act(observations, memory, rng)


@pytest.mark.parametrize("trouble", [lambda: 1 / 0, exit, lambda: [[9, 0]], lambda: [None]])
async def test_an_agent_that_fails_ends_only_its_own_table(tmp_path, trouble):
    agent = Troubled(trouble)
    async with hall(open_play(tmp_path, [agent], hands=[[1, 2], [3, 4]], **ONE_LEVEL)) as enter:
        [ada], [bo], agent.armed = await sit(enter), await sit(enter), True
        await bo.move()
        await bo.until(ending="agent failed")
        await ada.move()
        await ada.move()
        ada.waited = PATIENCE
        assert (await ada.until(ending="finished"))["won"]


async def test_a_slow_agent_holds_up_no_other_table_and_loses_no_race(tmp_path):
    answer = threading.Event()
    agent = Troubled(lambda: answer.wait(PATIENCE) and None)
    async with hall(open_play(tmp_path, [agent], hands=[[1, 9], [3]], **ONE_LEVEL)) as enter:
        [ada], [bo], agent.armed = await sit(enter), await sit(enter), True
        await bo.move()
        await asyncio.sleep(10 * COUNT)
        await bo.press(waited=8 * COUNT)
        await ada.move()
        ada.waited = PATIENCE
        await ada.until(step=3)
        assert bo.screen["step"] == 2
        answer.set()
        assert (await bo.until(ending="finished"))["pile"] == [1, 3, 9]


async def test_the_host_is_told_of_a_language_models_unreadable_replies(tmp_path, caplog):
    model = LanguageModel(lambda prompt: "Hmm.", "mumbler")
    async with hall(open_play(tmp_path, [model], hands=[[1], []], **ONE_LEVEL)) as enter:
        [ada] = await sit(enter)
        await ada.move()
    assert caplog.messages == ["Of mumbler's 1 replies, 1 were unreadable."]


class Ticker(Policy):
    def __init__(self):
        self.seen = []

    def act(self, observations, memory, rng):
        view = themind.decode(observations[0])
        self.seen.append((view.count, view.committed))
        return [PLAY if view.count == view.gap else WAIT]


async def test_an_agent_on_ticks_is_shown_every_count(tmp_path):
    agent = Ticker()
    async with hall(open_play(tmp_path, [agent], hands=[[50], [4]], **ONE_LEVEL)) as enter:
        agent.seen.clear()
        [ada] = await sit(enter, waited=PATIENCE)
        await ada.until(step=2)
    assert agent.seen[:5] == [(count, False) for count in range(5)]
    assert replays(tmp_path)[0].events[1].count == 4


async def test_one_hand_on_the_table_serves_manual_focus_too(tmp_path):
    async with hall(open_play(tmp_path, ["counter"], hands=[[50], [4]], focus="manual")) as enter:
        [ada] = await sit(enter, waited=PATIENCE)
        await ada.until(pile=[4])
    assert [e.kind for e in replays(tmp_path)[0].events] == ["deal", "ready", "ready", "card"]


async def test_three_people_and_an_agent_share_a_table_and_a_fourth_is_turned_away(tmp_path):
    async with hall(open_play(tmp_path, ["counter"], people=3)) as enter:
        ada, *_ = await sit(enter, 3)
        assert (await ada.until(phase="play"))["names"] == ["Ada", "Bo", "Cy", "counter"]
        late = await enter(next(s["invitation"] for s in ada.screens if s["screen"] == "lobby"))
        await late.choose("welcome", "play")
        await late.until(notice="Every seat at this table is taken.")
