"""The phases of a step. Each is a short loop over a block of games, or over a list of some."""

from typing import NamedTuple

import numpy as np

from themind.core import clocks
from themind.core.chance import bits
from themind.core.jit import compiled, inlined
from themind.core.observation import observe, observe_count
from themind.core.records import (
    PLAY,
    SACRIFICE,
    WAIT,
    Array,
    Game,
    Opening,
    Rules,
    Status,
    everyone,
)
from themind.core.rules import act, allow_actions, set_up


class Rows(NamedTuple):
    """Each has one row per game. Views are observations, as records."""

    games: Array
    views: Array
    masks: Array
    statuses: Array


class Finals(NamedTuple):
    """Room for the games that end in a step and start anew. `games` may have none."""

    indices: Array
    views: Array
    games: Array


@compiled
def start(game: Game, rules: Rules, opening: Opening, views: Array) -> None:
    game.deals.state = bits(game.games)
    game.cycles, game.events, game.time = 0, 0, 0.0
    set_up(game, rules, opening)
    clocks.draw_tempos(game, rules)
    _begin_silence(game, rules, views)


@compiled
def restart(rows: Rows, rules: Rules, ended: Array, finals: Finals, first: int) -> None:
    """Keep these games' endings in `finals`, from row `first` on, and start them anew."""
    games, views = rows.games, rows.views
    for at in range(len(ended)):
        index, row = ended[at], first + at
        for player in everyone(rules):
            finals.views[row, player] = views[index, player]
        if len(finals.games):
            finals.games[row] = games[index]
        start(games[index], rules, rules.opening, views[index])
    show(rows, rules, ended)


@compiled
def count_on(rows: Rows, rules: Rules, actions: Array, busy: Array) -> int:
    """Tick the games in which everyone just counts. List the others, and return their number."""
    games, views, _, statuses = rows
    players, seats = everyone(rules), np.uint64(rules.players)
    first, one = np.uint64(0), np.uint64(1)  # Numba tests a signed index for wrapping round
    for index in range(len(games)):
        game, status = games[index], statuses[index]
        last = first + seats - one  # the first two seats and the last two are all of them
        moves = actions[first] | actions[first + one] | actions[last - one] | actions[last]
        quiet = (moves == WAIT) & (game.silence.count < status.quiet_until)
        # Sums, because the processor could not predict a branch here.
        game.cycles += quiet
        game.silence.steps += quiet
        game.silence.count += quiet
        count = game.silence.count
        for player in players:
            observe_count(game.seats[player], count, views[index, player])
        status.reward = 0
        busy[index] = not quiet
        first += seats
    return _list_marked(busy, len(games))


@inlined
def _list_marked(marks: Array, length: int) -> int:
    """Turn marks into a list of their places. Listing as it went would stall the loop above."""
    listed = np.uint64(0)
    for index in range(length):
        marked = marks[index]
        marks[listed] = index
        listed += marked
    return int(listed)


@compiled
def still_going(rows: Rows, busy: Array) -> int:
    """Drop from the list the games that have ended, and return how many are left."""
    listed = 0
    for index in busy:
        busy[listed] = index
        listed += not _has_ended(rows.statuses[index])
    return listed


@compiled
def tick(rows: Rows, rules: Rules, actions: Array, busy: Array, events: Array) -> int:
    """List the games whose event shows now, and return their number."""
    listed, players, seats = np.uint64(0), everyone(rules), np.uint64(rules.players)
    for index in busy:
        game = rows.games[index]
        game.cycles += 1
        for player in players:
            clocks.choose_on_tick(game, rules, player, actions[index * seats + np.uint64(player)])
        events[listed] = index
        listed += np.uint64(clocks.end_tick(game, rules))
    return int(listed)


@compiled
def decide(rows: Rows, rules: Rules, actions: Array, restarts: bool, events: Array) -> int:
    """Every game in play gets an event. List them, and return their number."""
    listed = 0
    for index in range(len(rows.games)):
        game, status = rows.games[index], rows.statuses[index]
        status.reward = 0
        if restarts or not _has_ended(status):
            game.cycles += 1
            for player in everyone(rules):
                at = 2 * (index * rules.players + player)
                clocks.choose_ahead(game, rules, player, actions[at], actions[at + 1])
            events[listed] = index
            listed += 1
    return listed


@compiled
def happen(rows: Rows, rules: Rules, events: Array) -> None:
    games, views, _, statuses = rows
    for index in events:
        statuses[index].reward = _carry_out(games[index], rules, views[index])


@inlined
def _carry_out(game: Game, rules: Rules, views: Array) -> float:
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


@inlined
def report(game: Game, rules: Rules, status: Status) -> bool:
    """Fill in the status, and return whether the game has ended."""
    over = game.over > 0
    out_of_time = (game.events >= rules.max_events) | (game.cycles >= rules.max_cycles)
    status.level, status.lives, status.stars = game.level, game.lives, game.stars
    status.levels_cleared, status.mistakes = game.levels_cleared, game.mistakes
    status.flawed_levels, status.cards_played = game.flawed_levels, game.cards_played
    status.time = game.time
    status.won, status.terminated, status.truncated = game.won, over, out_of_time & (not over)
    status.quiet_until = 0
    return over | out_of_time


@inlined
def _has_ended(status: Status) -> bool:
    return status.terminated | status.truncated


@compiled
def report_all(rows: Rows, rules: Rules, busy: Array, ended: Array, ticking: bool) -> int:
    """List the games that have ended, and return their number."""
    listed = np.uint64(0)
    for index in busy:
        game, status = rows.games[index], rows.statuses[index]
        over = report(game, rules, status)
        if ticking:
            status.quiet_until = clocks.quiet_until(game, rules) * (not over)
        ended[listed] = index
        listed += np.uint64(over)
    return int(listed)


@compiled
def report_anew(rows: Rows, rules: Rules) -> None:
    """A game that has just started anew still has the status of the one before."""
    for index in range(len(rows.games)):
        if _has_ended(rows.statuses[index]):
            report(rows.games[index], rules, rows.statuses[index])


@compiled
def show(rows: Rows, rules: Rules, listed: Array) -> None:
    """Write the counts and the masks."""
    games, views, masks, _ = rows
    players, sacrifice = everyone(rules), rules.sacrifice
    for index in listed:
        game = games[index]
        for player in players:
            seat = game.seats[player]
            observe_count(seat, game.silence.count, views[index, player])
            views[index, player].committed = seat.committed
            free = 1 - seat.committed
            masks[index, player, WAIT] = True
            for action in range(PLAY, SACRIFICE):
                masks[index, player, action] = seat.may[action] & free
            if sacrifice:
                masks[index, player, SACRIFICE] = seat.may[SACRIFICE] & free


@compiled
def copy(values: Array, copies: Array) -> None:
    for at in range(len(values)):
        copies[at] = values[at]
