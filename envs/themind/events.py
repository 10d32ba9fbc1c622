"""The event log: a game as a spectator who sees every hand would write it down."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from themind.core.records import RAISE_HAND, STOP

Kind = Literal["deal", "card", "stop", "raise", "lower", "star", "ready"]


@dataclass(frozen=True)
class Table:
    level: int
    blind: bool
    lives: int
    stars: int
    hands: tuple[tuple[int, ...], ...]
    raised: tuple[bool, ...]
    focusing: bool
    pile: tuple[int, ...]  # face down in blind mode, until `turned_over`
    discards: tuple[int, ...]
    turned_over: bool
    won: bool
    over: bool


@dataclass(frozen=True)
class Event:
    kind: Kind
    table: Table  # as the event left it; a new level's cards come with the next event, a deal
    time: float = 0.0  # hidden time since the game began
    seat: int | None = None
    count: int = 0  # how long the actor waited, on its own clock
    card: int | None = None
    set_aside: tuple[tuple[int, int], ...] = ()  # (seat, card)
    mistake: bool = False  # it cost a life


def deal_event(game: Any, players: int, time: float = 0.0) -> Event:
    return Event("deal", _table(game, players, (), ()), time)


def events_after(previous: Event, game: Any, players: int) -> list[Event]:
    """What has just happened in a game record: one event, and the deal if one followed."""
    before, last = previous.table, game["last"]
    actor, card = int(last["actor"]), int(last["card"]) or None
    held = [[other for other in hand if other != card] for hand in before.hands]
    taken = game["seats"]["set_aside"].tolist()
    set_aside = tuple((seat, c) for seat, hand in enumerate(held) for c in hand[: taken[seat]])
    pile = (*before.pile, card) if card else before.pile
    table = _table(game, players, pile, before.discards + tuple(c for _, c in set_aside))
    if last["level_ended"]:  # the record already holds the next level
        table = replace(table, level=before.level, blind=before.blind, hands=((),) * players)
        table = replace(table, turned_over=before.blind, focusing=False)

    kind: Kind = "card" if card else "ready"
    if last["action"] == STOP:
        kind = "stop"
    elif last["action"] == RAISE_HAND:
        kind = "star" if last["star"] else "lower" if before.raised[actor] else "raise"
    time = previous.time + float(last["time"])
    event = Event(
        kind, table, time, actor, int(last["count"]), card, set_aside, bool(last["mistake"])
    )
    dealt = last["level_ended"] and not game["over"]
    return [event, deal_event(game, players, time)] if dealt else [event]


def _table(game: Any, players: int, pile: tuple[int, ...], discards: tuple[int, ...]) -> Table:
    seats = game["seats"][:players]
    return Table(
        level=int(game["level"]),
        blind=bool(game["blind"]),
        lives=int(game["lives"]),
        stars=int(game["stars"]),
        hands=tuple(tuple(filter(None, hand)) for hand in seats["hand"].tolist()),
        raised=tuple(map(bool, seats["raised"])),
        focusing=bool(game["focusing"]),
        pile=pile,
        discards=discards,
        turned_over=False,
        won=bool(game["won"]),
        over=bool(game["over"]),
    )
