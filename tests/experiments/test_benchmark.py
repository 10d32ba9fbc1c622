import csv
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import themind
from support import TINY_PPO
from themind_agents import Counting, Style, load_policy
from themind_agents.partners import FAMILIES, HELD_OUT
from themind_experiments.benchmark import (
    SUITE,
    SUITE_VERSION,
    Cell,
    Entry,
    benchmark,
    entries_of,
    pictures,
    playing,
    reference,
    save,
    specialists,
    stored_entries,
    suite,
    tables,
)
from themind_experiments.cli import themind as cli
from themind_experiments.evaluation import evaluate
from themind_experiments.evaluation.games import results
from themind_experiments.training import make_trainer, train
from themind_experiments.training.config import load_config

NAMES = ["<b>x</b>", "=1+1", "$a_$ | [red]\x1b[2J"]


def counter(name, pace=1):
    return Counting([Style(pace=pace)], name)


def run(*arguments):
    return CliRunner().invoke(cli, ["benchmark", *map(str, arguments)], catch_exceptions=False)


def rows(sheet):
    return {row[0]: dict(zip(sheet.header, row, strict=True)) for row in sheet.rows}


def made_up(name, scores, stored=False):
    minutes = {cell: np.ones(table.shape[:-1]) for cell, table in scores.items()}
    return Entry(name, "raw", 0, [0], scores, minutes, stored=stored)


@pytest.fixture(scope="module")
def games():
    agents = [counter(name, pace) for name, pace in zip(NAMES, (1, 1, 2), strict=True)]
    return benchmark(agents, games=10, players=[2], cores=1)


@pytest.fixture(scope="module")
def saved(games, tmp_path_factory):
    return save(games, tmp_path_factory.mktemp("report"))


@pytest.fixture
def no_games(monkeypatch):
    monkeypatch.setattr(playing, "results_of", lambda *_: pytest.fail("a game was played"))


def test_one_tidy_row_per_game(saved):
    games = pd.read_csv(saved / "games.csv")
    assert len(games) == 3 * (6 + len(HELD_OUT)) * 10
    assert not games.duplicated(["agent", *Cell._fields, "game"]).any()
    assert set(games["track"]) == {"timing", "conventions", "strangers"}


def test_every_output_carries_the_version(saved):
    assert set(pd.read_csv(saved / "games.csv")["suite_version"]) == {SUITE_VERSION}
    for name in ("leaderboard.md", "leaderboard.tex", "report.html"):
        assert f"Suite version {SUITE_VERSION}" in (saved / name).read_text()


def test_every_report_says_how_many_games_were_played(saved, games, monkeypatch):
    for name in ("leaderboard.md", "leaderboard.tex", "report.html"):
        assert "played 10 games in each setting instead" in (saved / name).read_text()
    monkeypatch.setattr(Cell, "games", 10)
    assert not tables.caveats(games)


@pytest.mark.parametrize("track", ["strangers", "timing"])
def test_the_leaderboard_is_ranked_by_a_track_that_was_played(games, track):
    entries = reference.with_stored(entries_of(games[games["track"] == track]))
    board = tables.leaderboard(entries, 2)
    scores = [float(row[track.title()].split()[0]) for row in rows(board).values()]
    assert scores == sorted(scores, reverse=True) and f"Ranked by {track}" in board.note


def test_training_on_a_test_partner_marks_the_run_and_those_that_start_from_it(scratch):
    clean = train("quickstart", "clean", TINY_PPO | {"ppo.partners": ["strangers"]}, True)
    with pytest.warns(UserWarning, match="test partners"):
        met = train("quickstart", "met", TINY_PPO | {"ppo.partners": ["Test1-slow"]}, True)
    by_path = {"ppo.partners": [str(specialists.WEIGHTS / "test2-mappo-silent.safetensors")]}
    assert make_trainer(load_config("quickstart", TINY_PPO | by_path)).met_test_partners
    with pytest.warns(UserWarning, match="test partners"):
        heir = train("quickstart", "heir", TINY_PPO | {"init_from": "met"}, True)

    def labels(seeds_of):
        runs = [clean.path, met.path, heir.path]
        return [*benchmark(runs, 2, seeds_of, tracks=["timing"], players=[2])["agent"].unique()]

    mark = " (trained on test partners)"
    assert labels(None) == ["clean", "met" + mark, "heir" + mark]
    assert labels("method") == ["method" + mark]


def test_a_track_alone_scores_as_evaluate_does():
    (entry,) = entries_of(benchmark(["sync"], 50, tracks=["timing"], players=[3]))
    assert {(cell.track, cell.players) for cell in entry.scores} == {("timing", 3)}
    game = {"players": 3, "max_signals": 0}
    novice = evaluate("sync", 50, suite.SEED, 0, clock="novice", **game).levels
    assert entry.at(suite.campaign(3, 0, "novice")).estimate() == pytest.approx(novice)
    blind = evaluate("sync", 50, suite.SEED, 0, mode="blind", **game).clean_levels
    assert entry.at(suite.blind(3, 0)).estimate() == pytest.approx(blind)


def test_table_time_is_in_minutes_at_four_counts_a_second(games):
    env = themind.BatchEnv(1, decisions=True, max_signals=0)
    policy, (seen, _), over = counter("c"), env.reset(suite.SEED), [False]
    memory = policy.memory(2)
    while not over[0]:
        seen, _, over, _, info = env.step(policy.act(seen[0], memory, None)[None])
    assert games["minutes"][0] == pytest.approx(info["time"][0] / 4 / 60, abs=0.01)


def test_entries_are_compared_deal_by_deal_with_stored_ones(games):
    entries = reference.with_stored(entries_of(games))
    against = rows(tables.differences(entries[0], entries))
    for twin in ("=1+1", "counter"):  # played now, and stored with a hundred times the games
        assert {against[twin][key][:5] for key in ("Timing", "Conventions")} == {"+0.00"}
    assert float(against["expert"]["Timing"].split()[0]) < -5


@pytest.mark.parametrize("name", ["sync", "expert-novice"])
def test_the_stored_results_are_what_the_suite_gives(name):
    (entry,), policy = [e for e in stored_entries() if e.name == name], load_policy(name)
    assert set(entry.scores) == {cell for cell in SUITE if cell.track != "cross-play"}
    for cell in (suite.campaign(3, 0, "novice"), suite.beside(2, "test2-switcher")):
        partner = policy if cell.partner == "self" else load_policy(cell.partner)
        played = results(*playing.job_for(cell, policy, partner, 100)[:4])["levels_cleared"]
        assert np.mean(played == entry.scores[cell][0, :100]) > 0.95  # rounding may differ


def test_an_entry_is_stored_replaced_and_read_back_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(reference, "FOLDER", tmp_path)
    monkeypatch.setattr(suite, "PARTNER_GAMES", 20)
    options = ("--seeds-of", "pair", "--track", "cross-play", "--players", 2, "--steps", 7)
    for agents in (("eager", "eager"), ("counter", "sync", "eager")):
        run(*agents, *options, "--store", "by hand")
    (entry,), cell = stored_entries(), suite.among_seeds(2, 3)
    (fresh,) = entries_of(benchmark(agents, None, "pair", tracks=["cross-play"], players=[2]))
    assert (entry.name, entry.steps, entry.made_by, len(entry.seeds)) == ("pair", 7, "by hand", 3)
    assert entry.scores[cell].tolist() == fresh.scores[cell].tolist()


def test_cross_play_seats_seeds_with_each_other():
    seeds = [counter(f"seed {pace}", pace) for pace in (0.4, 1.3, 4)]
    (entry,) = entries_of(benchmark(seeds, 200, "paces", tracks=["cross-play"], players=[2]))
    cell = suite.among_seeds(2, 0)
    pair = evaluate([seeds[0], seeds[2]], 200, suite.SEED, 0, mode="normal", max_signals=0)
    assert entry.scores[cell][0, 2].mean() == pytest.approx(pair.levels.value)
    means = entry.scores[cell].mean(axis=2)
    gap = means.trace() / 3 - (means.sum() - means.trace()) / 6
    assert gap > 1 and rows(tables.cross_play([entry]))["paces"]["Gap"].startswith("+")
    assert entry.with_itself(cell).less(entry.at(cell)).value == pytest.approx(gap)


@pytest.mark.parametrize("seeds", [3, 5])
def test_the_interval_of_cross_play_covers(seeds):
    rng, cell, covered = np.random.default_rng(0), suite.among_seeds(2, 0), []
    for _ in range(400):
        skill = rng.normal(0, 0.5, seeds)
        table = 6 + (skill[:, None] + skill)[..., None] + rng.normal(size=(seeds, seeds, 100))
        _, low, high = made_up("method", {cell: table}).at(cell).estimate()
        covered.append(low < 6 < high)
    assert 0.93 <= np.mean(covered) < 0.995


def test_families_count_the_same_and_the_worst_is_reported(monkeypatch):
    levels = dict(zip(FAMILIES, (2, 4, 6, 8, 10), strict=True))
    scores = {
        suite.beside(2, p.name): np.full((1, 99), levels[p.family]) for p in HELD_OUT.values()
    }
    tuned = {name: {"levels": {"origin": [5] * 3, "specialist": [8] * 3}} for name in HELD_OUT}
    monkeypatch.setattr(reference, "specialists", lambda: tuned)
    row = rows(tables.strangers([made_up("new", scores)], 2))["new"]
    assert [row[key][:4] for key in ("Mean", "Worst family", "Share of best")] == [
        "6.00",
        "2.00",
        "75% ",
    ]
    best = reference.best_known([made_up("ours", scores, stored=True)])
    assert {best[cell] for cell in scores} >= {(8, "specialist"), (10, "ours")}


def test_without_torch_the_scripts_are_played_but_give_no_strangers_score(monkeypatch):
    monkeypatch.setattr(playing, "LEARNERS_NEED", ["no_such_library"])
    games = benchmark(["eager"], 2, players=[2])
    header = tables.strangers(entries_of(games), 2).header
    assert header == ["Agent", "Counters", "Other scripts", "Novices"]
    assert "sb3 extra" in tables.caveats(games)[1]


def test_an_entry_tells_or_declares_its_division():
    def facts(agent, **declared):
        games = benchmark([agent], 2, tracks=["timing"], players=[2], **declared)
        return tables.leaderboard(entries_of(games), 2).rows[0][1:3]

    def hasty(observation):
        return themind.PLAY, 0

    assert facts("eager") == ["built-in", "-"]
    assert facts(hasty) == ["unstated", "-"]
    assert facts(hasty, division="raw", steps=2_500_000) == ["raw", "2.5M"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--out", "file/report"), "cannot write to file/report"),
        (("--out", "file"), "already in use"),
        (("--track", "timming"), "timing"),
        (("--track", "cross-play"), "several seeds"),
        (("--players", 5), "2, 3 or 4"),
        (("--division", "raw"), "cannot enter as raw"),
        (("--games", 1), "from 2"),
        (("--store", "", "--games", 5), "own numbers"),
    ],
)
def test_what_cannot_work_is_refused_before_any_game(arguments, message, scratch, no_games):
    (scratch / "file").touch()
    with pytest.raises(ValueError, match=message):
        run("counter", *arguments)
    assert not list(scratch.glob("reports/*"))


def test_a_costly_agent_needs_a_number_of_games(no_games):
    agent = counter("language model")
    agent.costly = True
    with pytest.raises(ValueError, match="--games"):
        benchmark([agent])


def test_one_name_needs_no_list():
    games = benchmark("eager", 2, tracks="timing", players=[2])
    assert {*games["agent"]} == {"eager"} and {*games["track"]} == {"timing"}


def test_an_agent_given_twice_is_numbered():
    games = benchmark(["sync", "eager", "eager"], 2, tracks=["timing"], players=[2])
    assert games["run"].unique().tolist() == ["sync", "eager #1", "eager #2"]


def test_a_misspelt_track_is_not_drawn_as_another(games):
    with pytest.raises(ValueError, match="did you mean 'strangers'"):
        pictures.track("stranger", entries_of(games))


def test_names_stay_text(saved):
    with (saved / "games.csv").open(newline="") as file:
        assert {row["agent"] for row in csv.DictReader(file)} >= {"'=1+1", "<b>x</b>"}
    texts = {path.suffix: path.read_text() for path in saved.iterdir()}
    assert not any("\x1b" in text for text in texts.values())
    assert "<b>" not in texts[".html"] and "&lt;b&gt;x&lt;/b&gt;" in texts[".html"]
    assert r"\<b\>x\</b\>" in texts[".md"]
    assert r"\$a\_\$ \textbar{} {[}red{]}\textbackslash{}x1b" in texts[".tex"]


def test_a_report_is_never_overwritten(games, saved):
    with pytest.raises(ValueError, match="already in use"):
        save(games, saved)


@pytest.mark.system
def test_the_report_opens_on_pictures_and_folds_its_long_tables(saved):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        (page := browser.new_page()).goto((saved / "report.html").as_uri())
        shown = page.locator("img:visible, table:visible")
        assert shown.evaluate_all("all => all.map(e => e.tagName)") == [*["IMG"] * 3, "TABLE"]
        assert "<b>x</b>" in page.locator("tr.new td:first-child:visible").all_inner_texts()
        page.get_by_text("Every setting", exact=True).click()
        assert page.locator("table:visible").count() == 2 and not page.locator("b").count()
        browser.close()


@pytest.mark.system
def test_a_specialist_trains_on_from_the_best_agent_beside_its_partner(monkeypatch):
    monkeypatch.setattr(specialists, "ORIGINS", ("learned-2p", "adaptive-2p"))
    found = specialists.specialise("test1-slow", steps=16_384)
    assert (found["origin"], found["steps"]) == ("adaptive-2p", 16_384)
    before, after = found["levels"]["adaptive-2p"], found["levels"]["specialist"]
    assert before != after and after[0] > 7
