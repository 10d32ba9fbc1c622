"""Writing games to Minari's store, and joining their seats again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage
from minari.storage import get_dataset_path

from themind import Array, BatchEnv, Settings
from themind._plumbing import registry
from themind._plumbing.versions import check_stamp, stamp

GAMES_PER_WRITE = 16
_ID = re.compile(r"([-\w]+/)*[-\w]+-v\d{1,9}")


class Game(NamedTuple):
    """After time, the arrays' second axis is the seat."""

    observations: Array  # one more than there are steps
    actions: Array
    known: Array  # whether that action is what the seat really chose
    rewards: Array  # one for the team
    terminated: bool  # or else it was cut short
    agents: Sequence[str]
    facts: dict[str, Any]  # further metadata for its episodes


def write(
    games: Iterable[Game], dataset_id: str | None, name: str, settings: Settings, decisions: bool
) -> minari.MinariDataset:
    """The dataset appears only once it is whole. Without an id, it is themind/NAME-vN."""
    dataset_id = _free_id(name) if dataset_id is None else dataset_id
    if not _ID.fullmatch(dataset_id):
        raise ValueError(f"a dataset's id looks like themind/my-team-v0, not {dataset_id!r}")
    if (home := get_dataset_path(dataset_id).resolve()).exists():
        raise ValueError(f"there is already a dataset {dataset_id} in {home}; choose another id")
    namespace = dataset_id.rpartition("/")[0]
    if namespace and namespace not in minari.namespace.list_local_namespaces():
        minari.namespace.create_namespace(namespace)

    env = BatchEnv(1, decisions=decisions, **dict(settings))
    spec = gymnasium.spec(registry.DECISIONS if decisions else registry.TICKS)
    spec = replace(spec, kwargs=spec.kwargs | settings.model_dump(mode="json"))
    with TemporaryDirectory(prefix=".partial-", dir=home.parent) as folder:
        (draft := Path(folder) / "dataset").mkdir()
        storage = MinariStorage.new(draft / "data", env.observation_space, env.action_space, spec)
        names = {"dataset_id": dataset_id, "algorithm_name": name, "themind": stamp("dataset")}
        storage.update_metadata(names | {"minari_version": minari.__version__})
        numbered = enumerate(games)
        while some := list(islice(numbered, GAMES_PER_WRITE)):
            _add(storage, some)
        draft.rename(home)
    return minari.load_dataset(dataset_id)


def by_game(dataset: minari.MinariDataset | str) -> Iterator[list[minari.EpisodeData]]:
    """The episodes of each game, in the order of their seats. Their steps line up."""
    dataset = minari.load_dataset(dataset) if isinstance(dataset, str) else dataset
    if stored := dataset.storage.metadata.get("themind"):  # combined datasets have none
        check_stamp(stored, "dataset", dataset.id)
    in_order = dataset.iterate_episodes(sorted(dataset.episode_indices))  # a split shuffles them
    # The id of a game's first episode still tells games apart once datasets are combined.
    for _, seats in groupby(in_order, key=lambda episode: episode.id - episode.infos["seat"][0]):
        yield list(seats)


def _free_id(name: str) -> str:
    plain = re.sub(r"\W+", "-", name).strip("-")[:60] or "team"
    ids = (f"themind/{plain}-v{version}" for version in count())
    return next(one for one in ids if not get_dataset_path(one).exists())


def _add(storage: MinariStorage, games: list[tuple[int, Game]]) -> None:
    seats = [(number, game, seat) for number, game in games for seat in range(len(game.agents))]
    first = storage.total_episodes
    storage.update_episodes(_episode(number, game, seat) for number, game, seat in seats)
    facts = [
        {"game": number, "seat": seat, "agent": game.agents[seat], **game.facts}
        for number, game, seat in seats
    ]
    storage.update_episode_metadata(facts, range(first, first + len(seats)))


def _episode(number: int, game: Game, seat: int) -> EpisodeBuffer:
    steps = len(game.rewards)
    last = np.arange(steps) == steps - 1
    return EpisodeBuffer(
        observations=game.observations[:, seat],
        actions=game.actions[:, seat],
        rewards=game.rewards,
        terminations=last & game.terminated,
        truncations=last & (not game.terminated),
        infos={
            "game": np.full(steps + 1, number, np.int32),
            "seat": np.full(steps + 1, seat, np.int8),
            "action_known": np.append(game.known[:, seat], False),
        },
    )
