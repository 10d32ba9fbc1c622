"""Every stepping interface, against the machine's limit or the layer beneath it."""

import json
import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import cycle, product, repeat
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import themind
from themind.sb3 import SB3VecEnv
from themind_agents import load_policy
from themind_agents.team import Team
from timing import amount, heading, rates, row

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "examples"))

Job = Callable[[], object]
TABLES = list(product((2, 3, 4), ("normal", "blind")))
TICKS = "themind/TheMind-v0"


def choices(*shape: int, decisions: bool = False) -> Iterator[Any]:
    """Ticks with 5% plays, or decisions to play after up to 40 counts."""
    rng, size = np.random.default_rng(0), (int(np.clip(4e6 // np.prod(shape), 4, 997)), *shape)
    if decisions:
        return cycle(np.stack([np.ones(size, int), rng.integers(40, size=size)], axis=-1))
    return cycle((rng.random(size) < 0.05).astype(np.int64))


def stepping(env: Any, actions: Iterator[Any]) -> Job:
    for _ in range(30):  # past the first silence, in which all games are alike
        env.step(next(actions))
    return lambda: env.step(next(actions))


def batch(games: int, decisions: bool = False, **config: Any) -> Job:
    env = themind.BatchEnv(games, decisions=decisions, **config)
    env.reset(seed=0)
    return stepping(env, choices(games, env.players, decisions=decisions))


def beside_counter(games: int) -> Job:
    """What a user would write without the Gymnasium adapter."""
    env, own = themind.BatchEnv(games), choices(games, 1)
    partner = Team([load_policy("counter")], games, decisions=False, seed=0)
    seen = env.reset(seed=0)[0]

    def step() -> None:
        nonlocal seen
        seen = env.step(np.concatenate([next(own), partner.act(seen[:, 1:])], axis=1))[0]

    return step


def copying(games: int, players: int) -> Job:
    return np.ones((games, players, themind.OBSERVATION.size), np.float32).copy


def single(env: Any, decisions: bool = False) -> Job:
    env.reset(seed=0)
    drawn = choices(len(env.agents), decisions=decisions)
    actions = cycle([dict(zip(env.agents, next(drawn), strict=True)) for _ in range(997)])
    return lambda: env.step(next(actions)) if env.agents else env.reset()


class Empty:
    """No game at all: it only builds the dicts and arrays that a step returns."""

    def __init__(self, players: int) -> None:
        self.agents = [f"player_{seat}" for seat in range(players)]

    def reset(self, seed: int | None = None) -> None:
        pass

    def step(self, actions: Any) -> Any:
        agents, each = self.agents, dict.fromkeys
        seen = {agent: np.zeros(64, np.float32) for agent in agents}
        infos = {
            agent: {
                "action_mask": np.zeros(4, np.int8),
                "level": 1,
                "lives": 2,
                "stars": 1,
                "levels_cleared": 0,
                "mistakes": 0,
                "won": False,
            }
            for agent in agents
        }
        return seen, each(agents, 0.0), each(agents, False), each(agents, False), infos


def turns(**config: Any) -> Job:
    env, actions = themind.env(**config), choices(config["players"])
    env.reset(seed=0)

    def tick() -> None:
        for action in next(actions):
            if any(env.last()[2:4]):
                return env.reset()
            env.step(action)

    return tick


def batches() -> None:
    columns = ("Ticks/s", "Of a NumPy copy", "Ticks/s, copy=False", "Decisions/s, copy=False")
    heading("BatchEnv, 4,096 games", "Players", "Mode", *columns)
    for players, mode in TABLES:
        game = {"players": players, "mode": mode}
        fresh, copy, in_place, decided = rates(
            batch(4096, **game),
            copying(4096, players),
            batch(4096, copy=False, **game),
            batch(4096, True, copy=False, **game),
        )
        speeds = [amount(4096 * rate) for rate in (fresh, in_place, decided)]
        row(players, mode, speeds[0], f"{fresh / copy:.2f}", *speeds[1:])


def sizes() -> None:
    columns = ("Ticks/s", "Two threads", "Ticks/s, copy=False", "Two threads")
    heading("BatchEnv by size, two players", "Games", *columns, "Peak bytes per game")
    for games in (1, 64, 1024, 4096, 16_384, 65_536, 1_000_000):
        tracemalloc.start()
        env = themind.BatchEnv(games)
        env.reset(seed=0)
        env.step(np.zeros((games, 2), int))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        cells = []
        for copy in (True, False):
            one, two = rates(batch(games, copy=copy), batch(games, copy=copy, threads=2), rounds=3)
            cells += [amount(games * one), f"{two / one:.2f}x"]
        row(f"{games:,}", *cells, f"{peak / games:,.0f}" if games > 64 else "")


def singles() -> None:
    heading(
        "One game, steps/s",
        "Players",
        "Mode",
        "parallel_env",
        "Of an empty one",
        "decision_env",
        "env (AEC), whole ticks",
    )
    for players, mode in TABLES:
        game = {"players": players, "mode": mode}
        ticks, empty, decided, aec = rates(
            single(themind.parallel_env(**game)),
            single(Empty(players)),
            single(themind.decision_env(**game), True),
            turns(**game),
        )
        row(players, mode, amount(ticks), f"{ticks / empty:.2f}", amount(decided), amount(aec))


def adapters() -> None:
    from with_supersuit import make_env

    def vectorised(env: Any) -> Job:
        env.reset()
        return stepping(env, choices(env.num_envs))

    heading("Adapters, two players", "Adapter", "Games", "Ticks/s", "Of the layer beneath")
    for games in (8, 256, 4096):
        bare, native, dicts, reusing, partnered, vector = rates(
            batch(games),
            vectorised(SB3VecEnv(games)),
            lambda seats=2 * games: [{} for _ in repeat(None, seats)],
            vectorised(SB3VecEnv(games, copy=False)),
            beside_counter(games),
            vectorised(gymnasium.make_vec(TICKS, games)),
        )
        shares = f"{native / bare:.2f} (new dicts allow {dicts / (bare + dicts):.2f})"
        row("SB3VecEnv", games, amount(games * native), shares)
        row("SB3VecEnv, copy=False", games, amount(games * reusing), f"{reusing / bare:.2f}")
        shares = f"{vector / partnered:.2f} ({vector / bare:.2f} of BatchEnv alone)"
        row("Gymnasium VectorEnv, with a partner", games, amount(games * vector), shares)
        if games <= 256:
            native, wrapped = rates(vectorised(SB3VecEnv(games)), vectorised(make_env(games)))
            row(
                "SuperSuit", games, amount(games * wrapped), f"SB3VecEnv is {native / wrapped:.0f}x"
            )

    env, actions = gymnasium.make(TICKS).unwrapped, choices(1)
    env.reset(seed=0)
    bare, seat, aec = rates(
        single(themind.parallel_env()),
        lambda: env.step(next(actions)[0])[2] and env.reset(),
        turns(players=2),
    )
    row("Gymnasium Env, with a partner", 1, amount(seat), f"{seat / bare:.2f}")
    row("AEC", 1, amount(aec), f"{aec / bare:.2f}")


def peers() -> None:
    if not (python := os.environ["THEMIND_PEERS"]):
        return
    printed = subprocess.check_output(
        [python, HERE / "peers.py"], text=True, stderr=subprocess.DEVNULL
    )
    forms = [batch(4096, copy=copy, threads=n) for copy in (True, False) for n in (1, 2)]
    *batched, alone = rates(*forms, single(themind.parallel_env()))
    ratios = ("Ratio", "Two threads", "copy=False", "copy=False, two threads")
    columns = ("Game steps/s", "Ours, two players", *ratios)
    heading("Peers, which are other games", "Environment", *columns)
    for name, theirs in json.loads(printed.splitlines()[-1]).items():
        if "Jax" in name:
            cells = [f"{4096 * ours / theirs:.1f}x" for ours in batched]
            row(name, amount(theirs), f"BatchEnv: {amount(4096 * batched[0])}", *cells)
        else:
            ours = f"parallel_env: {amount(alone)}"
            row(name, amount(theirs), ours, f"{alone / theirs:.1f}x", "", "", "")


SECTIONS = (batches, sizes, singles, adapters, peers)
