"""Commands at which people take a seat."""

from pathlib import Path
from typing import Any

import click

from themind_experiments.cli.options import PATH, Command, game_settings


def server_options(command: Command) -> Command:
    for option in (
        click.option("--url", help="The address that players use, if behind a proxy."),
        click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0: any."),
        click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other computers in."),
    ):
        command = option(command)
    return command


@click.command("play")
@click.argument("agents", nargs=-1, metavar="[AGENT...]")
@click.option("--people", type=click.IntRange(1, 4), default=1, help="The others join by a link.")
@click.option("--mode", help="campaign, normal or blind.")
@click.option("--set", "others", multiple=True, metavar="KEY=VALUE", help="Any other setting.")
@click.option("--seed", type=click.IntRange(0), help="Deals every game the same cards.")
@click.option("--out", type=PATH, default="games", help="The folder for the replays.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
@server_options
def play_command(
    agents: tuple[str, ...],
    people: int,
    seed: int | None,
    out: Path,
    browser: bool,
    host: str,
    port: int,
    url: str | None,
    **game: Any,
) -> None:
    """Play in the browser, with agents and other people."""
    from themind._plumbing.extras import require

    require("play")
    import threading
    import webbrowser

    from themind_experiments.play.limits import Limits
    from themind_experiments.play.lineup import Deal, default_partner, line_up
    from themind_experiments.play.open_play import OpenPlay
    from themind_experiments.play.server import LOOPBACK, serve

    partners = agents if agents or people > 1 else (default_partner(),)
    lineup = line_up(partners, people, game_settings(**game))
    venue = OpenPlay(lineup, out, Limits(), None if seed is None else Deal(seed))

    def started(address: str) -> None:
        click.echo(f"Play at {address}\nGames are saved in {out}. Ctrl-C stops the server.")
        if people > 1 and host == LOOPBACK and not url:
            click.echo("Only this computer can join. For others, add --host 0.0.0.0.")
        if browser:  # a browser in the terminal would block until it is closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(venue, host, port, url, started)


@click.command("study")
@click.argument("config")
@click.option("--out", type=PATH, help="The study's folder.  [default: studies/NAME]")
@click.option("--export", "export_only", is_flag=True, help="Only write the CSV files.")
@server_options
def study_command(
    config: str, out: Path | None, export_only: bool, host: str, port: int, url: str | None
) -> None:
    """Run a study from a YAML file, or resume one from its folder. Try the shipped one: example."""
    from themind._plumbing.extras import require

    require("play")
    from themind_experiments.play.limits import Limits
    from themind_experiments.play.server import serve
    from themind_experiments.study import StudyFolder, export, load_study
    from themind_experiments.study.visits import StudyVenue

    source = Path(config).expanduser()
    own = StudyFolder(source.parent if source.name == "study.yaml" else source)
    is_folder = len(source.parts) > 1 and not source.suffix and not source.is_file()
    study = own.study() if own.begun or is_folder else load_study(config)
    folder = StudyFolder(out or (own.path if own.begun else Path("studies", study.name)))

    def started(address: str) -> None:
        click.echo(f"Send each participant to {address}?{study.id_parameter}=THEIR_ID")
        click.echo(f"The data are in {folder.path}. Ctrl-C stops the server and exports them.")

    if not export_only:
        lineups = study.lineups()
        with folder.held_for(study):
            serve(StudyVenue(study, lineups, folder, Limits()), host, port, url, started)
    for path in export(folder.path):
        click.echo(f"Wrote {path}")


@click.command("fit")
@click.argument("sources", nargs=-1, required=True, type=PATH, metavar="FOLDER | REPLAY.json...")
@click.option("--out", type=PATH, help="For the partner files.  [default: FOLDER/partners]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def fit_command(sources: tuple[Path, ...], out: Path | None, as_json: bool) -> None:
    """Estimate each person's pace, bend and noise, and save them as partners."""
    from themind._plumbing.extras import require

    require("play", "scipy")
    from themind_experiments.fitting.people import fit_people, report, save_partners

    fits = fit_people(*sources)
    out = out or (sources[0] if sources[0].is_dir() else sources[0].parent) / "partners"
    report(fits, save_partners(fits, out), as_json)


COMMANDS = (play_command, study_command, fit_command)
