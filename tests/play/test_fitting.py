import json

import numpy as np
import pytest
from click.testing import CliRunner

import themind
from themind import PLAY, RAISE_HAND, Replay, Settings
from themind.live import LiveGame, Move
from themind_agents import load_policy
from themind_agents.scripted.fitted import Fitted, Timing
from themind_experiments.cli.playing import fit_command
from themind_experiments.evaluation import evaluate
from themind_experiments.fitting.estimate import fit_waits
from themind_experiments.fitting.waits import Wait, waits_of
from themind_experiments.study import Study
from themind_experiments.study.rehearsal import rehearse

TRUTH = Timing(pace=1.4, bend=0.8, noise=0.45)


def raced(rng, cards):
    """Waits by the documented formula, of which a rival cuts about half short."""
    gaps, rivals = rng.geometric(0.08, (2, cards))
    usual = 10 * TRUTH.pace * (gaps / 10) ** TRUTH.bend
    own = np.round(usual * np.exp(rng.normal(0, TRUTH.noise, cards))) + rng.random(cards)
    rivals = rivals + rng.random(cards)
    return list(map(Wait, gaps, np.minimum(own, rivals), rivals < own))


def covers(fit, truth=TRUTH):
    return [getattr(fit, key).low < value < getattr(fit, key).high for key, value in truth]


def test_intervals_cover_known_parameters_about_95_times_in_100():
    rng = np.random.default_rng(0)
    coverage = np.mean([covers(fit_waits(raced(rng, 80))) for _ in range(150)], axis=0)
    assert ((coverage > 0.89) & (coverage < 0.995)).all(), coverage


def test_waits_that_were_cut_short_keep_the_pace_from_seeming_quick():
    waits = raced(np.random.default_rng(1), 3000)
    assert fit_waits(waits).pace.value == pytest.approx(TRUTH.pace, rel=0.04)
    assert fit_waits([wait for wait in waits if not wait.cut_short]).pace.high < 0.9 * TRUTH.pace


def test_a_slip_does_not_rule_a_fit_and_a_metronome_can_be_fitted():
    waits = raced(np.random.default_rng(2), 200)
    slipped = fit_waits([*waits, Wait(60, 0.6, False)])
    assert slipped.noise.value == pytest.approx(fit_waits(waits).noise.value, rel=0.02)
    exact = fit_waits([Wait(gap, 2 * gap + 0.5, False) for gap in range(1, 30)])
    assert (exact.pace.value, exact.bend.value) == pytest.approx((2, 1), rel=0.02)
    assert exact.noise.value < 0.02


def test_only_fresh_waits_against_other_cards_count():
    game = LiveGame(Settings(), 0, {"hands": [[10, 40, 70], [20, 50]]})
    steps = [
        (9, 0, PLAY),
        (8, 1, PLAY),
        (7, 1, RAISE_HAND),
        (6, 0, PLAY),
        (5, 1, PLAY),
        (1, 0, PLAY),
    ]
    for step in steps:
        game.act(Move(*step))
    waits = list(waits_of(Replay(settings=game.settings, events=game.events), 0))
    assert waits == [(10, 9, False), (30, 8, True), (20, 7, True), (30, 5, True)]


def test_from_recorded_games_to_a_partner_for_eval(tmp_path):
    game = {"mode": "normal", "practice": True, "last_level": 8}
    conditions = {"one": {"partners": "counter"}}
    study = Study.of(
        {"name": "s", "consent": "-", "conditions": conditions, "game": game, "games": 4}
    )
    names = ("../Sim", "../sim")
    rehearse(study, tmp_path, {names[0]: Fitted(TRUTH), names[1]: "eager"}, seed=1)
    fits = json.loads(CliRunner().invoke(fit_command, [str(tmp_path), "--json"]).output)
    fit = fits[names[0]]
    assert all(fit[f"{key}_interval"][0] < v < fit[f"{key}_interval"][1] for key, v in TRUTH)
    assert fit["pace_interval"][1] / fit["pace_interval"][0] < 1.3
    assert len(list(tmp_path.glob("partners/*.json"))) == 2
    assert load_policy(fit["file"]).timing.pace == fit["pace"]
    assert evaluate(["counter", fit["file"]], games=8).agents == ["counter", "../Sim"]
    assert "Overtaken" in CliRunner().invoke(fit_command, [str(tmp_path)]).output


def test_a_fitted_partner_draws_its_noise_from_the_given_generator():
    partner = Fitted(TRUTH)
    seen = themind.BatchEnv(4000).reset(0, {"hands": [[40], [9]]})[0][:, 0].copy()
    first, again = (partner.act(seen, partner.memory(4000), np.random.default_rng(0)) for _ in "ab")
    assert np.array_equal(first, again)
    logs = np.log(first[:, 1])
    assert logs.mean() == pytest.approx(np.log(14 * 4**0.8), abs=0.03)
    assert logs.std() == pytest.approx(0.45, abs=0.03)


def test_other_json_is_not_taken_for_a_partner(tmp_path):
    game, path = LiveGame(Settings(), 0), tmp_path / "game.json"
    Replay(settings=game.settings, events=game.events).save(path)
    assert "holds no game" in str(CliRunner().invoke(fit_command, [str(path)]).exception)
    stamp = {"kind": "themind fitted partner", "format": 1, "env_version": 0}
    cases = {
        path.read_text(): "is not a fitted partner",
        "[1, 2": "is not a fitted partner",
        json.dumps({"stamp": stamp | {"format": 99}}): "newer themind",
        json.dumps({"stamp": stamp, "timing": dict(TRUTH) | {"pace": -1}}): "damaged: pace",
    }
    for content, message in cases.items():
        path.write_text(content)
        with pytest.raises(ValueError, match=message):
            load_policy(str(path))
