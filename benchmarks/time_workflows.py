"""Evaluation, recording, rendering and start-up."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import themind
import themind_agents
from themind_agents.adapters.language import LanguageModel
from themind_experiments import datasets, watching
from themind_experiments.evaluation import evaluate, set_table
from themind_experiments.evaluation.cores import free_cores
from themind_experiments.evaluation.games import results
from time_stepping import TABLES, batch, single
from timing import amount, heading, rates, row


def seconds(job: Callable[[], object]) -> float:
    """The better of two runs."""
    return min(timeit.repeat(job, number=1, repeat=2))


def evaluation() -> None:
    agents = {"counter": 20_000, "sync": 10_000, "expert": 2000, "learned": 512}
    heading("Evaluation, cards/s on one core", "Players", "Mode", *agents, "Bare decisions/s")
    for players, mode in TABLES:
        cells = []
        for agent, games in agents.items():
            name = f"learned-{players}p" if agent == "learned" else agent
            team, table = set_table(name, players=players, mode=mode)
            results(team, table, 1, 0)
            start = time.perf_counter()
            cards = results(team, table, games, 0, cores=1)["cards_played"].sum()
            cells.append(amount(cards / (time.perf_counter() - start)))
        bare = 512 * rates(batch(512, True, players=players, mode=mode))[0]
        row(players, mode, *cells, amount(bare))


def cores() -> None:
    heading("`evaluate`, games/s", "Agent", "Games", "One core", f"{free_cores()} cores")
    for agent, games in (
        ("expert", 200),
        ("expert", 20_000),
        ("learned-2p", 2000),
        ("raw-2p", 1000),
    ):
        play = partial(evaluate, themind_agents.load_policy(agent), games)
        row(
            agent,
            f"{games:,}",
            *(amount(games / seconds(partial(play, cores=n))) for n in (1, None)),
        )


def outside_agents() -> None:
    def counting(observations: themind.Array) -> themind.Array:
        gaps = np.expm1(2 * themind.OBSERVATION.named(observations)["gap"]).round().astype(int)
        return np.stack([np.full_like(gaps, themind.PLAY), gaps], axis=-1)

    agents = {
        "`Batched`": (themind_agents.Batched(counting), 2000),
        "A function": (counting, 100),
        "An object for each seat": (partial(counting), 100),
        "A language model that answers at once": (LanguageModel(lambda _: "play, 5"), 200),
    }
    heading("Outside agents, on one core", "Agent", "Cards/s")
    for label, (agent, games) in agents.items():
        play = partial(results, *set_table(agent, max_signals=0), games, 0)
        row(label, amount(play()["cards_played"].sum() / seconds(play)))


def recording() -> None:
    heading("Recording datasets", "Source", "Games", "Steps/s", "Episodes/s")
    with TemporaryDirectory() as folder, patch.dict(os.environ, MINARI_DATASETS_PATH=folder):
        for seed in range(20):
            watching.record("expert", seed).save(Path(folder, f"{seed}.json"))
        for source, games, job in (
            ("Replays of `expert`", 20, partial(datasets.record_replays, folder)),
            ("`expert`", 20, partial(datasets.record, "expert", games=20)),
            ("`expert`", 400, partial(datasets.record, "expert", games=400)),
            ("`random`, on ticks", 200, partial(datasets.record, "random", games=200)),
        ):
            start = time.perf_counter()
            dataset, seconds = job(), time.perf_counter() - start
            totals = (dataset.total_steps, dataset.total_episodes)
            row(source, games, *(amount(total / seconds) for total in totals))


def acting() -> None:
    heading("One game with an agent in both seats", "Agent", "Ticks/s")
    for name in ("counter", "expert", "learned-2p", "raw-2p"):
        env, seats = themind.parallel_env(max_signals=3), [themind_agents.load(name) for _ in "ab"]

        def play(env: themind.TickEnv = env, seats: list[themind_agents.Agent] = seats) -> None:
            seen, _ = env.reset(seed=0)
            for _ in range(5000):
                actions = {a: seat.act(seen[a]) for a, seat in zip(env.agents, seats, strict=True)}
                seen = env.step(actions)[0]
                seen = seen if env.agents else env.reset()[0]

        row(name, amount(5000 * rates(play, rounds=2)[0]))


def rendering() -> None:
    heading(
        "Rendering, steps/s with a frame each", "Players", "Mode", "Log only", "ansi", "rgb_array"
    )
    for players, mode in TABLES:
        game = {"players": players, "mode": mode, "first_level": 8}
        jobs = [single(themind.parallel_env(log_events=True, **game))]
        for render_mode in ("ansi", "rgb_array"):
            env = themind.parallel_env(render_mode=render_mode, **game)
            jobs.append(partial(lambda step, env: (step(), env.render()), single(env), env))
        row(players, mode, *map(amount, rates(*jobs, rounds=2)))


def startup() -> None:
    first_step = (
        "import themind; e = themind.parallel_env(); e.reset(); e.step(dict.fromkeys(e.agents, 0))"
    )
    heading("Start-up, once compiled", "Command", "Seconds")
    for label, arguments in {
        "Python alone": ["-c", "pass"],
        "themind --help": ["-m", "themind_experiments", "--help"],
        "Import, reset and a first step": ["-c", first_step],
        "themind eval counter": ["-m", "themind_experiments", "eval", "counter"],
    }.items():
        [rate] = rates(partial(subprocess.check_output, [sys.executable, *arguments]), rounds=3)
        row(label, f"{1 / rate:.2f}")


SECTIONS = (evaluation, cores, outside_agents, recording, acting, rendering, startup)
