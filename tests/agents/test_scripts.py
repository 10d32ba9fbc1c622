import numpy as np
import pytest

import themind
import themind_agents
from support import Table
from themind_agents import Counting, Style
from themind_agents.expert import Expert, Sacrifice, setting_key, tuned
from themind_agents.partners import TEST_PARTNERS, TRAINING_STYLES
from themind_experiments.evaluation import evaluate
from themind_experiments.training.tuning import Effort, search

LADDER = ["counter", "sync", "expert"]
EVERY_KIND = [
    "eager",
    *LADDER,
    "sacrifice",
    "test1-drummer",
    "test2-gambler",
    "learned-2p",
    "adaptive-2p",
]


def play(env, name, seed=0):
    agents = {agent: themind_agents.load(name) for agent in env.possible_agents}
    observations, infos = env.reset(seed=seed)
    while env.agents:
        method = "decide" if env.decisions else "act"
        actions = {a: getattr(agents[a], method)(observations[a]) for a in env.agents}
        assert all(infos[a]["action_mask"][np.ravel(actions[a])[0]] for a in env.agents)
        observations, _, terminated, _, infos = env.step(actions)
    assert terminated["player_0"]
    return env.events


@pytest.mark.parametrize("name", EVERY_KIND)
@pytest.mark.parametrize("focus", ["auto", "manual"])
def test_an_agent_plays_the_same_legal_game_on_ticks_and_decisions(name, focus):
    config = {"players": 3, "last_level": 2, "focus": focus, "max_signals": 2, "sacrifice": True}
    envs = [
        make(log_events=True, **config) for make in (themind.parallel_env, themind.decision_env)
    ]
    assert play(envs[0], name) == play(envs[1], name)


def test_random_obeys_the_mask_and_its_seed():
    play(themind.parallel_env(log_events=True, max_signals=1), "random")
    agent, seen = themind_agents.load("random"), Table().observations["player_0"]

    def actions(seed):
        agent.reset(seed=seed)
        return [agent.act(seen) for _ in range(40)]

    assert actions(1) == actions(1) != actions(2)
    with pytest.raises(ValueError, match="acts on ticks"):
        agent.decide(seen)


def test_each_rung_of_the_ladder_beats_the_one_below():
    scores = [evaluate(name, 500, practice_games=0).levels for name in ["eager", *LADDER]]
    assert all(low.high < high.low for low, high in zip(scores, scores[1:], strict=False))  # noqa: RUF007


@pytest.mark.parametrize(("players", "levels"), [(2, 18.7), (3, 16.2), (4, 16.2)])
def test_the_expert_is_strong_even_without_signals(players, levels):
    assert (
        evaluate("expert", 500, practice_games=0, players=players, max_signals=0).levels.low
        > levels
    )


def test_the_expert_stops_to_say_that_a_slice_is_empty():
    table = Table({"hands": [[60], [90]]}, max_signals=3)
    assert themind_agents.load("expert").decide(table.observations["player_0"])[0] == themind.STOP


def test_the_experts_first_decision_does_not_depend_on_its_last_game():
    seen = Table({"hands": [[30], [90]]}, max_signals=0).observations["player_0"]
    agent = themind_agents.load("expert")
    assert agent.decide(seen).tolist() == agent.decide(seen).tolist()


def test_a_sacrifice_needs_a_high_card_and_a_life_to_spare():
    rule = Sacrifice(sacrifice_card=95, sacrifice_level=1, sacrifice_lives=3)

    def first_action(card, lives):
        table = Table({"hands": [[2, card], [50]], "lives": lives}, sacrifice=True)
        return themind_agents.load(Expert(sacrifice=rule)).decide(table.observations["player_0"])[0]

    assert [first_action(98, 3), first_action(90, 3), first_action(98, 2)] == [4, 1, 1]


@pytest.mark.parametrize(("votes", "action"), [("never", 1), ("joins", 3)])
def test_partners_vote_in_their_style(votes, action):
    seen = Table().move(1, "raise_hand").observations["player_0"]
    assert themind_agents.load(Counting([Style(votes=votes)])).decide(seen)[0] == action


def test_the_counters_that_test_share_no_pace_with_those_that_train():
    assert not {s.pace for s in TEST_PARTNERS.values()} & {s.pace for s in TRAINING_STYLES}


def test_the_search_finds_a_better_pace():
    found = search(
        lambda numbers: Counting([Style(**numbers)]),
        {"pace": 0.1},
        {"pace": (0.05, 2)},
        themind.Settings(clock="perfect", last_level=4),
        Effort(generations=5, games=64),
    )
    assert found["pace"] > 0.5


@pytest.mark.parametrize("agent", ["expert", "expert-novice", "sacrifice"])
def test_every_setting_has_tuned_numbers(agent):
    assert set(tuned()[agent]) == {setting_key(n, silent) for n in (2, 3, 4) for silent in (0, 1)}


def test_retuning_for_the_novice_clock_pays():
    retuned = evaluate("expert-novice", 1000, practice_games=0, max_signals=0)
    assert retuned.settings.clock == "novice"
    usual = evaluate("expert", 1000, practice_games=0, max_signals=0, clock="novice")
    assert usual.levels.high < retuned.levels.low
