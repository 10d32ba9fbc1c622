"""Game steps per second of other multi-agent environments, as JSON. Runs in their own venv."""

import json
from collections.abc import Callable
from typing import Any

import jax
import jaxmarl
from mpe2 import simple_spread_v4
from pettingzoo.classic import rps_v2

from timing import rates

GAMES = 4096
SCANNED = 16


def parallel(env: Any) -> float:
    env.reset(seed=0)
    actions = dict.fromkeys(env.agents, 1)
    return rates(lambda: env.step(actions) if env.agents else env.reset())[0]


def jitted(name: str) -> dict[str, float]:
    """With one step per call, as ours is used, and with several in one compiled loop."""
    env, key = jaxmarl.make(name), jax.random.PRNGKey(0)
    keys = jax.random.split(key, GAMES)
    actions = {agent: jax.vmap(env.action_space(agent).sample)(keys) for agent in env.agents}

    def step(carried: Any, _: Any = None) -> Any:
        key, fresh = jax.random.split(carried[0])
        seen, state, *rest, _ = jax.vmap(env.step)(
            jax.random.split(fresh, GAMES), carried[1], actions
        )
        return (key, state), (seen, rest)

    def stepping(function: Callable[[Any], Any]) -> Callable[[], None]:
        compiled, carried = jax.jit(function), (key, jax.vmap(env.reset)(keys)[1])

        def job() -> None:
            nonlocal carried
            carried, _ = jax.block_until_ready(compiled(carried))

        job()
        return job

    single, scanned = rates(
        stepping(step), stepping(lambda c: jax.lax.scan(step, c, length=SCANNED))
    )
    return {
        f"JaxMARL {name}": GAMES * single,
        f"JaxMARL {name}, scanned": GAMES * scanned * SCANNED,
    }


if __name__ == "__main__":
    found = {
        "PettingZoo rps_v2": parallel(rps_v2.parallel_env(max_cycles=1000)),
        "MPE2 simple_spread": parallel(simple_spread_v4.parallel_env()),
        **jitted("switch_riddle"),
        **jitted("MPE_simple_spread_v3"),
        **jitted("hanabi"),
    }
    print(json.dumps(found))
