"""The entry points under every interface: start games, and step them.

They keep each game's observations, masks and status up to date in place. Most ticks change
nothing but the counts, so a step first lists the few games in which more happens.
"""

from typing import NamedTuple

import numpy as np

from themind.core import phases
from themind.core.jit import fixed_types, kernel
from themind.core.observation import OBSERVATION, observe
from themind.core.phases import Finals, Rows
from themind.core.records import Array
from themind.core.rules import allow_actions

VIEW = OBSERVATION.dtype

# What `step_games` is asked to do.
TICK, DECIDE, LOOK = range(3)

# Short loops over a block that stays in the processor's cache beat one long loop over the batch.
BLOCK = 256

Arrays = tuple[Array, Rows, Finals]  # the first holds the rules
Copies = tuple[Array, Array, Array]  # of the observations, the masks and the statuses


class Span(NamedTuple):
    """The games that one thread steps."""

    first: int
    end: int
    restarted: Array  # one number: how many of them the last step started anew


@fixed_types
@kernel
def start_games(which: Array, all_rules: Array, openings: Array, rows: Rows) -> None:
    games, views, _, statuses = rows
    rules = all_rules[0]
    for index in which:
        phases.start(games[index], rules, openings[0], views[index])
        phases.report(games[index], rules, statuses[index])
    phases.show(rows, rules, which)


@kernel
def resume_games(which: Array, all_rules: Array, rows: Rows) -> None:
    """Work out all that follows from the games' records."""
    games, views, _, statuses = rows
    rules = all_rules[0]
    for index in which:
        allow_actions(games[index], rules)
        observe(games[index], rules, views[index])
        phases.report(games[index], rules, statuses[index])
    phases.show(rows, rules, which)


@fixed_types
@kernel
def first_out_of_range(values: Array, even: int, odd: int) -> int:
    """The first place whose value is not in [0, limit), or -1. The two limits take turns."""
    wrong = False
    for at in range(len(values)):  # no early exit, so that it runs on vectors
        wrong |= (values[at] < 0) | (values[at] >= (odd if at & 1 else even))
    if wrong:
        for at in range(len(values)):
            if not 0 <= values[at] < (odd if at & 1 else even):
                return at
    return -1


@fixed_types
@kernel
def step_games(task: int, span: Span, actions: Array, copies: Copies, arrays: Arrays) -> None:
    """`actions` is flat, with one entry per seat for a tick and two for a decision.

    Games that end start anew, and are listed in the finals from row `span.first` on. Where those
    have no room, ended games stay as they are. `copies` are filled in if they have room.
    """
    all_rules, (games, views, masks, statuses), finals = arrays
    copied_observations, copied_masks, copied_statuses = copies
    rules, restarts = all_rules[0], len(finals.indices) > 0
    lists = np.empty((3, BLOCK), np.uint64)
    row = span.first
    for start in range(span.first, span.end, BLOCK):
        block = slice(start, min(start + BLOCK, span.end))
        rows = Rows(games[block], views[block], masks[block], statuses[block])
        busy, events, ended = lists[0], lists[1], lists[2]
        if task == TICK:
            chosen = actions[start * rules.players :]
            busy = busy[: phases.count_on(rows, rules, chosen, busy)]
            busy = busy if restarts else busy[: phases.still_going(rows, busy)]
            events = events[: phases.tick(rows, rules, chosen, busy, events)]
        elif task == DECIDE:
            chosen = actions[start * rules.players * 2 :]
            busy = events = busy[: phases.decide(rows, rules, chosen, restarts, busy)]
        else:
            phases.report_anew(rows, rules)
            busy = events = busy[:0]
        phases.happen(rows, rules, events)
        phases.show(rows, rules, busy)
        ended = ended[: phases.report_all(rows, rules, busy, ended, task == TICK)]
        if restarts:
            phases.restart(rows, rules, ended, finals, row)
            for index in ended:
                finals.indices[row] = start + np.int64(index)
                row += 1
        if len(copied_statuses):
            phases.copy(rows.views.ravel(), copied_observations[block].ravel().view(VIEW))
            phases.copy(rows.masks.ravel(), copied_masks[block].ravel())
            phases.copy(rows.statuses, copied_statuses[block])
    span.restarted[0] = row - span.first
