"""The entry points under every interface: start games, and step them."""

import numpy as np

from themind.core import clocks
from themind.core.chance import bits
from themind.core.jit import compiled, fixed_types, inlined, kernel
from themind.core.observation import OBSERVATION, observe, observe_count
from themind.core.records import PLAY, SACRIFICE, WAIT, Array, Game, Opening, Rules, everyone
from themind.core.rules import act, allow_actions, set_up

VIEW = OBSERVATION.dtype

# What `step_games` is asked to do.
TICK, DECIDE, LOOK = range(3)

# Short loops over a block that stays in the processor's cache beat one long loop over the batch.
BLOCK = 128


@kernel
def start_games(games: Array, all_rules: Array, openings: Array, views: Array) -> None:
    for index in range(len(games)):
        _start(games[index], all_rules[0], openings[0], views[index])


@fixed_types
@kernel
def first_out_of_range(values: Array, limits: Array) -> int:
    """The first place whose value is not in [0, limit), or -1. One or two limits take turns."""
    even, odd = limits[0], limits[-1]
    wrong = False
    for at in range(len(values)):  # no early exit, so that it runs on vectors
        wrong |= (values[at] < 0) | (values[at] >= (odd if at & 1 else even))
    if wrong:
        for at in range(len(values)):
            if not 0 <= values[at] < limits[at % len(limits)]:
                return at
    return -1


@fixed_types
@kernel
def step_games(task: int, first: int, end: int, arrays: tuple[Array, ...]) -> int:
    """Step games `first` to `end`, and return how many ended and started anew."""
    # `views` keeps each seat's observation as its silence began. `actions` is flat, with one entry
    # per seat for a tick and two for a decision.
    games, all_rules, views, actions = arrays[:4]
    observations, masks, statuses = arrays[4:7]
    # Games that end are listed here, from row `first` on. Where there is no room, they stay ended.
    final_games, final_observations = arrays[7:]

    rules = all_rules[0]
    shown = observations.reshape(-1).view(VIEW).reshape(views.shape)
    last_shown = final_observations.reshape(-1).view(VIEW).reshape((-1, rules.players))
    listed = np.empty(BLOCK, np.uint64)
    row = first
    for start in range(first, end, BLOCK):
        block = slice(start, min(start + BLOCK, end))
        block_games, block_views, block_statuses = games[block], views[block], statuses[block]

        events = 0
        if task == TICK:
            events = _tick(block_games, rules, actions[start * rules.players :], listed)
        elif task == DECIDE:
            events = _decide(block_games, rules, actions[start * rules.players * 2 :], listed)
        _happen_all(block_games, rules, block_views, block_statuses, listed[:events])

        endings = _report(block_games, rules, block_statuses, listed)
        for at in range(endings if len(final_games) else 0):
            final_games[row] = ended = start + np.int64(listed[at])
            _show(games[ended : ended + 1], rules, views[ended : ended + 1], last_shown[row:])
            _start(games[ended], rules, rules.opening, views[ended])
            row += 1

        _show(block_games, rules, block_views, shown[block])
        _mask(block_games, rules, masks[block])
    return row - first


@compiled
def _start(game: Game, rules: Rules, opening: Opening, views: Array) -> None:
    game.deals.state = bits(game.games)
    game.cycles = game.events = 0
    set_up(game, rules, opening)
    clocks.draw_tempos(game, rules)
    _begin_silence(game, rules, views)


@compiled
def _tick(games: Array, rules: Rules, actions: Array, listed: Array) -> int:
    """List the games whose event shows now, and return their number."""
    events, seat, players = 0, np.uint64(0), everyone(rules)
    for index in range(len(games)):
        game = games[index]
        game.cycles += 1
        for player in players:
            clocks.choose_on_tick(game, rules, player, actions[seat])
            seat += np.uint64(1)
        listed[events] = index
        events += clocks.end_tick(game, rules)
    return events


@compiled
def _decide(games: Array, rules: Rules, actions: Array, listed: Array) -> int:
    at = 0
    for index in range(len(games)):
        games[index].cycles += 1
        for player in everyone(rules):
            clocks.choose_ahead(games[index], rules, player, actions[at], actions[at + 1])
            at += 2
        listed[index] = index
    return len(games)


@compiled
def _happen_all(games: Array, rules: Rules, views: Array, statuses: Array, listed: Array) -> None:
    for index in range(len(games)):
        statuses[index].reward = 0
    for index in listed:
        statuses[index].reward = _happen(games[index], rules, views[index])


@inlined
def _happen(game: Game, rules: Rules, views: Array) -> float:
    """The earliest commitment becomes a table event. Return its reward."""
    silence = game.silence
    clocks.feel_silence(game, rules)
    game.events += 1
    reward = act(game, rules, silence.actor, silence.action) + rules.rewards.time * silence.due
    _begin_silence(game, rules, views)
    return reward


@inlined
def _begin_silence(game: Game, rules: Rules, views: Array) -> None:
    clocks.begin_silence(game, rules)
    allow_actions(game, rules)
    observe(game, rules, views)


@compiled
def _report(games: Array, rules: Rules, statuses: Array, listed: Array) -> int:
    """Fill in the statuses, list the games that have ended, and return their number."""
    endings, max_events, max_cycles = 0, rules.max_events, rules.max_cycles
    for index in range(len(games)):
        game, status = games[index], statuses[index]
        over = game.over > 0
        out_of_time = (game.events >= max_events) | (game.cycles >= max_cycles)
        status.level, status.lives, status.stars = game.level, game.lives, game.stars
        status.levels_cleared, status.mistakes = game.levels_cleared, game.mistakes
        status.flawed_levels, status.cards_played = game.flawed_levels, game.cards_played
        status.won, status.terminated, status.truncated = game.won, over, out_of_time & ~over
        if over | out_of_time:
            listed[endings] = index
            endings += 1
    return endings


@compiled
def _show(games: Array, rules: Rules, views: Array, shown: Array) -> None:
    players = everyone(rules)
    for index in range(len(games)):
        game = games[index]
        count = game.silence.count
        for player in players:
            shown[index, player] = views[index, player]
            observe_count(game.seats[player], count, shown[index, player])


@compiled
def _mask(games: Array, rules: Rules, masks: Array) -> None:
    players, sacrifice = everyone(rules), rules.sacrifice
    for index in range(len(games)):
        for player in players:
            seat = games[index].seats[player]
            free = 1 - seat.committed
            masks[index, player, WAIT] = True
            for action in range(PLAY, SACRIFICE):
                masks[index, player, action] = seat.may[action] & free
            if sacrifice:
                masks[index, player, SACRIFICE] = seat.may[SACRIFICE] & free
