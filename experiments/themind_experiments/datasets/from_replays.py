"""Replays as episodes. Each is played again, on clocks that keep table time."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import minari
import numpy as np

from themind import (
    OBSERVATION,
    PLAY,
    RAISE_HAND,
    SACRIFICE,
    STOP,
    WAIT,
    Array,
    BatchEnv,
    DecisionEnv,
    Replay,
    Settings,
)
from themind.events import Event, Table
from themind.live_replay import load_so_far
from themind.settings import MAX_PATIENCE
from themind_experiments.arguments import listed
from themind_experiments.datasets.storage import Game, write
from themind_experiments.typed import blaming
from themind_experiments.watching import is_replay

ROUNDING = 1e-3  # so that a whole count is not lost to the sum of an event's time
_SIGNALS = {"stop": STOP, "raise": RAISE_HAND, "lower": RAISE_HAND, "star": RAISE_HAND}
_LAST_EVENT = [name for name in OBSERVATION.start if name.startswith("last_")]


class Move(NamedTuple):
    """The decision that ended a silence."""

    seat: int
    action: int
    wait: int


def record_replays(
    paths: str | Path | Iterable[str | Path], dataset_id: str | None = None
) -> minari.MinariDataset:
    """From replay files, or folders that hold some. Games in which nobody acted are left out.

    A replay shows only the action that came first. The other seats' are stored as a wait of at
    least that long, and are false in the info `action_known`.
    """
    replays = ((file, replay) for file, replay in _read(listed(paths)) if _has_moves(replay))
    if not (first := next(replays, None)):
        raise ValueError("there is no replay here in which anyone acted")
    first_file, first_replay = first
    settings = first_replay.settings

    def games() -> Iterator[Game]:
        for file, replay in chain([first], replays):
            for key in ("patience", "sacrifice"):
                if getattr(replay.settings, key) != getattr(settings, key):
                    raise ValueError(f"{file} and {first_file} differ in {key}; record them apart")
            with blaming(f"{file} is damaged"):
                game = _play_again(replay, file.name)
            yield game

    return write(games(), dataset_id, "replays", settings, decisions=True)


def _read(paths: Iterable[str | Path]) -> Iterator[tuple[Path, Replay]]:
    """Each replay once. A folder may also hold other JSON files, as a study's does."""
    done: set[Path] = set()
    for path in (Path(path).expanduser() for path in paths):
        for file in _json_files(path) if path.is_dir() else [path]:
            if file.resolve() in done:
                continue
            try:
                replay = load_so_far(file)
            except ValueError:
                if file == path or is_replay(file):
                    raise
                continue
            done.add(file.resolve())
            yield file, replay


def _json_files(folder: Path) -> list[Path]:
    return sorted(f for f in folder.rglob("*") if f.suffix.lower() == ".json" and f.is_file())


def _has_moves(replay: Replay) -> bool:
    return any(event.kind != "deal" for event in replay.events)


def _play_again(replay: Replay, file_name: str) -> Game:
    settings = replay.settings.but(clock="perfect", max_cycles=None)
    # Those who wait play when patience ends, so here it ends after the longest wait.
    room = min(settings.patience + 1, MAX_PATIENCE)
    env = DecisionEnv(log_events=True, **dict(settings.but(patience=room)))
    seen: list[Array] = []
    moves: list[Move] = []
    rewards: list[float] = []
    for before, event in zip([None, *replay.events], replay.events, strict=False):
        if event.kind == "deal":
            seen[-1:] = [_deal(env, event.table, seen[-1] if seen else None)]
            continue
        if before is None or not env.agents or event.seat not in range(settings.players):
            raise ValueError("it has an event outside its game")
        moves.append(move := _move(before, event, settings.patience))
        wait, logged = min(move.wait, room - 1), len(env.events)
        decisions = dict.fromkeys(env.agents, (WAIT, wait))
        decisions[actor := env.agents[move.seat]] = move.action, wait
        _, reward, *_ = env.step(decisions)
        if _outcome(env.events[logged]) != _outcome(event):
            raise ValueError(f"its move {len(moves)} breaks the rules")
        seen.append(env.observations[0].copy())
        rewards.append(reward[actor])

    observations = np.array(seen)
    OBSERVATION.named(observations)["patience"] = _patience_as_seen(settings)
    actions, known = _decisions(moves, settings.players)
    return Game(
        observations=observations,
        actions=actions,
        known=known,
        rewards=np.array(rewards, np.float32),
        terminated=replay.events[-1].table.over,
        agents=replay.agents if len(replay.agents) == settings.players else env.possible_agents,
        facts={"replay": file_name, "settings": json.dumps(replay.settings.model_dump())},
    )


def _deal(env: DecisionEnv, table: Table, last_seen: Array | None) -> Array:
    """Start the level with the replay's cards. What seats saw of the last event outlasts a deal."""
    position = {key: getattr(table, key) for key in ("level", "lives", "stars", "blind", "hands")}
    env.reset(0, position)
    seen = env.observations[0].copy()
    if last_seen is not None:
        OBSERVATION.named(seen)[_LAST_EVENT] = OBSERVATION.named(last_seen)[_LAST_EVENT]
    return seen


def _move(before: Event, event: Event, patience: int) -> Move:
    seat = event.seat or 0
    sacrificed = event.card and (event.card,) != before.table.hands[seat][:1]
    counts = int(event.time - before.time + ROUNDING)
    action = SACRIFICE if sacrificed else _SIGNALS.get(event.kind, PLAY)
    return Move(seat, action, wait=min(max(counts, 0), patience))


def _decisions(moves: list[Move], players: int) -> tuple[Array, Array]:
    """Every seat's (action, wait) in each silence, and whether it is known to have chosen that."""
    seat, action, wait = np.array(moves, np.int64).T[..., None]
    acted = seat == np.arange(players)
    actions, waits = np.where(acted, action, WAIT), np.broadcast_to(wait, acted.shape)
    return np.stack([actions, waits], axis=-1), acted


def _patience_as_seen(settings: Settings) -> Array:
    observations, _ = BatchEnv(1, **dict(settings)).reset()
    return OBSERVATION.named(observations)["patience"]


def _outcome(event: Event) -> tuple[object, ...]:
    return event.kind, event.seat, event.card, event.table.hands, event.table.lives
