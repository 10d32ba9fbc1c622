"""Time everything in one run, and print Markdown tables. Leave the machine idle meanwhile."""

import argparse
import os
import warnings
from functools import partial

if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")
    import stepping
    import workflows

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python with requirements/peers.txt")
    parser.add_argument("only", nargs="*", metavar="SECTION", help="by default, all of them")
    arguments = parser.parse_args()
    sections = {
        "batches": stepping.batches,
        "sizes": stepping.sizes,
        "singles": stepping.singles,
        "adapters": stepping.adapters,
        **({"peers": partial(stepping.peers, arguments.peers)} if arguments.peers else {}),
        "training": workflows.training,
        "race": workflows.race,
        "evaluation": workflows.evaluation,
        "acting": workflows.acting,
        "rendering": workflows.rendering,
        "startup": workflows.startup,
    }
    if unknown := set(arguments.only) - set(sections):
        parser.error(f"no section {unknown.pop()}; choose from {', '.join(sections)}")
    for name in arguments.only or sections:
        sections[name]()
