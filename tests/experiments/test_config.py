import shutil
from pathlib import Path

import pytest

from support import DATA
from themind_experiments.sweep import SWEEPS, plan
from themind_experiments.training.config import CONFIGS, load_config
from themind_experiments.training.inputs import file_of
from themind_experiments.typed import shipped, to_yaml

CLEAN = "steps: 1000000\nenv:\n  mode: blind\n  sacrifice: true\nppo:\n  learning_rate: 0.0003\n"


def loaded(tmp_path, content, overrides=()):
    path = tmp_path / "my config.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_config(path, overrides)


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("0.0003", "3e-4"),
        CLEAN.replace("1000000", "1_000_000"),
        CLEAN.replace("1000000", "1e6"),
        CLEAN.replace("blind", "Blind").replace("true", "Yes"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "---\n# a note\n" + CLEAN + "evaluation:\n",
    ],
)
def test_a_config_as_people_type_it(tmp_path, typed):
    assert loaded(tmp_path, typed) == loaded(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "ppo:\n  learning_rat: 1",
            "ppo: unknown setting 'learning_rat'; did you mean 'learning_rate'",
        ),
        ("players: 3", "unknown setting 'players'; did you mean 'env.players'"),
        ("seed: 1\nseed: 2", "line 2: seed is given twice"),
        ("env:\n  players: 5", "env.players: should be less than or equal to 4, not 5"),
        ("steps: 1e30", "steps"),
        ("ppo: {games: 65536, horizon: 8192}", "over the limit"),
        ("ppo: {}\nsb3: {}", "keep one trainer"),
        ("env:\n\tplayers: 3", "line 2.*spaces"),
        ("steps:\xa0100\nseed: 1", "no-break spaces"),
        ("steps:100", "key: value"),
        ("", "key: value"),
        ("format: 99\nnew_key: 1", "newer themind"),
        ("name: !!python/object/apply:os.getcwd []", "line 1"),
        (b"name: caf\xe9", "UTF-8"),
        ("#" * 100_000, "over the limit"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_config_gets_one_line_with_the_file_and_the_key(tmp_path, content, message):
    with pytest.raises(ValueError, match=rf"my config\.yaml: .*{message}") as caught:
        loaded(tmp_path, content)
    assert "\n" not in str(caught.value)


def test_overrides(tmp_path):
    changes = ["env.clock=steady", "env.clock.weber=2e-1", "env.max_signals=None", "name=007"]
    config = loaded(tmp_path, CLEAN, changes)
    clock = config.env.clocks[0]
    assert (clock.tempo, clock.weber, config.env.mode, config.name) == (0.1, 0.2, "blind", "007")


@pytest.mark.parametrize("overrides", [["steps"], ["steps="], ["steps.x=1"], ["seed=1", "seed=2"]])
def test_bad_overrides(overrides):
    with pytest.raises(ValueError, match=r"steps|seed"):
        load_config("quickstart", overrides)


@pytest.mark.parametrize("name", shipped(CONFIGS))
def test_shipped_configs_survive_being_stored(name):
    config = load_config(name)
    assert config.but({}) == config and config.name == name


@pytest.mark.parametrize("name", shipped(SWEEPS))
def test_shipped_sweeps_plan(name):
    assert len(plan(name, None)) > 1


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_overrides_does_not_matter(order):
    config = load_config("quickstart", ["env.clock.weber=0.3", "env.clock=steady"][::order])
    assert dict(config.env.clocks[0]) == {"tempo": 0.1, "weber": 0.3, "drift": 0.01, "lag": 1}


@pytest.mark.parametrize("override", ["env.clock.weber=0.3", "env={clock: {weber: 0.3}}"])
def test_one_number_of_a_clock_changes_nothing_else(tmp_path, override):
    clocks = loaded(tmp_path, "env: {clock: [steady, perfect]}", [override]).env.clocks
    assert [(clock.tempo, clock.weber) for clock in clocks] == [(0.1, 0.3), (0, 0.3)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("steps: 500.000", "line 1: 500.000 is ambiguous; write 500 or 500_000"),
        ("steps: '500.000'", "ambiguous"),
        ("steps: 2.000.000", "steps"),
        ("env:\n  max_signals:\n", "max_signals"),
        ("format: 1\nenv:\n  max_signals:\n", "max_signals"),
        ("ppo: {network: raw, memory: tracker}", "need network: tracker"),
        ("ppo: {network: raw, free_waits: true}", "need network: tracker"),
        ("ppo: {network: 'os:getcwd'}", "no network is registered"),
        ("ppo: {mix: [{share: 0.5, env: {player: 3}}]}", "ppo.mix: .*did you mean 'players'"),
        ("ppo: {mix: [{share: 0.7}], silent_share: 0.4}", "more than 1"),
        ("ppo:\n  network:\n", "network has no value"),
        ("gamma: 0.9", "did you mean 'ppo.gamma'"),
        ("dqn: {}", "--plugin"),
    ],
)
def test_what_could_mean_two_things_or_nothing_is_refused(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        loaded(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "trainer"),
    [("sb3: null", "ppo"), ("sb3:", "sb3"), ("ppo: null\nsb3: {}", "sb3"), ("ppo: null", "ppo")],
)
def test_null_switches_a_trainer_off(tmp_path, content, trainer):
    assert loaded(tmp_path, content).trainer_name == trainer


@pytest.mark.parametrize(
    ("content", "network", "order_loss"),
    [
        ("seed: 0", "tracker", 300),
        ("ppo: {memory: gru}", "tracker", 300),
        ("format: 1\nppo: {memory: none}", "tracker", 300),
        ("format: 2\nppo: {memory: gru}", "raw", 0),
        ("ppo: {memory: lstm}", "raw", 0),
        ("ppo: {network: raw, memory: gru}", "raw", 0),
    ],
)
def test_a_config_of_format_1_still_trains_the_tracker(tmp_path, content, network, order_loss):
    settings = loaded(tmp_path, content).trainer
    assert (settings.network, settings.order_loss) == (network, order_loss)


def test_an_override_of_an_old_config_keeps_its_meaning_too(tmp_path):
    assert loaded(tmp_path, "seed: 0", ["ppo.memory=gru"]).trainer.network == "tracker"
    assert load_config("quickstart", ["ppo.memory=gru"]).trainer.network == "raw"


def test_no_limit_survives_in_a_run_of_either_format(tmp_path):
    old = (DATA / "run-format-1" / "config.yaml").read_text().replace("signals: 3", "signals:")
    config = loaded(tmp_path, old)
    assert config.env.max_signals is None and loaded(tmp_path, to_yaml(config.plain())) == config


@pytest.mark.parametrize("source", ["learned-2p", Path("./learned-2p")])
def test_a_run_named_like_a_built_in_agent_goes_on_from_its_own_weights(scratch, source):
    shutil.copytree(DATA / "run-format-1", "learned-2p")
    assert file_of(load_config(source).init_from).samefile("learned-2p/best.safetensors")


@pytest.mark.parametrize("word", ["null", "None"])
def test_init_from_is_switched_off_in_a_file_or_an_override(tmp_path, word):
    assert loaded(tmp_path, f"init_from: {word}").init_from is None
    assert load_config(DATA / "run-format-1", [f"init_from={word}"]).init_from is None


def test_one_override_needs_no_list():
    assert load_config("quickstart", "steps=5").steps == 5
