"""Starting a run, and taking one up again."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from themind._plumbing.extras import require
from themind_agents import weights
from themind_agents.plugins import TRAINERS
from themind_experiments.training.config import Config, Overrides, load_config
from themind_experiments.training.inputs import (
    Inputs,
    as_file,
    full_path,
    load_partners,
    read_inputs,
)
from themind_experiments.training.loop import Callback, Loop
from themind_experiments.training.run import Run, new_directory, require_unused
from themind_experiments.typed import blaming

if TYPE_CHECKING:
    from themind_agents.trainers.trainer import Trainer


def train(
    config: Config | str | Path,
    out: str | Path | None = None,
    overrides: Overrides = (),
    quiet: bool = False,
    callback: Callback | None = None,
) -> Run:
    """Train into `out`, which must be new or empty; by default into `runs/NAME-N`.

    `callback` is given each row of metrics as it is logged.
    """
    if not isinstance(config, Config):
        config = load_config(config, overrides)
    elif overrides:
        raise ValueError("overrides go with a file or a name; for a Config, use its `but`")
    config = with_full_paths(config)
    if out is not None:
        require_unused(Path(out).expanduser())
    return start(config, out, read_inputs(config.agents), quiet, callback)


def start(
    config: Config,
    out: str | Path | None,
    inputs: Inputs,
    quiet: bool = True,
    callback: Callback | None = None,
) -> Run:
    with _torch_threads(config):
        trainer = make_trainer(config, inputs)
        if trainer.met_test_partners:
            warnings.warn("this run meets test partners; the benchmark will say so", stacklevel=3)
        run = Run(out or new_directory(Path("runs"), config.name))
        run.path.mkdir(parents=True, exist_ok=True)
        with run.locked():
            require_unused(run.path)
            run.begin(config)
            run.keep_inputs(config, inputs)
            Loop(run, config, trainer).finish(quiet, callback)
    return run


def resume(path: str | Path, quiet: bool = False, callback: Callback | None = None) -> Run:
    """Continue from the latest checkpoint. A finished run is left as it is."""
    run = Run(path)
    config = run.config()
    with run.locked():
        if not run.finished:
            inputs = run.inputs(config)
            inputs |= read_inputs(agent for agent in config.agents if agent not in inputs)
            with _torch_threads(config):
                trainer = make_trainer(config, inputs)
                run.keep_inputs(config, inputs)
                Loop(run, config, trainer).finish(quiet, callback)
    return run


def with_full_paths(config: Config) -> Config:
    changes: dict[str, object] = {}
    if config.trainer.partner_names:
        with blaming(key := f"{config.trainer_name}.partners"):
            changes[key] = [*map(full_path, config.trainer.partner_names)]
    if config.init_from:
        with blaming("init_from"):
            changes["init_from"] = full_path(config.init_from)
    return config.but(changes)


def make_trainer(config: Config, inputs: Inputs | None = None) -> "Trainer":
    """The trainer as a run would begin with it."""
    inputs = read_inputs(config.agents) if inputs is None else inputs
    partners = load_partners(config.trainer.partner_names, inputs)
    trainer = TRAINERS[config.trainer_name](config.env, config.trainer, config.seed, partners)
    if config.init_from:
        with blaming("init_from"), as_file(config.init_from, inputs) as path:
            trainer.start_from(weights.read(path, "weights"))
    return trainer


def require_trainer(config: Config) -> None:
    require("sb3" if config.trainer_name == "sb3" else "train")


@contextmanager
def _torch_threads(config: Config) -> Iterator[None]:
    require_trainer(config)
    import torch

    usual = torch.get_num_threads()
    torch.set_num_threads(config.threads)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
