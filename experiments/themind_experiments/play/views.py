"""What one seat may see of a game. No other part of a game reaches a page while it lasts."""

from typing import Any

from themind import ACTIONS
from themind.events import Event, Table
from themind.live import LiveGame


def seat_view(game: LiveGame, seat: int) -> dict[str, Any]:
    table = game.events[-1].table
    return {
        "seat": seat,
        "step": len(game.events),
        "level": table.level,
        "last_level": game.settings.last_level,
        "blind": table.blind,
        "lives": table.lives,
        "stars": table.stars,
        "won": table.won,
        "hand": table.hands[seat],
        "held": [len(hand) for hand in table.hands],
        "raised": table.raised,
        "pile": _pile(table),
        "discards": table.discards,
        "may": [] if table.focusing else [ACTIONS[action] for action in game.may(seat)],
        "signalling": game.settings.max_signals != 0,
        "signals": game.signals_left(seat),
        "news": _news(game.events, game.settings.practice),
    }


def _pile(table: Table) -> list[int | None]:
    hidden = table.blind and not table.turned_over
    return [None if hidden else card for card in table.pile]


def _news(events: list[Event], practice: bool) -> dict[str, Any] | None:
    """The last move, and how the level ended if that move ended it."""
    at = len(events) - 1
    while at and events[at].kind in ("deal", "ready"):
        at -= 1
    if at == 0:
        return None
    event, before, after = events[at], events[at - 1].table, events[at].table
    news: dict[str, Any] = {
        "kind": event.kind,
        "seat": event.seat,
        "card": None if before.blind else event.card,
        "set_aside": event.set_aside,
        "mistake": event.mistake,
        "ended": None,
    }
    if not any(after.hands):
        lives_kept = before.lives - event.mistake
        if practice:  # which spares the last life
            lives_kept = max(lives_kept, 1)
        news["ended"] = {
            "level": after.level,
            "blind": after.blind,
            "pile": _pile(after),
            "discards": after.discards,
            "cleared": after.lives > 0,
            "life": after.lives > lives_kept,
            "star": after.stars > before.stars - (event.kind == "star"),
            "victory": after.won and not before.won,
        }
    return news
