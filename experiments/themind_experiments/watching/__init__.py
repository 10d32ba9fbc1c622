"""Record one game, and play it back in the terminal or as a GIF."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from themind import DecisionEnv, Replay, TickEnv
from themind._plumbing.versions import stamp
from themind.events import Event
from themind.rendering import text
from themind_agents.team import Team
from themind_experiments.evaluation import set_table
from themind_experiments.evaluation.games import warn_of_unreadable
from themind_experiments.evaluation.tables import on_decisions

SECONDS_PER_COUNT = 0.025  # ten times as fast as people count
SHORTEST_PAUSE, LONGEST_PAUSE = 0.4, 2.0


def record(team: Any, seed: int = 0, **settings: Any) -> Replay:
    """Play one game with an agent in every seat, or with a list of one per seat."""
    policies, table = set_table(team, **settings)
    decisions = on_decisions(policies, table)
    env = (DecisionEnv if decisions else TickEnv)(log_events=True, **dict(table))
    env.reset(seed)
    players = Team(policies, 1, decisions, seed)
    while env.agents:
        env.step(dict(zip(env.agents, players.act(env.observations)[0], strict=True)))
    [[replies, unreadable]] = players.replies(np.arange(1))
    warn_of_unreadable(unreadable, replies)
    return env.replay().model_copy(update={"agents": [policy.name for policy in policies]})


def is_replay(name: str | Path) -> bool:
    """Not every JSON file is one: a fitted player's is an agent."""
    if Path(name).suffix.lower() != ".json":
        return False
    try:
        return json.loads(Path(name).read_bytes())["stamp"]["kind"] == stamp("replay")["kind"]
    except (LookupError, TypeError):
        return False
    except ValueError:
        return True  # for `Replay.load` to say what is wrong with it


def _pauses(events: list[Event], speed: float) -> Iterator[float]:
    """Seconds to dwell on each event, following the silence after it."""
    silences = np.diff([event.time for event in events], append=np.inf)
    return iter(np.clip(silences * SECONDS_PER_COUNT, SHORTEST_PAUSE, LONGEST_PAUSE) / speed)


def play_back(replay: Replay, speed: float | None = 1.0) -> None:
    """Print the table after each event. With no speed, there are no pauses."""
    for at, pause in enumerate(_pauses(replay.events, speed or np.inf)):
        print(text.draw(replay.events[at : at + 1]), end="\n\n", flush=True)
        time.sleep(pause)


def save_gif(replay: Replay, path: str | Path, speed: float = 1.0) -> None:
    """A frame for each event."""
    from themind.rendering import image
    from themind_experiments.watching import animation

    frames = zip(map(image.draw, replay.events), _pauses(replay.events, speed), strict=True)
    animation.write_gif(frames, path)


def save_counting_gif(
    team: Any, path: str | Path, seed: int = 0, speed: float = 1.0, **settings: Any
) -> None:
    """Play the game of `record`, and show each player's count running at its own speed."""
    from themind_experiments.watching import animation

    animation.write_gif(animation.counting_frames(team, seed, speed, **settings), path)
