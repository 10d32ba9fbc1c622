"""Redraw the docs' pictures: figures.py SWEEP, after `themind sweep ablations --out SWEEP`."""

import sys
from pathlib import Path

from themind_experiments import plots, watching
from themind_experiments.evaluation import evaluate

IMAGES = Path(__file__).parent / "images"

if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    game = watching.record("sync", seed=1, players=3, mode="normal", first_level=3, last_level=4)
    watching.save_gif(game, IMAGES / "game.gif", speed=0.4)

    agents = ("learned-2p", "expert", "sync", "counter")
    silent = [evaluate(agent, 10_000, practice_games=0, max_signals=0) for agent in agents]
    plots.survival(silent).savefig(IMAGES / "survival.png")

    variants = {
        f"memory={memory}, order_loss={loss}": sorted(
            Path(sys.argv[1]).glob(f"memory={memory},order_loss={loss},*")
        )
        for memory in ("tracker", "none")
        for loss in (300, 0)
    }
    plots.learning_curves(variants).savefig(IMAGES / "ablations.png")
