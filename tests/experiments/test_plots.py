import io

import numpy as np
import pytest
from PIL import Image

from support import DATA, python
from themind.rendering import counts, image
from themind_agents import load
from themind_experiments import plots
from themind_experiments.crossplay import crossplay
from themind_experiments.evaluation import evaluate
from themind_experiments.traces import trace
from themind_experiments.watching import animation, record, save_counting_gif, save_gif


def lines(figure, panel=0):
    figure.savefig(io.BytesIO(), dpi=40)
    return figure.axes[panel].get_lines()


def test_a_plot_takes_one_result_or_labelled_ones():
    result, run = evaluate("counter", 20), DATA / "run-format-1"
    for figure, label in (
        (plots.survival(result), "counter"),
        (plots.survival({"mine": result}), "mine"),
        (plots.learning_curves(run), str(run)),
        (plots.learning_curves([run]), str(run)),
        (plots.wait_against_gap(trace("counter", 60)), "the team"),
    ):
        assert [line.get_label() for line in lines(figure)] == [label]


def test_survival_and_clean_rates():
    result = evaluate("counter", 200)
    assert list(lines(plots.survival([result]))[0].get_ydata()) == [
        row.survival.value for row in result.per_level
    ]
    assert list(lines(plots.clean_rate([result]), panel=1)[0].get_ydata()) == [
        row.clean.value for row in result.per_level[12:]
    ]


def test_a_counter_waits_its_gap_and_never_falls_into_step():
    traces = {"counter": trace("counter", 200, practice=True, last_level=4)}
    [waits] = lines(plots.wait_against_gap(traces))
    assert list(waits.get_xdata()) == list(waits.get_ydata())
    [apart] = lines(plots.tempo_convergence(traces, silences=20))
    assert min(apart.get_ydata()) > 0.3


def test_scores_fall_with_noise():
    results = [evaluate("counter", 100, clock={"tempo": 0, "weber": w}) for w in (0.2, 0.02)]
    [line] = lines(plots.score_against_noise(results))
    assert list(line.get_xdata()) == [0.02, 0.2] and line.get_ydata()[0] > line.get_ydata()[1]


def test_learning_curves():
    [line] = lines(plots.learning_curves({"$a_$": [DATA / "run-format-1"] * 2}))
    assert list(line.get_xdata()) == [512]
    with pytest.raises(ValueError, match="without nothing"):
        plots.learning_curves({"a": [DATA / "run-format-1"]}, "nothing")
    with pytest.raises(ValueError, match="without step;"):
        plots.learning_curves({"a": [DATA / "run-format-1"]}, x="step")


def test_one_run_needs_no_list():
    assert len(lines(plots.learning_curves({"a": str(DATA / "run-format-1")}))) == 1


def test_the_crossplay_matrix_prints_its_scores():
    figure = plots.crossplay_matrix(crossplay(["counter", "eager"], games=20, clock="perfect"))
    assert figure.axes[0].texts[0].get_text() == "24.0"


def test_a_timeline_marks_every_card_and_stop():
    replay = record("expert", last_level=2, mode="normal")
    labels = [line.get_label() for line in lines(plots.timeline(replay))]
    kinds = [event.kind for event in replay.events]
    assert labels.count("player_0") + labels.count("player_1") == kinds.count("card")
    assert labels.count("stop") == kinds.count("stop") > 0


def test_an_outside_agent_is_seen_to_fall_into_step():
    class Outsider:
        def __init__(self):
            self.act = load("sync").decide

    [apart] = lines(plots.tempo_convergence({"": trace(Outsider, 40, practice=True, last_level=5)}))
    assert apart.get_ydata()[0] > 0.3 and apart.get_ydata()[-1] < 0.15


def test_results_of_different_settings_get_different_lines():
    results = [
        evaluate("counter", 20, players=players, clock={"weber": weber})
        for players in (2, 3)
        for weber in (0.1, 0.3)
    ]
    drawn = {
        line.get_label(): [*line.get_xdata()] for line in lines(plots.score_against_noise(results))
    }
    assert drawn == {"counter, players=2": [0.1, 0.3], "counter, players=3": [0.1, 0.3]}
    assert len({line.get_label() for line in lines(plots.survival(results * 2))}) == 8
    with pytest.raises(ValueError, match="should each have another weber"):
        plots.score_against_noise(results * 2)


def test_a_learning_curve_of_equal_seeds_keeps_the_noise_of_its_checks():
    figure = plots.learning_curves({"a": [DATA / "run-format-1"] * 3})
    assert np.ptp(figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]) > 0.5
    assert "95% intervals" in figure.get_supxlabel() and "of 6" in figure.axes[0].get_ylabel()


def test_every_frame_of_a_gif_shows_its_event(scratch):
    replay = record("expert", last_level=2)
    save_gif(replay, "game.gif")
    with Image.open("game.gif") as gif:
        for at, event in enumerate(replay.events):
            gif.seek(at)
            drawn = image.indexed(image.draw(event)).convert("RGB")
            np.testing.assert_equal(np.array(gif.convert("RGB")), np.array(drawn))
        assert gif.info["loop"] == 0


@pytest.mark.system
def test_a_long_gif_takes_little_memory(scratch):
    grown = python("""
from resource import RUSAGE_SELF, getrusage
from themind_experiments.watching import record, save_gif
save_gif(record("eager"), "short.gif")
before = getrusage(RUSAGE_SELF).ru_maxrss
save_gif(record(lambda seen: (2, 1), max_signals=None, max_events=1000), "long.gif")
print(getrusage(RUSAGE_SELF).ru_maxrss - before)
""")
    assert int(grown) < 50_000  # kilobytes; all frames at once take 260,000


def test_the_counting_animation_shows_counts_running_at_their_own_speeds(scratch):
    scene, plans = Image.new("RGB", (720, 10)), [counts.Plan(1, 99, rate) for rate in (1, 2)]
    picture = np.array(counts.beneath(scene, plans, time=20.5, length=24))
    rows = picture[[54, 54 + counts.ROW], : counts.LAST_BEAT, 0] > 200
    assert (np.diff(rows.astype(int)) == 1).sum(axis=1).tolist() == [20, 10]

    game = {"mode": "normal", "last_level": 1}
    save_counting_gif("counter", "counts.gif", speed=4, **game)
    with Image.open("counts.gif") as gif:
        assert gif.n_frames == len([*animation.counting_frames("counter", 0, 4, **game)]) > 4


@pytest.mark.parametrize("name", ["sync", "expert", "learned-2p"])
def test_partners_find_each_others_tempo(name):
    silences = trace(name, 200, practice=True, mode="normal", last_level=6, max_signals=0)
    [apart] = lines(plots.tempo_convergence({name: silences}, 25))
    assert apart.get_ydata()[-1] < apart.get_ydata()[0] / 3
