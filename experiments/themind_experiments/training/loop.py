"""Training a run to its end, in a way that any interruption can be resumed from."""

import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rich.progress import Progress

from themind._plumbing.files import write_atomically
from themind_agents import load_policy, weights
from themind_agents.migrations import checkpoint_from_format_1
from themind_experiments.spreadsheet import to_csv
from themind_experiments.terminal import progress
from themind_experiments.training.checks import check, final_scores
from themind_experiments.training.config import Config, upgraded
from themind_experiments.training.run import Run

if TYPE_CHECKING:
    from themind_agents.trainers.trainer import Trainer

CHECKPOINT_SECONDS = 20
MAX_METRIC_ROWS = 2000

Callback = Callable[[dict[str, float]], object]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with a message that says how to go on."""


class Loop:
    def __init__(self, run: Run, config: Config, trainer: "Trainer") -> None:
        self.run, self.config, self.trainer = run, config, trainer
        self.per_update = config.trainer.games * config.trainer.horizon
        self.updates = math.ceil(config.steps / self.per_update)
        self.rows: list[dict[str, float]] = []
        self.best_score = -math.inf
        run.record_facts(config)
        if run.checkpoint.exists():
            self._restore()
        elif run.last.exists() and weights.read(run.last, "weights").facts["steps"]:
            raise ValueError(
                f"{run.checkpoint} is missing, so this run cannot go on; its weights still load"
            )
        else:
            self._save_weights(run.best)
            self._save()

    def _restore(self) -> None:
        stored = weights.read(self.run.checkpoint, "checkpoint")
        try:
            if Config.of(upgraded(stored.facts["config"])) != self.config:
                raise ValueError(
                    f"{self.run.config_file} has changed since training began; undo that"
                )
            self.rows, self.best_score = stored.facts["rows"], stored.facts["best_score"]
            if stored.facts["format"] == 1:
                fresh, started = self.trainer.checkpoint(), self.run.started()
                stored = checkpoint_from_format_1(stored, fresh, self.config.seed)
                self.rows = [row | {"wall_time": started + row["seconds"]} for row in self.rows]
            self.trainer.restore(stored)
        except KeyError as error:
            raise ValueError(f"{self.run.checkpoint} is damaged: it lacks {error}") from None

    def finish(self, quiet: bool, callback: Callback | None) -> None:
        from themind_agents.trainers.trainer import Diverged

        try:
            with progress(quiet) as bar:
                self._learn(bar, callback)
            best = load_policy(self.run.best)
            best.name = self.run.path.resolve().name
            final = final_scores(best, self.trainer.partners, self.config)
        except Diverged:
            raise ValueError(
                f"training diverged to NaN after {self.trainer.steps:,} steps; the last good "
                f"weights are in {self.run.last}; try a lower learning_rate"
            ) from None
        except KeyboardInterrupt:
            raise Interrupted(f"continue with: {self.run.resume_command}") from None
        write_atomically(self.run.evaluation_file, json.dumps(final.to_json(), indent=2))

    def _learn(self, bar: Progress, callback: Callback | None) -> None:
        from themind_experiments.training.board import Board

        first = self.trainer.steps // self.per_update
        task = bar.add_task("Training", total=self.updates, completed=first)
        seconds = self.rows[-1]["seconds"] if self.rows else 0.0
        saved, checks = time.monotonic(), self.config.evaluation.checks
        with Board(self.run.tensorboard, self.rows) as board:
            for update in range(first, self.updates):
                began = time.monotonic()
                row = self.trainer.update(update / self.updates)
                seconds += time.monotonic() - began
                times = {"seconds": round(seconds, 3), "wall_time": round(time.time(), 3)}
                row = {"steps": self.trainer.steps} | times | row
                if checking := self._is_due(update, checks):
                    row |= self._check()
                    bar.update(task, description=f"Training: {row['levels_mean']:.1f} levels")
                if logging := checking or self._is_due(update, MAX_METRIC_ROWS):
                    self.rows.append(row)
                    board.add(row)
                overdue = time.monotonic() - saved > CHECKPOINT_SECONDS
                if checking or (overdue and self.trainer.at_rest):
                    self._save()
                    saved = time.monotonic() if self.trainer.at_rest else saved
                if logging and callback:
                    callback(dict(row))
                bar.advance(task)

    def _is_due(self, update: int, times: int) -> bool:
        """True for `times` evenly spaced updates, the last one among them."""
        return (update + 1) * times // self.updates > update * times // self.updates

    def _check(self) -> dict[str, float]:
        """Score the agent as it trains, and keep its weights if they are the best so far."""
        with self.trainer.playing() as policy:
            row = check(policy, self.trainer.partners, self.config)
        if row["score"] >= self.best_score:
            self.best_score = row["score"]
            self._save_weights(self.run.best)
        return row

    def _save(self) -> None:
        """The checkpoint goes last: whatever it says is done, the other files already show."""
        self._save_weights(self.run.last)
        write_atomically(self.run.metrics_file, to_csv(self.rows))
        if self.trainer.at_rest:
            arrays, facts = self.trainer.checkpoint()
            facts |= {
                "config": self.config.plain(),
                "rows": self.rows,
                "best_score": self.best_score,
            }
            weights.write(self.run.checkpoint, "checkpoint", weights.Stored(arrays, facts))

    def _save_weights(self, path: Path) -> None:
        config, trainer = self.config, self.trainer
        facts = {
            "trainer": config.trainer_name,
            "settings": config.trainer.model_dump(mode="json", exclude={"partners"}),
            "env": config.env.model_dump(),
            "seed": config.seed,
            "steps": trainer.steps,
            "earlier_steps": trainer.earlier_steps,
            "met_test_partners": trainer.met_test_partners,
        }
        weights.write(path, "weights", weights.Stored(trainer.weights(), facts))
