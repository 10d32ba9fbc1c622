"""Games as GIFs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from themind import STATE, DecisionEnv
from themind._plumbing.extras import require
from themind._plumbing.files import write_atomically
from themind_agents.team import Team
from themind_experiments.evaluation import set_table

require("plots", "PIL")

from PIL import GifImagePlugin, Image, ImageChops  # noqa: E402

from themind.rendering import counts, image  # noqa: E402

Frame = tuple[Image.Image, float]  # and the seconds to show it for

SECONDS_PER_FRAME, SECONDS_PER_COUNT = 0.05, 0.1
SECONDS_AT_EVENT = 0.8
MOST_FRAMES_PER_SILENCE = 60  # a long silence passes faster
SHORTEST_MS, LONGEST_MS = 20, 600_000  # for one frame


def counting_frames(team: Any, seed: int, speed: float, **settings: Any) -> Iterator[Frame]:
    """Play one game, and show each player counting towards the moment that it chose."""
    policies, table = set_table(team, **settings)
    players, env = Team(policies, 1, True, seed), DecisionEnv(log_events=True, **dict(table))
    env.reset(seed)
    while env.agents:
        before, logged = env.events[-1], len(env.events)
        rates = np.exp(STATE.named(env.state())["log_rates"]).tolist()
        decisions = players.act(env.observations)[0]
        env.step(dict(zip(env.agents, decisions, strict=True)))
        event = env.events[logged]
        plans = [
            counts.Plan(action, wait, rate)
            for (action, wait), rate in zip(decisions.tolist(), rates, strict=False)
        ]
        length = event.count * rates[event.seat or 0]
        frames = min(length * SECONDS_PER_COUNT / SECONDS_PER_FRAME, MOST_FRAMES_PER_SILENCE)
        scene = image.draw(before)
        for time in np.linspace(0, length, max(round(frames / speed), 1), endpoint=False):
            yield counts.beneath(scene, plans, time, length), SECONDS_PER_FRAME
        ending = counts.beneath(image.draw(event), plans, length, length, event.seat)
        yield ending, SECONDS_AT_EVENT * (2 if event.mistake else 1) / speed


def write_gif(frames: Iterable[Frame], path: str | Path) -> None:
    """Frame by frame, and only what changed. Pillow's `save` would hold them all in memory."""
    content, last = bytearray(), None
    for picture, seconds in frames:
        changed = ImageChops.difference(picture, last).getbbox() if last else (0, 0, *picture.size)
        box = changed or (0, 0, 1, 1)
        part = image.indexed(picture.crop(box))
        if last is None:
            content += b"".join(GifImagePlugin.getheader(part, info={"loop": 0})[0])
        duration = min(max(SHORTEST_MS, round(1000 * seconds)), LONGEST_MS)
        content += b"".join(GifImagePlugin.getdata(part, box[:2], duration=duration, disposal=1))
        last = picture
    write_atomically(Path(path), bytes(content + b";"))
