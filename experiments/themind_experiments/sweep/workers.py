"""Where a sweep's trials run: in local processes, or on Ray."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

from themind._plumbing.files import write_atomically
from themind_agents.importing import import_named
from themind_agents.plugins import plugin_files
from themind_experiments.evaluation.cores import all_cores, end_with_parent
from themind_experiments.training.config import Config
from themind_experiments.training.inputs import Inputs
from themind_experiments.training.run import LOCK, Run
from themind_experiments.training.starting import resume, start

Files = dict[str, bytes]
Outcome = tuple[int, str | None]  # which job, and what went wrong, if anything


class Job(NamedTuple):
    config: dict[str, Any]  # plain, since a worker must load the plugins before it can read it
    path: Path
    inputs: Inputs

    def run(self, plugins: Sequence[Path]) -> None:
        for plugin in plugins:
            import_named(plugin)
        config, run = Config.of(self.config), Run(self.path)
        if run.config_file.exists():
            run.keep_inputs(config, self.inputs)
            resume(self.path, quiet=True)
        else:
            start(config, self.path, self.inputs)


def locally(jobs: Sequence[Job], at_once: int | None) -> Iterator[Outcome]:
    """Yield each job's outcome as it ends."""
    # A spawned process runs the main script again by itself.
    main = getattr(sys.modules["__main__"], "__file__", "")
    plugins = [file for file in plugin_files() if file != Path(main).resolve()]

    def alone(job: Job) -> None:
        # A process per trial, since one that dies takes its whole pool with it.
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawn, end_with_parent) as process:
            process.submit(job.run, plugins).result()

    threads = max(job.config["threads"] for job in jobs)
    pool = ThreadPoolExecutor(at_once or max(1, all_cores() // threads))
    try:
        futures = {pool.submit(alone, job): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            error = future.exception()
            yield futures[future], _one_line(error) if error else None
    finally:
        pool.shutdown(cancel_futures=True)


def on_ray(jobs: Sequence[Job], address: str) -> Iterator[Outcome]:
    """The same on Ray, given "local" or a cluster's address."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as empty:
        if ours := not ray.is_initialized():
            with chdir(empty):  # Ray's workers import from the directory that it starts in
                ray.init(address, **local if address == "local" else {})
        try:
            needs = [resources(job) for job in jobs]
            for kind in ("CPU", "GPU") if address == "local" else ():
                most = max(need[f"num_{kind.lower()}s"] for need in needs)
                if most > (present := ray.cluster_resources().get(kind, 0)):
                    raise ValueError(f"a trial needs {most} {kind}, but Ray has {present:g}")
            remote = ray.remote(max_calls=1)(run_elsewhere)
            pending = {
                remote.options(**need).remote(*luggage(job)): index
                for index, (job, need) in enumerate(zip(jobs, needs, strict=True))
            }
            while pending:
                [ready], _ = ray.wait(list(pending))
                index = pending.pop(ready)
                try:
                    files, problem = ray.get(ready)
                except ray.exceptions.RayError as error:
                    files, problem = {}, _one_line(error)
                _write(files, jobs[index].path)
                yield index, problem
        finally:
            if ours:
                ray.shutdown()


def resources(job: Job) -> dict[str, int]:
    config = Config.of(job.config)
    return {"num_cpus": config.threads, "num_gpus": int(config.trainer.device == "cuda")}


def luggage(job: Job) -> tuple[Job, Files, Files]:
    """For a worker that shares no disk with us: the job, the run so far, and the plugins."""
    return job, _read(job.path), {file.name: file.read_bytes() for file in plugin_files()}


def run_elsewhere(job: Job, files: Files, plugins: Files) -> tuple[Files, str | None]:
    """Return the run directory, even after a failure, and what went wrong."""
    with tempfile.TemporaryDirectory() as scratch:
        path, problem = Path(scratch, "run", job.path.name), None
        _write(files, path)
        _write(plugins, Path(scratch))
        try:
            job._replace(path=path).run([Path(scratch, name) for name in plugins])
        except Exception as error:
            problem = _one_line(error).replace(str(path), str(job.path))
        return _read(path), problem


def _read(directory: Path) -> Files:
    paths = [path for path in directory.rglob("*") if path.is_file() and path.name != LOCK]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def _write(files: Files, directory: Path) -> None:
    """In an order that leaves a run which can be resumed, wherever it is interrupted."""
    run = Run(directory)
    contents = {directory / name: content for name, content in files.items()}
    first, last = [run.config_file, run.best], [run.checkpoint, run.last, run.evaluation_file]
    others = [path for path in contents if path not in first + last]
    for path in first + others + last:
        if path in contents:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, contents[path])


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__
