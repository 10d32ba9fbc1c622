"""The games that a trainer learns from: mixed settings and partners, as one list of seats."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from themind import MAX_PLAYERS, OBSERVATION, Array, BatchEnv, Settings
from themind._plumbing.by_name import by_name, fill_by_name
from themind.batch import Step
from themind_agents.policy import Policy, is_trusted
from themind_agents.pool import Pool
from themind_agents.team import seated
from themind_agents.trainers.settings import GamesSettings
from themind_agents.weights import nest, unnest


class Outcome(NamedTuple):
    """Of one step. The first three have one entry per game."""

    rewards: Array
    terminated: Array
    truncated: Array
    final_observations: Array  # of the learner's seats in the truncated games
    final_states: Array  # of the truncated games


class _Batch(NamedTuple):
    games: int
    rules: Settings
    learners: int  # seats of the learner at each table


class Games:
    """Decision games. `observations` has a row for each seat of the learner, game after game.

    The rules treat all seats alike, so beside partners the learner is always seat 0 of a table
    whose clocks are turned to put it there.
    """

    def __init__(
        self, game: Settings, settings: GamesSettings, seed: int, partners: Sequence[Policy] = ()
    ) -> None:
        self.rng = np.random.default_rng([seed, 2])
        self.pool = _TablePool(partners, settings.alike_share) if partners else None
        batches = _batches(game, settings, self.pool)
        self.envs = [
            BatchEnv(batch.games, decisions=True, copy=False, final_state=True, **dict(batch.rules))
            for batch in batches
        ]
        self._last_levels = [env.settings.last_level for env in self.envs]
        sizes = [env.games for env in self.envs]
        self._learners = [batch.learners for batch in batches]

        self.players = np.repeat([env.players for env in self.envs], sizes)
        self.learners = np.repeat(self._learners, sizes)
        self.clocks = np.repeat([_clocks(env.settings) for env in self.envs], sizes, axis=0)
        self.patience = np.repeat([env.settings.patience for env in self.envs], sizes)
        # Seats of all players, game after game.
        games, seats = (np.arange(MAX_PLAYERS) < self.players[:, None]).nonzero()
        learns = seats < self.learners[games]
        self._places = games * MAX_PLAYERS + seats
        self._own, self._others = learns.nonzero()[0], (~learns).nonzero()[0]
        self.game_of, self.seat_of = games[learns], seats[learns]
        self._seat_cuts = np.cumsum([env.games * env.players for env in self.envs])[:-1]
        if self.pool:
            self.pool.game_of, self.pool.seat_of = games[~learns], seats[~learns]
        self.deal()

    def deal(self, staggered: bool = True) -> None:
        """Start new games. Staggered over the levels, they do not all meet each level at once."""
        for env in self.envs:
            seed = int(self.rng.integers(2**63))
            env.reset(seed)
            if staggered:
                _stagger(env, seed, self.rng)
        self._memory: Array = self.pool.memory(len(self._others)) if self.pool else np.zeros(0)
        self._look([env.observe()[0] for env in self.envs])

    def states(self) -> Array:
        return np.concatenate([env.state() for env in self.envs])

    def step(self, decisions: Array) -> Outcome:
        """Take (rows, 2). Afterwards `self.decisions` holds everyone's, as (games, 4, 2)."""
        chosen = np.empty((len(self._seen), 2), np.int64)
        chosen[self._own] = decisions
        if self.pool and len(self._others):
            chosen[self._others] = self.pool.act(self._seen[self._others], self._memory, self.rng)
        self.decisions = np.zeros((len(self.players), MAX_PLAYERS, 2), np.int64)
        self.decisions.reshape(-1, 2)[self._places] = chosen

        parts = zip(self.envs, np.split(chosen, self._seat_cuts), strict=True)
        steps = [env.step(part.reshape(env.games, -1, 2)) for env, part in parts]
        self._look([observations for observations, *_ in steps])
        outcomes = map(_outcome, steps, self._learners)
        return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))

    def _look(self, observations: Sequence[Array]) -> None:
        self._seen = np.concatenate([seen.reshape(-1, seen.shape[-1]) for seen in observations])
        self.observations = self._seen[self._own] if len(self._others) else self._seen

    def grow(self, share: float, shortest: int) -> None:
        """For a curriculum: end games this share of the way from `shortest` to their last level."""
        for env, last in zip(self.envs, self._last_levels, strict=True):
            first = max(shortest, env.settings.first_level)
            env.change(last_level=min(first + int((last - first) * share), last))

    @property
    def storable(self) -> bool:
        """False if a partner's memory holds Python objects, which are never stored."""
        return not self._memory.dtype.hasobject

    def snapshot(self) -> dict[str, Array]:
        arrays = by_name(self._memory, "partners")
        for at, env in enumerate(self.envs):
            arrays |= nest(str(at), env.snapshot())
        return arrays

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        fill_by_name(self._memory, "partners", snapshot)
        if self.pool and not np.isin(self._memory["member"], range(len(self.pool.members))).all():
            raise ValueError("the stored games name partners that are not in the pool")
        for at, env in enumerate(self.envs):
            env.restore(unnest(str(at), snapshot))
        self._look([env.observe()[0] for env in self.envs])


class _TablePool(Pool):
    """A pool that knows which of its rows share a table."""

    game_of: Array
    seat_of: Array

    def __init__(self, partners: Sequence[Policy], alike_share: float) -> None:
        super().__init__(partners, own_clocks=False)
        self._alike_share = alike_share
        if on_ticks := [partner.name for partner in partners if not partner.decisions]:
            raise ValueError(f"{on_ticks[0]} acts on ticks, but training is on decisions")

    def draw(self, rows: Array, rng: np.random.Generator) -> Array:
        members = super().draw(rows, rng)
        _, first, table = np.unique(self.game_of[rows], return_index=True, return_inverse=True)
        alike = rng.random(len(first)) < self._alike_share
        return np.where(alike[table], members[first][table], members)

    def calls(self, member: Policy, rows: Array) -> list[Array]:
        if not len(rows) or is_trusted(member):
            return super().calls(member, rows)
        # Someone else's code might mix its rows, and so see a partner's hand.
        return [rows[self.seat_of[rows] == seat] for seat in np.unique(self.seat_of[rows])]


def _outcome(step: Step, learners: int) -> Outcome:
    _, rewards, terminated, truncated, info = step
    cut_off = truncated[info["final_games"]].nonzero()[0]
    finals = info["final_obs"][cut_off, :learners].reshape(-1, OBSERVATION.size)
    return Outcome(rewards, terminated, truncated, finals, info["final_state"][cut_off])


def _batches(game: Settings, settings: GamesSettings, pool: Pool | None) -> list[_Batch]:
    plans = []
    for part in settings.parts:
        rules = part.game(game)
        if pool is None or part.self_play:
            plans.append((part.share, rules, rules.players))
            continue
        seat, clocks = settings.seat, rules.clocks
        if seat is not None and seat >= rules.players:
            raise ValueError(f"a table of {rules.players} has no seat {seat}")
        seats = range(rules.players) if seat is None and len(set(clocks)) > 1 else [seat or 0]
        for seat in seats:
            turned = rules.but(clock=clocks[seat:] + clocks[:seat])
            turned = seated([pool] * (rules.players - 1), turned, first_seat=1)
            plans.append((part.share / len(seats), turned, 1))
    ends = np.cumsum([share for share, _, _ in plans]) * settings.games
    sizes = np.diff(ends.round().astype(int), prepend=0).tolist()
    if not all(sizes):
        raise ValueError(f"{settings.games} games are too few to give each part of the mix one")
    return [
        _Batch(n, rules, learners) for n, (_, rules, learners) in zip(sizes, plans, strict=True)
    ]


def _clocks(rules: Settings) -> Array:
    """The table's mean square weber and lag."""
    return np.mean([[clock.weber**2, clock.lag**2] for clock in rules.clocks], axis=0)


def _stagger(env: BatchEnv, seed: int, rng: np.random.Generator) -> None:
    levels = env.settings.levels
    cards = np.array([level for level, _ in levels])
    starts, games = rng.choice(len(levels), env.games, p=cards / cards.sum()), env.snapshot()
    for at, (level, blind) in enumerate(levels):
        env.reset(seed, {"level": level, "blind": blind})
        for key, field in env.snapshot().items():
            games[key][starts == at] = field[starts == at]
    env.restore(games)
