import io

import pytest

from support import DATA
from themind_experiments import plots
from themind_experiments.crossplay import crossplay
from themind_experiments.evaluation import evaluate
from themind_experiments.traces import trace
from themind_experiments.watching import record


def lines(figure, panel=0):
    figure.savefig(io.BytesIO(), dpi=40)
    return figure.axes[panel].get_lines()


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


def test_the_crossplay_matrix_prints_its_scores():
    figure = plots.crossplay_matrix(crossplay(["counter", "eager"], games=20, clock="perfect"))
    assert figure.axes[0].texts[0].get_text() == "24.0"


def test_a_timeline_marks_every_card_and_stop():
    replay = record("expert", last_level=2, mode="normal")
    labels = [line.get_label() for line in lines(plots.timeline(replay))]
    kinds = [event.kind for event in replay.events]
    assert labels.count("player_0") + labels.count("player_1") == kinds.count("card")
    assert labels.count("stop") == kinds.count("stop") > 0
