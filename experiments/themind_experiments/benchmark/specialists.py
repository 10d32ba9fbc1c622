"""Fine-tune an agent for each test partner alone, to learn what can be scored beside it.

    python -m themind_experiments.benchmark.specialists [PARTNER...]

Only the scores are kept, so a specialist can never become an entry.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from themind._plumbing.files import write_atomically
from themind_agents import Policy, load_policy
from themind_agents.partners import HELD_OUT, LEARNED_FAMILIES
from themind_agents.partners.held_out import WEIGHTS
from themind_experiments.benchmark import reference
from themind_experiments.benchmark.playing import job_for
from themind_experiments.benchmark.suite import PLAYERS, beside
from themind_experiments.evaluation.games import results_of
from themind_experiments.training import train

CONFIG = Path(__file__).with_name("specialist.yaml")
ORIGINS = ("generalist", "adaptive-2p", "raw-2p")
TRIAL_GAMES, TRIAL_SEED = 100, 9100  # the origin is not picked on the suite's deals


def specialise(name: str, **overrides: Any) -> dict[str, Any]:
    """Start from the agent that does best beside this partner, which may be the partner itself."""
    partner = load_policy(name)
    learned = HELD_OUT[name].family in LEARNED_FAMILIES
    ours = learned and "sb3" not in name  # only our own networks can be trained further

    def trial(origin: str) -> float:
        return sum(_levels(load_policy(origin), partner, games=TRIAL_GAMES, seed=TRIAL_SEED))

    origin = max([*ORIGINS, name] if ours else ORIGINS, key=trial)
    start = load_policy(origin)
    overrides |= {
        "init_from": str(WEIGHTS / f"{name}.safetensors") if origin == name else origin,
        "ppo.partners": [name],
        "env.max_signals": HELD_OUT[name].max_signals,
    }
    with TemporaryDirectory() as folder:
        tuned = load_policy(train(CONFIG, folder, overrides, quiet=True).last)
    scored = {reference.SPECIALIST: tuned, origin: start} | ({name: partner} if learned else {})
    return {
        "origin": origin,
        "origin_steps": start.steps,
        "steps": (tuned.steps or 0) - (start.steps or 0),
        "levels": {by: _levels(agent, partner) for by, agent in scored.items()},
    }


def _levels(agent: Policy, partner: Policy, **changes: Any) -> list[float]:
    """For each player count."""
    jobs = [job_for(beside(players, partner.name), agent, partner) for players in PLAYERS]
    played = results_of([job._replace(**changes) for job in jobs], cores=1)
    return [round(float(games["levels_cleared"].mean()), 3) for games in played]


def main(partners: Iterable[str]) -> None:
    for name in partners:
        print(name, found := specialise(name), flush=True)
        known = reference.specialists() | {name: found}
        facts = {"partners": {partner: known[partner] for partner in HELD_OUT if partner in known}}
        write_atomically(reference.SPECIALISTS, json.dumps(reference.stamped("specialists", facts)))


if __name__ == "__main__":
    main(sys.argv[1:] or HELD_OUT)
