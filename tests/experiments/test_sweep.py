import csv
import shutil
from pathlib import Path

import pytest

from support import DATA, command, write_sweep
from themind_experiments.sweep import plan, summary, sweep
from themind_experiments.workers import run_trial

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


def test_a_worker_needs_none_of_the_drivers_files():
    partner = Path(shutil.copytree(DATA / "run-format-1", "partner")).resolve()
    [trial] = plan(write_sweep(), None, [f"ppo.partners=[{partner}]"])
    parcel = {str(partner): (partner / "best.safetensors").read_bytes()}
    shutil.rmtree(partner)
    files = run_trial(trial.config.plain(), parcel)
    assert b"partner" in files["evaluation.json"] and "best.safetensors" in files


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
