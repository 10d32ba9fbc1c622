"""A population to train with: players whose curve, adaptability and slips are drawn per game."""

import numpy as np

from themind import DECK, MAX_LEVEL, OBSERVATION, PLAY, RAISE_HAND, STOP, WAIT, Array
from themind_agents.policy import Policy, is_new_game

# Each trait is uniform between these bounds. Those that may fall below 0 are then absent.
TRAITS = {
    "height": (2.8, 5.6),  # ln(1 + wait) for the widest gap
    "power": (0.6, 1.6),  # bends the curve
    "crowding": (-0.7, 1.2),  # how far the curve follows the density of cards rather than the gap
    "gain": (-0.3, 0.4),  # share of a surprise in a partner's wait that it adopts
    "jitter": (-0.3, 0.4),  # spread of ln wait
    "wander": (-0.08, 0.06),  # step of a random walk in ln pace
    "lapses": (-0.08, 0.06),  # chance of a wait that is far off
    "stops_from": (-3.0, 4.8),  # ln(1 + wait) at which it stops instead
    "joins": (-1.0, 2.0),  # a raised hand
}
STATE = ("pace", "density")


class Improvisers(Policy):
    name, decisions, raw = "improvisers", True, False

    def memory(self, seats: int) -> Array:
        return np.zeros(seats, [(name, "f4") for name in (*TRAITS, *STATE)])

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        views, new = OBSERVATION.named(observations), is_new_game(observations)
        if new.any():
            memory["pace"][new] = 0
            for name, (low, high) in TRAITS.items():
                memory[name][new] = rng.uniform(low, high, new.sum()).clip(min=0)
        _follow(views, memory, rng)

        top = np.maximum(views["top"], views["own_last_card"] * (1 - views["blind"]))
        memory["density"] = views["hand_sizes"].sum(axis=1) * MAX_LEVEL / (DECK * (1.01 - top))
        slips = memory["jitter"] + (rng.random(len(views)) < memory["lapses"])
        stretch = np.exp(memory["pace"] + slips * rng.standard_normal(len(views)))
        log_waits = _curve(memory, np.expm1(2 * views["gap"]))
        may_play, may_stop, may_raise = (views["may"][:, :3] > 0).T
        stops_from = np.maximum(memory["stops_from"], 0.75 * memory["height"])
        stops = may_stop & (memory["stops_from"] > 0) & (log_waits > stops_from)
        stops &= views["blind"] == 0
        waits = np.expm1(np.where(stops, stops_from, log_waits)) * stretch
        waits -= views["blind"] * 100 * views["since_focus"] / (1.0001 - views["since_focus"])

        invited = (views["raised"][:, 1:].sum(axis=1) > 0) & (views["raised"][:, 0] == 0)
        joins = may_raise & invited & (memory["joins"] > 0)
        actions = np.select([joins, stops, may_play], [RAISE_HAND, STOP, PLAY], WAIT)
        waits = np.where(joins | (views["focusing"] > 0), 1, waits)
        counts = waits.clip(0, np.expm1(2 * views["patience"])).round()
        return np.stack([actions, counts.astype(np.int64)], axis=1)


def _curve(memory: Array, gaps: Array) -> Array:
    by_gap = np.log1p(gaps) / np.log1p(DECK)
    by_odds = 1 - np.exp(-0.5 * memory["density"] * gaps.clip(min=0))
    crowding = memory["crowding"].clip(max=1)
    return memory["height"] * ((1 - crowding) * by_gap + crowding * by_odds) ** memory["power"]


def _follow(views: Array, memory: Array, rng: np.random.Generator) -> None:
    expected = _curve(memory, np.expm1(2 * views["last_gap"]))
    heard = (views["last_card"] > 0) & (views["last_actor"][:, 0] == 0) & (expected > 1)
    surprise = (2 * views["last_felt"] - expected - memory["pace"]).clip(-1, 1)
    step = heard * memory["gain"] * surprise + memory["wander"] * rng.standard_normal(len(views))
    memory["pace"] = (memory["pace"] + step).clip(-2.5, 2.5)
