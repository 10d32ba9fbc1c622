"""What people type, and the folders that they type it in."""

import json
import shutil
import sys

import pytest
from click.testing import CliRunner

from support import DATA, command
from themind import CLOCKS, Settings
from themind_agents import weights
from themind_agents.loading import import_named
from themind_agents.plugins import AGENTS
from themind_experiments import cli, evaluation
from themind_experiments.printable import printable

pytestmark = [
    pytest.mark.usefixtures("scratch"),
    pytest.mark.filterwarnings("ignore:.*is unfinished"),
]
ESCAPES = "a\x1b[2J\x9b\u202eb"


def invoke(*arguments):
    return CliRunner().invoke(cli.themind, arguments)


def run_trained_in(name, **settings):
    shutil.copytree(DATA / "run-format-1", name)
    stored = weights.read(best := DATA / "run-format-1" / "best.safetensors", "weights")
    facts = stored.facts | {"env": Settings.of(settings).model_dump()}
    weights.write(type(best)(name, best.name), "weights", weights.Stored(stored.arrays, facts))


def played(*arguments):
    return Settings.of(
        json.loads(invoke("eval", *arguments, "--games=1", "--json").stdout)["settings"]
    )


def test_a_dotted_setting_changes_that_one_value_of_a_run():
    run_trained_in("run", clock="steady", last_level=1)
    assert dict(played("run", "--set=clock.weber=0.3").clock) == dict(CLOCKS["steady"], weber=0.3)
    other = played("run", "--set=clock.weber=0.3", "--clock=perfect").clock
    assert dict(other) == dict(CLOCKS["perfect"], weber=0.3)
    assert "given twice" in str(invoke("eval", "run", "--players=3", "--set=players=4").exception)


def test_a_published_last_level_follows_the_players():
    run_trained_in("run", last_level="published")
    assert [played("run", f"--players={n}").last_level for n in (2, 4)] == [12, 8]


def test_watch_writes_no_file_twice(scratch):
    done = invoke("watch", "counter", "--save=g.json", f"--gif={scratch}/g.json")
    assert "both name" in str(done.exception) and not [*scratch.iterdir()]


def test_only_what_the_user_names_is_imported_from_here(scratch):
    for name in ("scipy", "click", "numpy", "optional_extra", "multiprocessing", "pickle"):
        (scratch / f"{name}.py").write_text(f"open('ran-{name}', 'w')")
    (scratch / "helper.py").write_text("WAIT = 3")
    (scratch / "mine.py").write_text("""
import pkgutil, subprocess, sys

try:
    pkgutil.resolve_name("optional_extra")  # a library that looks for a module of its own accord
except ImportError:
    subprocess.run([sys.executable, "-c", "import multiprocessing"])  # as a spawned worker starts

def act(observation):
    import helper
    return 1, helper.WAIT
""")
    done = command("eval", "mine:act", "--games=1")
    assert done.returncode == 0 and not [*scratch.glob("ran-*")], done.stderr


def test_a_named_file_never_stands_in_for_an_installed_module(scratch):
    (scratch / "json.py").write_text("MINE = True")
    assert import_named("json") is json and import_named("json.py").MINE
    assert import_named("./json.py") is import_named("json.py") and sys.modules["json"] is json


def run_main(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["themind", *arguments])
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    monkeypatch.setattr(cli.warnings, "formatwarning", cli.warnings.formatwarning)
    cli.main()


def test_a_file_that_ends_early_is_no_interruption(monkeypatch):
    def fail(*_, **__):
        raise EOFError("Ran out of input")

    monkeypatch.setattr(evaluation, "evaluate", fail)
    with pytest.raises(EOFError, match="Ran out"):
        run_main(monkeypatch, "eval", "counter")


def test_escapes_in_names_do_not_reach_the_terminal(monkeypatch, capsys):
    run_trained_in(ESCAPES, last_level=1)
    run_main(monkeypatch, "crossplay", ESCAPES, "--games=2", "--set=last_level=1")
    with pytest.raises(SystemExit) as error:
        run_main(monkeypatch, "eval", f"{ESCAPES}/config.yaml")
    for text in (capsys.readouterr().out, str(error.value), cli.warnings.formatwarning(ESCAPES)):
        assert r"a\x1b[2J\x9b\u202eb" in text and "\x1b" not in text
    assert printable("Zoë 名前 [red]") == "Zoë 名前 [red]"


def test_a_plugin_gives_an_agent_a_name(scratch, monkeypatch):
    monkeypatch.setattr(AGENTS, "_theirs", {})
    (scratch / "hasty_plugin.py").write_text(
        "from themind_agents.plugins import register_agent\n"
        "register_agent('hasty')(lambda observation: (1, 0))"
    )
    done = invoke("crossplay", "hasty", "eager", "--plugin=hasty_plugin.py", "--games=9", "--json")
    result = json.loads(done.stdout)
    assert result["agents"] == ["hasty", "eager"] and len({*result["levels_mean"][0]}) == 1


@pytest.mark.parametrize("name", ["eval", "crossplay"])
def test_a_setting_among_the_agents_is_pointed_to_set(name):
    assert "write --set players=3" in str(invoke(name, "counter", "players=3").exception)
