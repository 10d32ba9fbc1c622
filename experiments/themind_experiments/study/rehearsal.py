"""A study played through by agents in the participants' seats, to try out an analysis."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from themind import Replay
from themind.live import LiveGame, Move
from themind_agents import Policy, load_policy
from themind_agents.team import seated
from themind_experiments.fitting.waits import GUEST
from themind_experiments.play.guest import new_token
from themind_experiments.play.limits import Limits
from themind_experiments.play.lineup import Deal, Lineup
from themind_experiments.play.review import score
from themind_experiments.play.seats import NEVER, AgentSeat
from themind_experiments.study.config import Study, load_study
from themind_experiments.study.exporting import export
from themind_experiments.study.folder import Participant, StudyFolder, enrol, now


def rehearse(
    study: Study | str | Path, path: str | Path, stand_ins: Mapping[str, Any], seed: int = 0
) -> None:
    """Fill a new folder as the study would, without waiting. `stand_ins` maps ids to agents.

    Their ratings are made up: they scatter around the share of the levels that were cleared.
    """
    if not isinstance(stand_ins, Mapping):
        raise ValueError('stand_ins maps ids to agents, as in {"first": "counter"}')
    study = study if isinstance(study, Study) else load_study(study)
    folder, lineups, rng = StudyFolder(path), study.lineups(), np.random.default_rng(seed)
    if folder.participants():
        raise ValueError(f"{path} already has participants; rehearse in a new folder")
    enrolled: list[Participant] = []
    with folder.held_for(study):
        for id, agent in stand_ins.items():
            enrolled.append(participant := enrol(study, enrolled, id, new_token()))
            shares: dict[str, list[float]] = {name: [] for name in participant.order}
            for place, game in enumerate(participant.games):
                game.seed, game.ending = int(rng.integers(2**48)), "finished"
                lineup, deal = study.table_for(lineups[game.condition], place, game.seed)
                replay = _play(load_policy(agent), id, lineup, deal, game.seed)
                replay.save(folder.replay_path(participant, place))
                levels = len(replay.settings.levels)
                shares[game.condition].append(score(replay)["levels_cleared"] / levels)
            for condition, share in shares.items():
                participant.answers[condition] = {
                    question.name: 1 + int(rng.binomial(question.points - 1, np.mean(share)))
                    for question in study.questions
                    if question.kind == "rating"
                }
            participant.finished, participant.simulated = now(), True
            folder.save(participant)
    export(path)


def _play(stand_in: Policy, id: str, lineup: Lineup, deal: Deal, seed: int) -> Replay:
    policies = [stand_in, *lineup.agents]
    game = LiveGame(seated(policies, lineup.settings), deal.seed, deal.options)
    seats = [
        AgentSeat(seat, policy, game, Limits(), wake=lambda: None, seed=seed)
        for seat, policy in enumerate(policies)
    ]
    while not game.over:
        moves: list[Move] = []
        for seat in seats:
            seat.sit_through(min(moves).wait if moves else NEVER)
            if seat.move:
                moves.append(seat.move)
            seat.new_silence()
        game.act(min(moves))
    names = [GUEST + id, *(agent.name for agent in lineup.agents)]
    return Replay(settings=game.settings, events=game.events, agents=names)
