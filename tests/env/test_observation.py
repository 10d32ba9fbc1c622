import numpy as np
import pytest
from hypothesis import given

import themind
from support import Table, configs, random_step, random_ticks, seeds
from themind_agents import legal_actions


def own_view(step):
    return [part["player_0"] for part in step]


@given(configs, seeds)
def test_hidden_cards_change_nothing_that_a_player_gets(config, seed):
    """Two games differ only in the others' cards. They look alike until a card is shown."""
    rng, players = np.random.default_rng(seed), config["players"]
    deck = rng.permutation(100) + 1
    hands = [
        np.stack([deck[:3], *rest.reshape(-1, 3)[: players - 1]])
        for rest in (deck[3:12], deck[12:21])
    ]
    envs = [themind.parallel_env(log_events=True, **config) for _ in hands]
    starts = [env.reset(seed, {"hands": h.tolist()}) for env, h in zip(envs, hands, strict=True)]
    np.testing.assert_equal(*map(own_view, starts))

    def shown(event):
        face_up = event.card and not event.table.blind
        return event.set_aside or event.table.turned_over or (face_up and event.seat != 0)

    while True:
        actions = random_ticks(rng, players, envs[0].settings.actions)
        steps = [env.step(dict(zip(env.agents, actions, strict=True))) for env in envs]
        if any(shown(event) for env in envs for event in env.events):
            break
        np.testing.assert_equal(*map(own_view, steps))


@given(configs, seeds)
def test_observations_tell_the_truth_and_stay_in_their_space(config, seed):
    env, rng = themind.parallel_env(log_events=True, **config), np.random.default_rng(seed)
    env.reset(seed)
    for _ in range(60):
        observations, _, _, _, infos = random_step(env, rng)
        if not env.agents:
            break
        table = env.events[-1].table
        assert env.state_space.contains(env.state())
        for seat, agent in enumerate(env.agents):
            seen = observations[agent]
            assert seen.dtype == np.float32 and env.observation_space(agent).contains(seen)
            view = themind.decode(seen)
            assert view.hand == list(table.hands[seat])
            assert view.hand_sizes == np.roll([len(hand) for hand in table.hands], -seat).tolist()
            assert view.raised == np.roll(table.raised, -seat).tolist()
            assert view.top == (table.pile[-1] if table.pile and not table.blind else 0)
            mask = infos[agent]["action_mask"]
            assert (legal_actions(seen[None])[0, : len(mask)] == mask).all()


def test_seats_are_relative_to_the_observer():
    table = Table(players=3)
    assert (table.view().last_actor, table.view().last_action) == (None, None)
    table.move(1, "raise_hand")
    assert [table.view(seat).last_actor for seat in range(3)] == [1, 0, 2]


def test_the_space_is_the_same_for_every_game():
    envs = [themind.parallel_env(), themind.parallel_env(players=4, mode="blind", sacrifice=True)]
    assert envs[0].observation_space("player_0") == envs[1].observation_space("player_3")


def test_the_longest_count_decodes_exactly():
    assert Table(patience=10_000).wait(9_999).view().count == 9_999


@pytest.mark.parametrize("wrong", [np.zeros(3), {"player_0": np.zeros(64)}, np.full(64, np.nan)])
def test_decode_refuses_what_is_not_one_observation(wrong):
    with pytest.raises(ValueError, match="observation"):
        themind.decode(wrong)


def test_state_shows_every_hand():
    state = themind.STATE.named(Table({"hands": [[10], [20, 30]]}).env.state())
    assert state["hands"][[0, 1, 12, 13]] == pytest.approx([0.1, 0, 0.2, 0.3])
