"""Playing a range of numbered games at one batch of tables."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from themind import Array, BatchEnv, Settings
from themind_agents.policy import Policy, has_fixed_rows, is_costly, is_trusted
from themind_agents.team import Team, seated

# Game g is round g // TABLES at table g % TABLES, so its deals depend on the seed and g alone.
TABLES = 512

_FROM_INFO = ("levels_cleared", "won", "mistakes", "flawed_levels", "cards_played")
RESULT = np.dtype(
    [(key, "i8") for key in ("game", "truncated", *_FROM_INFO, "replies", "unreadable")]
    + [("time", "f8")]
)


class Endings(NamedTuple):
    """RESULT records of the same games."""

    played: Array
    real: Array  # how practice games would have ended without practice


def on_decisions(policies: Sequence[Policy], settings: Settings) -> bool:
    """Whether a step of their games is a silence. Otherwise it is a tick."""
    ticking = [policy.name for policy in policies if not policy.decisions]
    if ticking and settings.max_cycles is not None:
        raise ValueError(
            f"max_cycles would count ticks here, because of {ticking[0]}, and silences for other "
            "teams; limit games with max_events, which means the same for all"
        )
    return not ticking


class Tables:
    """Deals the games with these numbers. A table is dropped once it has played its last."""

    def __init__(
        self, policies: Sequence[Policy], settings: Settings, numbers: range, seed: int
    ) -> None:
        self.numbers, self.playing = numbers, np.array(numbers[:TABLES])
        size, decisions = len(self.playing), on_decisions(policies, settings)
        self.env = BatchEnv(size, decisions=decisions, **dict(seated(policies, settings)))
        rounds, tables = np.divmod(self.playing, TABLES)
        self.observations, self.info = self.env.deal(seed, tables, rounds)
        self.team = Team(policies, size, decisions, seed, stream=numbers.start)
        self.name = " or ".join(dict.fromkeys(policy.name for policy in policies))
        self.costly, self.idle = is_costly(*policies), 0
        self.idle_share = _idle_share(policies)

    @property
    def finished(self) -> bool:
        return self.idle == len(self.playing)

    def step(self) -> tuple[Array, Array, Array]:
        """Return the actions, the rewards and which games were cut short. `info` has the rest."""
        actions = self.team.act(self.observations)
        try:
            self.observations, rewards, _, truncated, self.info = self.env.step(actions)
        except ValueError as error:
            raise ValueError(f"{self.name} gave a wrong answer: {error}") from None
        return actions, rewards, truncated

    def counted(self, rows: Array) -> Array:
        """Those of these tables whose games are among the numbers."""
        return rows[self.playing[rows] < self.numbers.stop]

    def move_on(self, ended: Array) -> None:
        """These tables have begun their next games."""
        self.playing[ended] += TABLES
        self.idle += len(ended) - len(self.counted(ended))
        if self.idle_share * len(self.playing) < self.idle < len(self.playing):
            kept = self.counted(np.arange(len(self.playing)))
            self.env.keep(kept)
            self.team.keep(kept)
            self.playing, self.observations = self.playing[kept], self.observations[kept]
            self.info = {key: self.info[key][kept] for key in (*_FROM_INFO, "lives")}
            self.idle = 0

    def write(self, results: Array, rows: Array) -> Array:
        """Write down how the games at these tables stand, and return their places."""
        places = self.playing[rows] - self.numbers.start
        for key in (*_FROM_INFO, "time"):
            results[key][places] = self.info[key][rows]
        if self.costly:
            results["replies"][places], results["unreadable"][places] = self.team.replies(rows).T
        return places


def _idle_share(policies: Sequence[Policy]) -> float:
    """The share of the tables that may play games that do not count, before they are dropped."""
    if has_fixed_rows(*policies):
        return 1
    # Dropping tables costs as much as a few of our own agents' steps, so those go in groups.
    return 0.25 if is_trusted(*policies) and not is_costly(*policies) else 0


def play_out(tables: Tables, also_real: bool, deadline: float) -> Endings | None:
    """None if the deadline passed.

    With `also_real`, the tables play practice games, and each real game is read off its practice
    game: the two are one until the last life is lost.
    """
    played = np.zeros(len(tables.numbers), RESULT)
    played["game"] = np.arange(tables.numbers.start, tables.numbers.stop)
    real, lost = played.copy() if also_real else played, np.zeros(len(played), bool)
    while not tables.finished:
        before = tables.info
        _, _, truncated = tables.step()
        if also_real:
            _write_losses(tables, before, real, lost)
        if len(ended := tables.counted(tables.info["final_games"])):
            places = tables.write(played, ended)
            played["truncated"][places] = truncated[ended]
            tables.move_on(ended)
        if time.monotonic() > deadline:
            return None
    if also_real:
        real[~lost] = played[~lost]
    return Endings(played, real)


def _write_losses(tables: Tables, before: dict[str, Array], real: Array, lost: Array) -> None:
    """Write down the real games that the last step ended, by taking their last life."""
    fatal = (before["lives"] == 1) & (tables.info["mistakes"] > before["mistakes"])
    rows = tables.counted(fatal.nonzero()[0])
    rows = rows[~lost[tables.playing[rows] - tables.numbers.start]]
    if len(rows):
        places = tables.write(real, rows)
        lost[places] = True
        for key in ("levels_cleared", "won"):  # the fatal level earns nothing
            real[key][places] = before[key][rows]
