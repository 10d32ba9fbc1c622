import pytest

from themind_agents import Counting, Style
from themind_experiments.evaluation import compare, evaluate
from themind_experiments.evaluation.statistics import difference, mean_of

SILENT = {"mode": "normal", "max_signals": 0}


def at_home(**home):
    agent = Counting()
    agent.home = home
    return agent


@pytest.mark.parametrize("score", ["levels", "clean_levels", "win_rate", "mistakes"])
def test_each_side_scores_what_evaluate_gives(score):
    game = {"max_signals": 0, "last_level": 8}
    result = compare("sync", "counter", 200, 3, score=score, **game)
    ours, theirs = (getattr(evaluate(a, 200, 3, **game), score).value for a in ("sync", "counter"))
    assert (result.ours.value, result.theirs.value) == pytest.approx((ours, theirs))
    assert result.lead.value == pytest.approx(ours - theirs) != 0


def test_luck_that_both_share_drops_out():
    result = compare("counter", Counting(), 500, **SILENT)
    assert result.lead.value == 0
    assert result.lead.high < (result.ours.high - result.ours.value) / 5


def test_training_seeds_that_differ_widen_the_interval():
    seeds = [Counting([Style(pace=pace)]) for pace in (0.2, 1, 3)]
    several, one = (compare(ours, "eager", 300, **SILENT).lead for ours in (seeds, seeds[1]))
    assert several.high - several.low > 3 * (one.high - one.low)


def test_a_partner_takes_the_other_seats():
    beside = evaluate(["sync", "eager", "eager"], 100, **SILENT).levels.value
    result = compare("sync", "counter", 100, partner="eager", players=3, **SILENT)
    assert result.ours.value == pytest.approx(beside)


def test_both_sides_play_one_game():
    normal, campaign = at_home(mode="normal", players=3), at_home(mode="campaign", players=3)
    assert compare("counter", normal, 4).settings.mode == "normal"
    with pytest.raises(ValueError, match="choose one with mode="):
        compare(normal, campaign, 4)
    table = compare(normal, campaign, 4, mode="blind").settings
    assert (table.mode, table.players) == ("blind", 3)


def test_the_sacrifice_is_allowed_if_anyone_uses_it():
    plain = at_home(sacrifice=False)
    assert compare(plain, "counter", 4, partner="sacrifice").settings.sacrifice
    assert compare(plain, "sacrifice", 4).settings.sacrifice
    assert not compare(plain, "counter", 4).settings.sacrifice


def test_a_summary_is_not_taken_for_the_scores_of_games():
    result = evaluate("counter", 20)
    for summary in (result, result.levels, [result.levels] * 2, [result] * 2):
        with pytest.raises(ValueError, match="use `compare`"):
            difference(summary, summary)
        with pytest.raises(ValueError, match="use `compare`"):
            mean_of(summary)
