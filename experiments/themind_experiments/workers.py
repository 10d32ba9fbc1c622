"""Where trials run. A trial's inputs and results travel as bytes, so no disk is shared."""

import multiprocessing
import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from themind_agents import names
from themind_agents.loading import BEST
from themind_experiments.config import Config
from themind_experiments.run import LOCK, file_name
from themind_experiments.training import partner_names, train

Files = dict[str, bytes]
Outcome = tuple[int, Files | str]  # which trial, and its run directory or what went wrong


def run(configs: Sequence[Config], jobs: int | None, ray: str | None) -> Iterator[Outcome]:
    """Yield each trial's outcome as it ends."""
    if not configs:
        return
    parcels = [(config.plain(), _partner_weights(config)) for config in configs]
    threads = max(config.threads for config in configs)
    if ray:
        yield from _on_ray(parcels, jobs, ray, threads)
    else:
        yield from _locally(parcels, jobs or max(1, (os.cpu_count() or 1) // threads))


def _partner_weights(config: Config) -> Files:
    paths = {name: Path(name) for name in partner_names(config) if name.lower() not in names()}
    return {name: (p / BEST if p.is_dir() else p).read_bytes() for name, p in paths.items()}


def run_trial(values: dict[str, Any], partners: Files) -> Files:
    original = config = Config.of(values)
    with tempfile.TemporaryDirectory() as scratch:
        copies = {}
        for index, (name, content) in enumerate(partners.items()):
            copies[name] = Path(scratch, str(index), Path(name).name)
            copies[name].mkdir(parents=True)
            (copies[name] / BEST).write_bytes(content)
        if copies:
            local = [str(copies.get(name, name)) for name in partner_names(config)]
            config = config.but({"ppo.partners": local})
        run = train(config, Path(scratch, "run", file_name(config.name)), quiet=True)
        run.begin(original)
        files = [path for path in run.path.rglob("*") if path.is_file() and path.name != LOCK]
        return {path.relative_to(run.path).as_posix(): path.read_bytes() for path in files}


def _locally(parcels: Sequence[tuple[Any, Files]], jobs: int) -> Iterator[Outcome]:
    def alone(parcel: tuple[Any, Files]) -> Files:
        # A process per trial, since one that dies takes its whole pool with it.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(run_trial, *parcel).result()

    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(alone, parcel): index for index, parcel in enumerate(parcels)}
        for future in as_completed(futures):
            error = future.exception()
            yield futures.pop(future), _one_line(error) if error else future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _on_ray(
    parcels: Sequence[tuple[Any, Files]], jobs: int | None, address: str, threads: int
) -> Iterator[Outcome]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    ours = not ray.is_initialized()
    if ours and address == "local":
        ray.init(
            "local",
            num_cpus=jobs and jobs * threads,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
        )
    elif ours:
        ray.init(address)
    try:
        if threads > (cores := ray.cluster_resources().get("CPU", 0)) and address == "local":
            raise ValueError(f"a trial needs {threads} threads, but Ray has {cores:g} cores")
        remote = ray.remote(num_cpus=threads, max_calls=1)(run_trial)
        pending = {remote.remote(*parcel): index for index, parcel in enumerate(parcels)}
        while pending:
            [ready], _ = ray.wait(list(pending))
            try:
                outcome = ray.get(ready)
            except ray.exceptions.RayError as error:
                outcome = _one_line(getattr(error, "cause", error))
            yield pending.pop(ready), outcome
    finally:
        if ours:
            ray.shutdown()


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__
