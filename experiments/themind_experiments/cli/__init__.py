"""The `themind` command. Each subcommand imports what it needs, so that help answers at once."""

import gc
import io
import os
import sys
import warnings

import click

from themind_experiments.cli import benchmarking, playing, scoring, training
from themind_experiments.printable import printable


def main() -> None:
    os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import from the current directory
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # our networks are too small to share out
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(message)}\n"
    try:
        themind(standalone_mode=False)
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        click.echo("\n".join(map(printable, usage.getvalue().splitlines())), err=True)
        sys.exit(error.exit_code)
    except click.Abort as error:
        if isinstance(error.__cause__, EOFError):  # click takes any of these for Ctrl-D
            raise error.__cause__ from None
        advice = printable(error.__cause__ or "")
        click.echo(f"Interrupted; {advice}" if advice else "Interrupted.", err=True)
        sys.exit(130)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        if os.environ.get("THEMIND_TRACEBACK"):
            raise
        sys.exit(f"Error: {printable(error)}")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="themind")
def themind() -> None:
    """The Mind as a benchmark for cooperative timing.

    An AGENT is a built-in name (see `themind list`), a run directory, module:attribute, or
    openai:MODEL.
    """
    if not {"-h", "--help"} & set(sys.argv):
        _import_the_game()


def _import_the_game() -> None:
    # Numba and its kin make a great many objects that live to the end. Unless they are frozen,
    # the garbage collector walks them again and again, which is a fifth of a short command.
    gc.disable()
    try:
        from themind.kernels import announce_compiling

        gc.freeze()
    finally:
        gc.enable()
    announce_compiling(lambda message: click.echo(message, err=True))


@themind.command("list")
def list_command() -> None:
    """Name the built-in agents, configs, sweeps, co-plays and studies."""
    from themind_agents import names
    from themind_agents.partners import HELD_OUT
    from themind_agents.plugins import AGENTS
    from themind_experiments.study import STUDIES
    from themind_experiments.sweep import COPLAYS, SWEEPS
    from themind_experiments.training.config import CONFIGS
    from themind_experiments.typed import shipped

    folders = {"Configs": CONFIGS, "Sweeps": SWEEPS, "Co-plays": COPLAYS, "Studies": STUDIES}
    lists = {"Agents": [name for name in names() if name not in HELD_OUT] + AGENTS.names()}
    lists["Test partners, not for training"] = list(HELD_OUT)
    lists |= {kind: shipped(folder) for kind, folder in folders.items()}
    for kind, entries in lists.items():
        click.echo(click.wrap_text(f"{kind}: {', '.join(entries)}", subsequent_indent="  "))


def _load_plugins(_: click.Context, __: click.Parameter, files: tuple[str, ...]) -> None:
    for file in files:
        from themind_agents.importing import import_named

        import_named(file)


for group in (training, scoring, benchmarking, playing):
    for command in group.COMMANDS:
        themind.add_command(command)

for command in themind.commands.values():
    click.option(
        "--plugin",
        multiple=True,
        type=click.Path(),
        metavar="FILE",
        envvar="THEMIND_PLUGIN",
        expose_value=False,
        callback=_load_plugins,
        help="A file or module of yours that registers agents, networks or trainers.",
    )(command)
