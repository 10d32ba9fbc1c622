import json
import os

import pytest
from PIL import Image

from support import TINY_PPO, as_arguments, command, python
from themind import Replay

pytestmark = pytest.mark.usefixtures("scratch")


def test_help_imports_nothing_heavy():
    done = command("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "crossplay" in done.stdout
    assert not any(module in done.stderr for module in ("torch", "numba", "numpy"))


def test_train_ends_with_the_table_and_eval_reads_the_run():
    trained = command("train", "quickstart", "--out", "[red]a b", *as_arguments(TINY_PPO))
    assert "[red]a b: 2 players" in trained.stdout and "blind 3" in trained.stdout
    scored = command("eval", "[red]a b", "--players=3", "--mode=Blind", "--games=9", "--json")
    result = json.loads(scored.stdout)
    assert (result["games"], len(result["agents"]), len(result["per_level"])) == (9, 3, 3)


def test_your_own_policy_on_the_command_line(scratch):
    (scratch / "mine.py").write_text("def act(observation):\n    return 1, 0\n")
    result = json.loads(command("crossplay", "mine:act", "eager", "--games=20", "--json").stdout)
    assert result["levels_mean"][0] == result["levels_mean"][1]


def test_watch_prints_saves_and_animates():
    printed = command("watch", "counter", "--clock=perfect", "--set=last_level=2", "--save=a.json")
    assert "The game is won." in printed.stdout
    command("watch", "a.json", "--gif=a.gif")
    with Image.open("a.gif") as animation:
        assert animation.n_frames == len(Replay.load("a.json").events)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "quikstart"], "did you mean 'quickstart'"),
        (["train", "quickstart", "ppo.gama=1"], "did you mean 'gamma'"),
        (["eval", "counter", "--players=5"], "players"),
        (["eval", "counter", "--games=0"], "games must be"),
        (["resume", "."], "not a run directory"),
    ],
)
def test_errors_are_one_line_and_leave_nothing_behind(scratch, arguments, message):
    done = command(*arguments)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert not list(scratch.iterdir())


def test_a_missing_extra_is_named():
    code = """
import sys; sys.modules["torch"] = None
import themind_agents
try: themind_agents.load("learned-2p")
except ModuleNotFoundError as error: print(error)
"""
    assert "'.[train]'" in python(code)
