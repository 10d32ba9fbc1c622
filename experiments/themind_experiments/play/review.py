"""A finished game as its players are shown it: the timeline, and everyone's pace."""

from typing import Any

from themind import Replay
from themind_experiments.fitting.waits import waits_of


def review(replay: Replay, count_seconds: float) -> dict[str, Any]:
    paces = [_pace(replay, seat, count_seconds) for seat in range(replay.settings.players)]
    return score(replay) | {"levels": _levels(replay, count_seconds), "paces": paces}


def score(replay: Replay) -> dict[str, Any]:
    tables = [event.table for event in replay.events]
    return {
        "levels_cleared": sum(table.lives > 0 and not any(table.hands) for table in tables),
        "won": tables[-1].won,
        "mistakes": sum(event.mistake for event in replay.events),
    }


def _levels(replay: Replay, count_seconds: float) -> list[dict[str, Any]]:
    levels: list[dict[str, Any]] = []
    for event in replay.events:
        if event.kind == "deal":
            dealt_at = event.time
            levels.append({"level": event.table.level, "blind": event.table.blind, "events": []})
        elif event.kind in ("card", "stop", "star"):
            levels[-1]["events"].append(
                {
                    "at": round((event.time - dealt_at) * count_seconds, 2),
                    "kind": event.kind,
                    "seat": event.seat,
                    "card": event.card,
                    "set_aside": event.set_aside,
                    "mistake": event.mistake,
                }
            )
    return [level for level in levels if level["events"]]


def _pace(replay: Replay, seat: int, count_seconds: float) -> dict[str, Any] | None:
    """Seconds waited for each ten of gap, over the cards played while others held some."""
    played = [wait for wait in waits_of(replay, seat) if not wait.cut_short]
    if not played:
        return None
    pace = sum(wait.counts for wait in played) / sum(wait.gap for wait in played)
    return {"seconds": round(10 * pace * count_seconds, 3), "cards": len(played)}
