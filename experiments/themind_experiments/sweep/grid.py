"""A grid of settings and seeds, trained trial by trial and summed up in one table."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from typing import Any

from pydantic import Field

from themind._plumbing.extras import require
from themind._plumbing.files import write_atomically
from themind.changes import dotted
from themind_experiments.evaluation.statistics import Estimate, across_seeds
from themind_experiments.spreadsheet import to_csv
from themind_experiments.sweep import workers
from themind_experiments.training.config import CONFIGS, Config, Overrides, Versioned, load_config
from themind_experiments.training.inputs import Inputs, file_of, read_inputs
from themind_experiments.training.run import Run, file_name, require_unused
from themind_experiments.training.starting import require_trainer, with_full_paths
from themind_experiments.typed import as_changes, blaming, find, read_yaml, shipped

SWEEPS = Path(__file__).parent / "sweeps"
MAX_TRIALS = 10_000
SCORES = ("win_rate", "levels_mean", "mistakes_mean")


class Sweep(Versioned):
    base: str = Field(description="A shipped config, or a file relative to this one")
    set: dict[str, Any] = Field({}, description="Overrides for every trial")
    grid: dict[str, list[Any]] = Field({}, description="Every combination of these is tried")
    variants: dict[str, dict[str, Any]] = Field(
        {}, description="Named sets of overrides, each tried with the whole grid"
    )
    seeds: list[int] = Field([0], min_length=1, description="Each combination runs once per seed")


@dataclass
class Trial:
    point: dict[str, Any]
    config: Config
    run: Run
    error: str | None = None

    def job(self, inputs: Inputs) -> workers.Job:
        own = {agent: inputs[agent] for agent in self.config.agents if agent in inputs}
        return workers.Job(self.config.plain(), self.run.path, own)

    def row(self) -> dict[str, Any]:
        scores = self.run.evaluation() if self.run.finished else {}
        return (
            {"trial": self.run.path.name, **self.point, "seed": self.config.seed}
            | {key: scores.get(key) for key in SCORES}
            | {"error": self.error}
        )


def plan(source: str | Path, out: Path | None, overrides: Overrides = ()) -> list[Trial]:
    """Check every trial's config before any work starts."""
    if str(source) in shipped(CONFIGS) and not Path(source).is_file():
        raise ValueError(f"{source} is a training config; a sweep is a file with `base: {source}`")
    path = find(source, SWEEPS, "sweep")
    out = out or Path("runs", f"sweep-{file_name(path.stem)}")
    with blaming(source):
        return trials_of(Sweep.of(read_yaml(path)), path.parent, out, overrides)


def trials_of(sweep: Sweep, folder: Path, out: Path, overrides: Overrides = ()) -> list[Trial]:
    variants = sweep.variants or {"": {}}
    size = math.prod(map(len, sweep.grid.values())) * len(sweep.seeds) * len(variants)
    if not 1 <= size <= MAX_TRIALS:
        raise ValueError(f"the grid makes {size:,} trials; it must make 1 to {MAX_TRIALS:,}")
    changes = as_changes(overrides)
    base = folder / sweep.base if (folder / sweep.base).is_file() else sweep.base
    trials = []
    for variant, values, seed in product(variants, product(*sweep.grid.values()), sweep.seeds):
        point = dict(zip(sweep.grid, values, strict=True))
        fixed = dotted(sweep.set) | dotted(variants[variant]) | changes
        if "seed" in {*point, *fixed}:
            raise ValueError("list the seeds under `seeds`")
        if clash := dotted(point).keys() & fixed.keys():
            raise ValueError(f"{min(clash)} is both set and in the grid; keep one")
        config = with_full_paths(load_config(base, fixed | dotted(point) | {"seed": seed}))
        point = {"variant": variant} | point if variant else point
        label = ",".join(f"{key.split('.')[-1]}={value}" for key, value in point.items())
        name = f"{file_name(label)},seed={seed}" if point else f"seed={seed}"
        trials.append(Trial(point, config, Run(out / name)))
    if len({trial.run.path for trial in trials}) < len(trials):
        raise ValueError("two trials would share a name; is a value or a seed repeated?")
    return trials


def sweep(
    source: str | Path,
    out: str | Path | None = None,
    overrides: Overrides = (),
    jobs: int | None = None,
    ray: str | None = None,
    announce: Callable[[Trial], None] = lambda trial: None,
) -> list[Trial]:
    """Run the unfinished trials in local processes or, given "local" or an address, on Ray."""
    trials = plan(source, Path(out).expanduser() if out else None, overrides)
    return run_trials(trials, jobs, ray, announce)


def run_trials(
    trials: list[Trial], jobs: int | None, ray: str | None, announce: Callable[[Trial], None]
) -> list[Trial]:
    require_trainer(trials[0].config)
    if ray:
        require("ray")
    home = Run(trials[0].run.path.parent)
    results = home.path / "results.csv"
    if results.exists() and SCORES[-1].encode() not in results.read_bytes():
        raise ValueError(f"{results} is not a sweep's, and would be lost; choose another --out")
    home.path.mkdir(parents=True, exist_ok=True)
    with home.locked():
        # Read once, so that all trials meet the same partners.
        inputs = read_inputs({agent for trial in trials for agent in trial.config.agents})
        for trial in trials:
            _require_ours(trial, inputs)
        if waiting := [trial for trial in trials if not trial.run.finished]:
            work = [trial.job(inputs) for trial in waiting]
            for index, error in workers.on_ray(work, ray) if ray else workers.locally(work, jobs):
                waiting[index].error = error
                announce(waiting[index])
        write_atomically(results, to_csv([trial.row() for trial in trials]))
    return trials


def _require_ours(trial: Trial, inputs: Inputs) -> None:
    """What is at the trial's path must be this trial. Its partners may have moved, not changed."""
    run = trial.run
    if not run.config_file.exists():
        return require_unused(run.path)
    stored = run.config()
    if not stored.same_but_for_paths(trial.config):
        raise ValueError(f"{run.path} holds another run; choose another --out")
    copies = run.inputs(stored)
    for old, new in zip(stored.agents, trial.config.agents, strict=True):
        if old in copies:
            same = copies[old] == inputs.get(new)
        elif old == new and new in inputs:  # format 1 kept no copies
            same = file_of(new).stat().st_mtime <= run.config_file.stat().st_mtime
        else:
            same = old == new
        if not same:
            raise ValueError(f"{new} is not what {run.path} began with; choose another --out")


def summary(trials: list[Trial]) -> tuple[list[str], list[list[str]]]:
    """A header and one row per grid point, with intervals that allow for seeds and for deals."""
    rows = []
    for point, group in groupby(trials, lambda trial: trial.point):
        planned = list(group)
        done = [trial.run.evaluation() for trial in planned if trial.run.finished]
        cells = [*map(str, point.values()), f"{len(done)} of {len(planned)}"]
        levels = len(planned[0].config.env.levels)
        wins = [Estimate(own["win_rate"], *own["win_rate_interval"]) for own in done]
        cleared = [Estimate(own["levels_mean"], *own["levels_interval"]) for own in done]
        cells += [_cell(wins, 1, Estimate.percent), _cell(cleared, levels, Estimate.number)]
        rows.append(cells)
    return [*trials[0].point, "Seeds", "Win rate", "Levels cleared"], rows


def _cell(seeds: list[Estimate], most: int, form: Callable[[Estimate], str]) -> str:
    """One seed says nothing of how seeds differ, so it gets no interval."""
    if not seeds:
        return "failed"
    text = form(across_seeds(seeds, most))
    return text if len(seeds) > 1 else text.split()[0]
