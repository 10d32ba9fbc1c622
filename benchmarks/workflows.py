"""Training, evaluation, rendering and start-up."""

import subprocess
import sys
import time
from functools import partial
from itertools import count

import themind
import themind_agents
from stepping import TABLES, batch, single
from themind_experiments.config import load_config
from themind_experiments.evaluation import evaluate, set_table
from themind_experiments.games import results
from themind_experiments.training import make_trainer
from timing import amount, heading, rates, row

TRAINERS = {
    "Our PPO": ("quickstart", {}),
    "Our PPO, 4 players, blind": ("quickstart", {"env.players": 4, "env.mode": "blind"}),
    "Our PPO with a GRU": ("quickstart", {"ppo.memory": "gru"}),
    "SB3 PPO, ticks": ("sb3-ticks", {}),
    "SB3 MaskablePPO, decisions": ("sb3-decisions", {}),
    "SB3 RecurrentPPO, ticks": ("sb3-ticks", {"sb3.algorithm": "recurrent", "sb3.games": 32}),
}


def training() -> None:
    heading("Training, one thread", "Trainer", "Game steps/s")
    for label, source in TRAINERS.items():
        config = load_config(*source)
        [updates] = rates(partial(make_trainer(config).update, 0), rounds=2)
        row(label, amount(updates * config.trainer.games * config.trainer.horizon))


def race() -> None:
    """Seconds of learning until the lower end of the interval passes `counter`'s mean."""
    game = {"mode": "normal", "practice_games": 0, "seed": 2**33}
    bar = evaluate("counter", 20_000, **game).levels.value
    heading(
        f"Reaching counter's {bar:.2f} of 12 levels",
        "Trainer",
        "Seed",
        "Untrained",
        "Seconds",
        "Game steps",
    )
    for name in ("quickstart", "sb3-ticks"):
        for seed in (101, 102, 103):
            config = load_config(name, {"seed": seed, "env.mode": "normal"})
            make_trainer(config).update(0)  # so that no compiling or importing is timed
            trainer, seconds = make_trainer(config), 0.0
            untrained = evaluate(trainer.policy(), 500, **game).levels.value
            for update in count(1):
                start = time.perf_counter()
                trainer.update(trainer.steps / config.steps)
                seconds += time.perf_counter() - start
                checking = config.ppo or update % 3 == 0
                if checking and evaluate(trainer.policy(), 500, **game).levels.low > bar:
                    break
            row(name, seed, f"{untrained:.1f}", f"{seconds:.1f}", amount(trainer.steps))


def evaluation() -> None:
    agents = {"counter": 30_000, "sync": 20_000, "expert": 3000, "learned": 512}
    heading("Evaluation, cards/s on one core", "Players", "Mode", *agents, "Bare decisions/s")
    for players, mode in TABLES:
        cells = []
        for agent, games in agents.items():
            name = f"learned-{players}p" if agent == "learned" else agent
            play = partial(results, *set_table(name, players=players, mode=mode), games, 0)
            cells.append(amount(rates(play, rounds=1)[0] * play()["cards_played"].sum()))
        row(
            players,
            mode,
            *cells,
            amount(512 * rates(batch(512, True, players=players, mode=mode))[0]),
        )


def acting() -> None:
    heading("One game with an agent in both seats", "Agent", "Ticks/s")
    for name in ("counter", "expert", "learned-2p"):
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
