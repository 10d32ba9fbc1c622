import csv
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from filelock import FileLock

from support import COMMAND, DATA, command, write_sweep
from themind_experiments.sweep import plan, summary, sweep
from themind_experiments.sweep.workers import Job, luggage, resources, run_elsewhere
from themind_experiments.training.inputs import read_inputs
from themind_experiments.training.run import Run

pytestmark = pytest.mark.usefixtures("scratch")


def test_a_failure_stops_no_other_trial_and_a_rerun_skips_what_is_done():
    Path("=broken").write_text("not weights")
    grid = write_sweep(grid={"ppo.partners": [["counter"], ["=broken"]]})
    done = command("sweep", grid, "--out=out")
    assert (
        done.returncode == 1 and "1 of 2 trials failed" in done.stderr and "1 of 1" in done.stdout
    )
    with Path("out/results.csv").open(newline="") as file:
        good, bad = csv.DictReader(file)
    assert good["levels_mean"] and "not a weights file" in bad["error"]

    shutil.copy(DATA / "run-format-1" / "best.safetensors", "=broken")
    announced = []
    trials = sweep(grid, "out", announce=announced.append)
    assert announced == trials[1:] and [row[1] for row in summary(trials)[1]] == ["1 of 1"] * 2
    with pytest.raises(ValueError, match="holds another run"):
        sweep(grid, "out", ["ppo.gamma=0.5"])


def test_someone_elses_results_are_not_overwritten():
    Path("results.csv").write_text("trial,score\n1,0.5\n")
    with pytest.raises(ValueError, match="would be lost"):
        sweep(write_sweep(), ".")
    assert Path("results.csv").read_text() == "trial,score\n1,0.5\n"


def test_a_worker_needs_none_of_the_drivers_files():
    partner = Path(shutil.copytree(DATA / "run-format-1", "partner")).resolve()
    [trial] = plan(write_sweep(), None, [f"ppo.partners={partner}"])
    packed = luggage(trial.job(read_inputs(trial.config.agents)))
    shutil.rmtree(partner)
    files, problem = run_elsewhere(*packed)
    assert problem is None and b"partner" in files["evaluation.json"]


def test_an_unfinished_trial_is_resumed_wherever_it_runs():
    run = Run(shutil.copytree(DATA / "run-format-1", "out/seed=0"))
    before = run.metrics()
    files, _ = run_elsewhere(*luggage(Job(run.config().plain(), run.path, {})))
    sweep(write_sweep(base=str(run.config_file.resolve()), set={}), "out")
    assert run.finished and before[-1].items() < run.metrics()[len(before) - 1].items()
    assert files["last.safetensors"] == run.last.read_bytes()


def test_nested_settings_are_merged_into_the_base():
    [trial] = plan(write_sweep(set={"env": {"players": 3}}), None)
    assert (trial.config.env.players, trial.config.env.max_signals) == (3, 3)


def test_long_trial_names_stay_distinct():
    keys = ("learning_rate", "gae_lambda", "first_spread", "last_spread", "false_stop", "clip")
    assert len(plan(write_sweep(grid={f"ppo.{key}": [0.125, 0.25] for key in keys}), None)) == 64


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"grid": {"env.players": [2, 5]}}, "env.players"),
        ({"grid": {"ppo.gamma": []}}, "0 trials"),
        ({"grid": {f"k{n}": [1, 2] for n in range(40)}}, "must make 1 to"),
        ({"seeds": [1, 1]}, "repeated"),
        ({"seed": [1]}, "did you mean 'seeds'"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(parts, message):
    with pytest.raises(ValueError, match=message):
        sweep(write_sweep(**parts), "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_a_trials_label_is_what_it_trains_whatever_the_order_of_the_grid(order):
    grid = dict([("env.clock.weber", [0.3]), ("env.clock", ["steady"])][::order])
    [trial] = plan(write_sweep(grid=grid), None)
    assert dict(trial.config.env.clocks[0]) == {"tempo": 0.1, "weber": 0.3, "drift": 0.01, "lag": 1}


def test_an_override_keeps_the_other_keys_under_its_heading():
    [trial] = plan(write_sweep(set={"env": {"players": 3}}), None, ["env={mode: normal}"])
    assert (trial.config.env.players, trial.config.env.mode) == (3, "normal")
    with pytest.raises(ValueError, match=r"env\.players is both set and in the grid"):
        plan(write_sweep(set={"env": {"players": 3}}, grid={"env.players": [2]}), None)


def test_a_sweep_follows_a_partner_that_moved_and_refuses_one_that_changed(scratch, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    shutil.copy(DATA / "run-format-1" / "best.safetensors", "partner")
    grid = write_sweep(grid={"ppo.partners": [["partner"]]})
    sweep(grid, "out")
    monkeypatch.chdir(shutil.move(scratch / "project", scratch / "moved"))
    assert sweep(grid, "out")[0].run.finished
    shutil.copy("out/partners=_partner_,seed=0/last.safetensors", "partner")
    with pytest.raises(ValueError, match=r"partner is not what .* began with"):
        sweep(grid, "out")


def test_killing_a_sweep_stops_its_trials():
    driver = subprocess.Popen([*COMMAND, "sweep", write_sweep(), "steps=1e9", "--out=out"])
    run = Run("out/seed=0")
    while driver.poll() is None and not run.checkpoint.exists():
        time.sleep(0.05)
    driver.kill()
    with FileLock(run.path / ".lock", timeout=20):
        assert run.checkpoint.exists() and not run.finished


@pytest.mark.parametrize(("device", "gpus"), [("cpu", 0), ("cuda", 1)])
def test_a_trial_on_ray_asks_for_what_it_trains_on(device, gpus):
    [trial] = plan(write_sweep(), None, [f"ppo.device={device}", "threads=2"])
    assert resources(trial.job({})) == {"num_cpus": 2, "num_gpus": gpus}


def test_variants_name_sets_of_overrides():
    grid = write_sweep(variants={"a": {}, "b": {"steps": 0}}, grid={"env.players": [3]})
    trials = [(t.run.path.name, t.config.steps, t.config.env.players) for t in plan(grid, None)]
    assert trials == [("variant=a,players=3,seed=0", 1024, 3), ("variant=b,players=3,seed=0", 0, 3)]
