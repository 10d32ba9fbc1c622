"""The benchmark's tables."""

import math
from collections.abc import Callable
from itertools import product

import pandas as pd

from themind import ENV_VERSION, MAX_LEVEL
from themind_agents.partners import FAMILIES, HELD_OUT
from themind_experiments.benchmark import suite
from themind_experiments.benchmark.entries import Entry, Scores
from themind_experiments.benchmark.reference import best_known
from themind_experiments.benchmark.sheets import MISSING, Sheet
from themind_experiments.benchmark.suite import CLOCKS, PLAYERS, SIGNALS, Cell
from themind_experiments.evaluation.statistics import Estimate, mean_of

ABOUT = (
    f"Suite version {suite.SUITE_VERSION}, environment version {ENV_VERSION}. "
    f"The suite has {suite.SELF_PLAY_GAMES:,} games for each setting of self-play, and "
    f"{suite.PARTNER_GAMES} for each pairing. "
    "± is the longer arm of a 95% interval, over the deals and any training seeds."
)
MINUTES = "In brackets, the minutes that a game takes at the table."
HEADLINES: dict[str, Callable[[Entry, int], Scores | None]] = {
    "Timing": lambda entry, n: entry.at(suite.campaign(n, 0)),
    "Timing, novice": lambda entry, n: entry.at(suite.campaign(n, 0, "novice")),
    "Conventions": lambda entry, n: entry.at(suite.campaign(n, SIGNALS)),
    "Cross-play": lambda entry, n: entry.at(suite.among_seeds(n, SIGNALS)),
    "Strangers": Entry.strangers,
    "Worst family": Entry.worst_family,
}
RANKED_BY = ("Strangers", "Timing", "Conventions", "Cross-play")


def every_sheet(entries: list[Entry]) -> list[Sheet]:
    """The leaderboards first. Tables in which no new entry has played are left out."""
    new = [entry for entry in entries if not entry.stored]
    played = {(cell.track, cell.players) for entry in new for cell in entry.scores}
    tracks, counts = {track for track, _ in played}, sorted({n for _, n in played})
    sheets = [leaderboard(entries, n) for n in counts]
    if len(entries) > 1:
        sheets += [differences(entry, entries) for entry in new]
    if suite.TIMING in tracks:
        sheets.append(self_play(entries, 0))
    if suite.CONVENTIONS in tracks:
        sheets.append(self_play(entries, SIGNALS))
    if tracks & {suite.TIMING, suite.CONVENTIONS}:
        sheets.append(blind_mode(entries))
    if suite.CROSS_PLAY in tracks:
        sheets.append(cross_play(entries))
    if suite.STRANGERS in tracks:
        sheets += [strangers(entries, n) for n in counts]
        sheets += [partners(entries, n) for n in counts]
    return sheets


def leaderboard(entries: list[Entry], players: int) -> Sheet:
    # By the hardest track that the first entry has played.
    played = [name for name in RANKED_BY if HEADLINES[name](entries[0], players)]
    ranked_by = (played or RANKED_BY)[0]

    def score(entry: Entry) -> float:
        scores = HEADLINES[ranked_by](entry, players)
        return scores.table.mean() if scores else 0

    rows = [
        [*_facts(entry), *(_timed(pick(entry, players)) for pick in HEADLINES.values())]
        for entry in sorted(entries, key=score, reverse=True)
    ]
    note = (
        "Levels cleared: of 24 in timing and conventions, and of 12 in cross-play (with signals) "
        f"and beside strangers. Ranked by {ranked_by.lower()}. {MINUTES}"
    )
    header = ["Agent", "Division", "Steps", "Seeds", *HEADLINES]
    return Sheet(f"Leaderboard, {players} players", note, header, rows, labels=4).filled()


def differences(entry: Entry, entries: list[Entry]) -> Sheet:
    rows = []
    for n, other in product(PLAYERS, entries):
        if other is not entry:
            leads = [_signed(pick(entry, n), pick(other, n)) for pick in HEADLINES.values()]
            rows.append([other.name, str(n), *leads])
    note = "Levels more than the other entry, compared on the deals that both have played."
    header = ["Against", "Players", *HEADLINES]
    return Sheet(f"{entry.name} against the others", note, header, rows, labels=2).filled()


def self_play(entries: list[Entry], max_signals: int) -> Sheet:
    columns = {
        f"{n}p, {clock}": suite.campaign(n, max_signals, clock)
        for clock, n in product(CLOCKS, PLAYERS)
    }
    title = "Conventions" if max_signals else "Timing"
    note = f"Levels cleared of 24, by players and clock, with {signals(max_signals)}. {MINUTES}"
    return _by_cell(title, note, entries, columns)


def blind_mode(entries: list[Entry]) -> Sheet:
    columns = {f"{n}p, {signals(s)}": suite.blind(n, s) for s, n in product((0, SIGNALS), PLAYERS)}
    note = f"Levels of 12 cleared without a mistake, with the cards face down. {MINUTES}"
    return _by_cell("Blind mode", note, entries, columns)


def cross_play(entries: list[Entry]) -> Sheet:
    rows = []
    for entry, max_signals, n in product(entries, (0, SIGNALS), PLAYERS):
        cell = suite.among_seeds(n, max_signals)
        own, mixed = entry.with_itself(cell), entry.at(cell)
        labels = [entry.name, str(len(entry.seeds)), str(max_signals), str(n)]
        rows.append([*labels, _timed(own), _timed(mixed), _signed(own, mixed)])
    header = ["Agent", "Seeds", "Signals", "Players", "With itself", "With other seeds", "Gap"]
    return Sheet("Cross-play", f"Levels cleared of 12. {MINUTES}", header, rows, labels=4).filled()


def strangers(entries: list[Entry], players: int) -> Sheet:
    best = {cell: known.levels for cell, known in best_known(entries).items()}
    rows = []
    for entry in entries:
        families = entry.families(players)
        share = entry.strangers(players, units=best) if best else None
        cells = [_short(families.get(family)) for family in FAMILIES]
        worst = _short(entry.worst_family(players))
        rows.append([entry.name, *cells, _timed(entry.strangers(players)), worst, _percent(share)])
    header = ["Agent", *map(str.capitalize, FAMILIES), "Mean", "Worst family", "Share of best"]
    note = f"Levels cleared of 12 beside each family of test partners. {MINUTES}"
    return Sheet(f"Strangers, {players} players", note, header, rows).filled()


def partners(entries: list[Entry], players: int) -> Sheet:
    best, new = best_known(entries), [entry for entry in entries if not entry.stored]
    rows = []
    for partner in HELD_OUT.values():
        known = best.get(cell := suite.beside(players, partner.name))
        row = [partner.name, partner.family]
        row += [known.agent, f"{known.levels:.2f}"] if known else [MISSING] * 2
        for scores in (entry.at(cell) for entry in new):
            share = scores.over(known.levels) if scores and known else None
            row += [_short(scores), _percent(share)]
        rows.append(row)
    header = ["Partner", "Family", "Best known from", "Best known"]
    header += [heading for entry in new for heading in (entry.name, "Share")]
    note = "Levels cleared of 12, and their share of the best known score."
    return Sheet(f"Each test partner, {players} players", note, header, rows, labels=3).filled()


def every_setting(games: pd.DataFrame) -> Sheet:
    """Means of all that the games recorded. Cross-play has a table of its own."""
    games = games[games["partner"] != suite.SEEDS]
    rows = [
        [agent, *map(str, key), *_means(own, Cell(*key))]
        for (*key, agent), own in games.groupby([*Cell._fields, "agent"], sort=False)
    ]
    header = ["Agent", "Players", "Mode", "Clock", "Signals", "Partner", "Win rate", "Levels"]
    header += ["Clean levels", "Mistakes", "Minutes", "Games cut short", "Unreadable replies"]
    return Sheet(
        "Every setting", "Means over the games of each setting.", header, rows, labels=6
    ).filled()


def caveats(games: pd.DataFrame) -> list[str]:
    """What a reader must know before trusting these scores."""
    found = []
    played = games.groupby(list(Cell._fields))["game"].nunique()
    if any(count != Cell(*cell).games for cell, count in played.items()):
        names = ", ".join(games["agent"].unique())
        found.append(f"{names} played {played.max():,} games in each setting instead.")
    if 0 < games["family"].nunique() < len(FAMILIES):
        found.append("The learned test partners were left out: they need the sb3 extra.")
    totals = games.groupby("agent", sort=False)[["truncated", "unreadable", "replies"]].sum()
    for agent, cut, unreadable, replies in totals.itertuples():
        if cut:
            found.append(f"{agent}: {cut:,} games were cut short, and count as far as they got.")
        if unreadable:
            found.append(f"{agent}: {unreadable / replies:.1%} of its replies could not be read.")
    return found


def signals(count: int) -> str:
    return f"{count or 'no'} signals"


def amount(steps: int | None) -> str:
    if steps is None:
        return MISSING
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if steps >= size:
            decimals = 1 if steps < 100 * size else 0
            return f"{steps / size:.{decimals}f}{suffix}"
    return str(steps)


def _by_cell(title: str, note: str, entries: list[Entry], columns: dict[str, Cell]) -> Sheet:
    rows = [
        [e.name, amount(e.steps), *(_timed(e.at(c)) for c in columns.values())] for e in entries
    ]
    return Sheet(title, note, ["Agent", "Steps", *columns], rows, labels=2).filled()


def _means(games: pd.DataFrame, cell: Cell) -> list[str]:
    def mean(column: str, most: float = math.inf) -> Estimate:
        return mean_of(games[column].to_numpy(float).reshape(games["run"].nunique(), -1), most)

    replies = games["replies"].sum()
    return [
        mean("won", 1).percent(),
        mean("levels_cleared", cell.levels).short(),
        mean("clean_levels", cell.levels).short(),
        mean("mistakes").short(),
        f"{games['minutes'].mean():.1f}",
        str(games["truncated"].sum() or MISSING),
        f"{games['unreadable'].sum() / replies:.1%}" if replies else MISSING,
    ]


def _facts(entry: Entry) -> list[str]:
    seeds = MISSING if entry.steps is None and len(entry.seeds) == 1 else str(len(entry.seeds))
    return [entry.name, entry.division, amount(entry.steps), seeds]


def _short(scores: Scores | None) -> str:
    return scores.estimate().short() if scores else MISSING


def _timed(scores: Scores | None) -> str:
    return f"{_short(scores)} ({scores.minutes:.0f})" if scores else MISSING


def _signed(ours: Scores | None, theirs: Scores | None) -> str:
    if not ours or not theirs:
        return MISSING
    lead = ours.less(theirs)
    return f"+{lead.short()}" if lead.value >= 0 else lead.short()


def _percent(shares: Scores | None) -> str:
    if not shares:
        return MISSING
    share = mean_of(shares.table * MAX_LEVEL)  # the interval thinks in whole levels
    value, low, high = (100 * part / MAX_LEVEL for part in share)
    return f"{value:.0f}% ±{max(value - low, high - value):.0f}"
