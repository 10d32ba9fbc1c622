import os
import shutil
import tracemalloc

import numpy as np
import pytest

import themind
from support import DATA
from themind_agents import load_policy
from themind_agents.team import Team, seated
from themind_experiments.crossplay import crossplay
from themind_experiments.evaluation import cores, evaluate, games
from themind_experiments.evaluation.games import Job, results, results_of
from themind_experiments.terminal import show_crossplay
from themind_experiments.watching import record


def test_a_game_is_the_same_however_many_are_played():
    team, table = [load_policy("counter")] * 2, themind.Settings()
    few, many = results(team, table, 700, seed=0), results(team, table, 9000, seed=0)
    assert many["game"].tolist() == [*range(9000)]
    np.testing.assert_equal(few, many[:700])


def test_every_level_gets_a_clean_rate_even_if_no_game_reaches_it():
    result = evaluate("eager", 2000)
    first, last = result.per_level[0], result.per_level[-1]
    assert first.clean.low < 0.5 < first.clean.high and first.survival.value == 1
    assert (last.level, last.blind, last.survival.value, last.clean.value) == (12, True, 0, 0)
    assert sum(row.survival.value for row in result.per_level) == pytest.approx(result.levels.value)


def test_blind_mode_forgives_those_who_play_at_once():
    result = evaluate("eager", 5000, practice_games=0, players=4, mode="blind")
    assert result.levels.value == pytest.approx(4.05, abs=0.03)
    assert result.clean_levels.value < 0.06


def test_truncated_games_are_counted_and_reported():
    result = evaluate(lambda observation: (themind.STOP, 0), 3, max_signals=None, max_events=20)
    assert (result.truncated, result.levels.value, result.per_level[0].clean) == (3, 0, None)


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        evaluate("eager", games, practice_games=0, cores=1)
        return (tracemalloc.get_traced_memory()[1], tracemalloc.stop())[0]

    peak(10)
    assert peak(270_000) < 1.2 * peak(135_000)


def test_agents_on_ticks_and_on_decisions_share_a_table():
    result = evaluate(["expert", "random", "counter"], 20)
    assert (result.settings.players, result.name) == (3, "expert + random + counter")
    with pytest.raises(ValueError, match="table of 2, but players is 3"):
        evaluate(["expert", "counter"], 20, players=3)


def test_a_partner_brings_its_own_clock():
    table = seated([load_policy("counter"), load_policy("test1-drummer")], themind.Settings())
    assert table.clocks == [themind.CLOCKS["human"], themind.CLOCKS["steady"]]


def test_crossplay_seats_the_agent_once_among_its_partners():
    result = crossplay(["counter", "eager"], games=300, players=3, clock="perfect")
    levels = np.array(result.levels)[..., 0]
    assert levels[0, 0] == 24 and levels[1, 1] < levels[0, 1] + 0.2 and levels[0, 1] < levels[1, 0]


def test_the_order_of_seats_does_not_choose_the_game():
    team = ["adaptive-2p", "expert"]
    assert evaluate(team, 2).settings == evaluate(team[::-1], 2).settings


def test_the_clocks_that_were_played_are_reported():
    assert evaluate("test1-hasty", 2, clock="perfect").settings.clocks[0] == themind.CLOCKS["human"]


def one_batch(agent, table, games):
    """Levels cleared, from 512 tables that are stepped until every game has ended."""
    env = themind.BatchEnv(512, decisions=True, **dict(table))
    observations, _ = env.reset(0)
    team, playing, levels = Team([load_policy(agent)] * 2, 512, True, 0), np.arange(512), {}
    while playing.min() < games:
        observations, _, _, _, info = env.step(team.act(observations))
        ended = info["final_games"]
        levels |= zip(playing[ended], info["levels_cleared"][ended], strict=True)
        playing[ended] += 512
    return [levels[game] for game in range(games)]


def test_a_game_keeps_its_deals_however_the_work_is_cut_up():
    table = themind.Settings()
    played = results([load_policy("sync")] * 2, table, 7000, seed=0)
    assert played["levels_cleared"].tolist() == one_batch("sync", table, 7000)


def test_results_do_not_depend_on_the_cores(monkeypatch):
    monkeypatch.setattr(cores, "WORTH_FORKING", 0)
    monkeypatch.setattr(games, "free_cores", lambda: 3)
    jobs = [Job([load_policy(a)] * 2, themind.Settings(), 1100, 0) for a in ("strangers", "sync")]
    np.testing.assert_equal([*results_of(jobs)], [*results_of(jobs, cores=1)])


def test_long_work_goes_to_other_processes_in_order():
    def work(task, deadline):
        return (task, os.getpid()) if deadline == cores.NEVER or task == 0 else None

    tasks, processes = zip(*cores.spread(work, range(40), 2), strict=True)
    assert tasks == tuple(range(40)) and processes[0] == os.getpid() not in processes[1:]


@pytest.mark.parametrize("mode", ["campaign", "blind"])
@pytest.mark.parametrize("practice_games", [300, 1300])
def test_real_games_read_off_practice_games_are_the_real_games(mode, practice_games):
    team, table = [load_policy("sync")] * 2, themind.Settings(mode=mode, max_events=150)
    pieces = [*games.play([Job(team, table, 900, 0, practice_games)])]
    for practice, count in ((False, 900), (True, practice_games)):
        shared = np.concatenate([piece.results for piece in pieces if piece.practice == practice])
        np.testing.assert_equal(shared, results(team, table.but(practice=practice), count, 0))


CALLS = []


def noted_counter(observation):
    CALLS.append(None)
    return themind.PLAY, themind.decode(observation).gap


def test_no_agent_is_asked_about_a_game_that_does_not_count():
    policy = load_policy(noted_counter)
    for practice_games in (0, 10):
        table = themind.Settings(last_level=5, practice=practice_games > 0)
        events = results([load_policy("counter")] * 2, table, 10, 0)["cards_played"].sum()
        CALLS.clear()
        evaluate(policy, 10, practice_games=practice_games, last_level=5)
        assert len(CALLS) == 2 * events


def test_max_cycles_is_refused_where_it_would_count_ticks():
    assert evaluate("counter", 5, max_cycles=3).truncated == 5
    for play in (evaluate, crossplay, record):
        with pytest.raises(ValueError, match="max_cycles would count ticks here, because of rand"):
            play(["counter", "random"], max_cycles=3)


def test_crossplay_tells_agents_apart_and_reports_games_cut_short(capsys):
    agents = [lambda seen: (themind.STOP, 0), lambda seen: (themind.PLAY, 1)]
    result = crossplay(agents, games=4, max_signals=None, max_events=20)
    assert result.agents == result.partners == ["<lambda> #1", "<lambda> #2"]
    assert result.truncated[0][0] == 4 and result.truncated[1][1] == 0
    show_crossplay(result.to_json())
    assert "Games cut short, of 4" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:.*is unfinished")
def test_runs_of_one_name_are_labelled_by_their_paths(scratch):
    for folder in "ab":
        shutil.copytree(DATA / "run-format-1", f"{folder}/run")
    assert evaluate(["a/run", "b/run"], 2).name == "a/run + b/run"
    assert evaluate(["a/run", "a/run"], 2).name == "run"


def test_one_name_needs_no_list():
    result = crossplay("counter", "sync", games=2)
    assert (result.agents, result.partners) == (["counter"], ["sync"])
