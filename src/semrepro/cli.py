"""The `semrepro` command. Each command imports what it needs, so that --help answers at once."""

import shlex
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from semrepro.errors import InputError, exit_on_input_error

app = typer.Typer(
    help="Reproduce three studies of meaning and memory, claim by claim, and run their models on your own data.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
Studies = Annotated[
    list[str] | None, typer.Argument(metavar="[STUDY]...", help="dementia, perirhinal or eeg; all by default.")
]
Configs = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="C", help="A preset (quick, robustness) or a YAML file. Later ones override."),
]
Results = Annotated[Path, typer.Option("--out", metavar="DIR", help="The results directory.")]


def _show_version(requested: bool) -> None:
    if requested:
        print(f"semrepro {import_module('importlib.metadata').version('semrepro')}")
        raise typer.Exit


@app.callback()
def _add_global_options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def run(
    context: typer.Context,
    studies: Studies = None,
    config: Configs = None,
    out: Results = Path("results"),
    cores: Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use; all by default.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="P", help="slurm, or any Snakemake profile.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Say what would run and why.")] = False,
) -> None:
    """Run the studies, decide their claims and write the report.

    Arguments after -- go to Snakemake.
    """
    from semrepro.config.loader import load_config
    from semrepro.workflow.launcher import build_arguments, describe_run, run_workflow

    settings, results = load_config(config or [], {"studies": studies} if studies else {}), out.absolute()
    extra = [*(context.obj or []), *(["--dry-run"] if dry_run else [])]
    monitor = run_workflow(build_arguments(settings, results, cores, profile, extra), results)
    for line in describe_run(monitor, results):
        print(line)


@app.command()
def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR")],
    study: Annotated[
        Literal["dementia", "perirhinal", "eeg"] | None, typer.Option(help="Write a short config for this study only.")
    ] = None,
) -> None:
    """Write a commented config to start from."""
    from semrepro.bundled_files import CONFIG
    from semrepro.config_reference import format_starter_config
    from semrepro.io.files import write_atomic

    file = directory / "config.yaml"
    if file.exists() or file.is_symlink():
        raise InputError(f"{file}: exists already, and is left as it is. Name another directory.")
    write_atomic(file, (CONFIG / f"starters/{study}.yaml").read_bytes() if study else format_starter_config().encode())
    print(f"Wrote {file}. Point it at your data, then run: semrepro check --config {shlex.quote(str(file))}")


@app.command()
def check(studies: Studies = None, config: Configs = None) -> None:
    """Read the config and the data, say what was found, and estimate the time of a run."""
    from semrepro.config.loader import load_config

    settings = load_config(config or [], {"studies": studies} if studies else {})
    for study in settings.studies:
        print(study, *import_module(f"semrepro.{study}.check").describe_input(settings), sep="\n  ", flush=True)

    from semrepro.workflow.launcher import estimate_first_run

    print(f"Estimated time of a first run: {estimate_first_run(settings)}.")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A directory such as results/eeg/models/lda-whole.")],
    recordings: Annotated[list[Path], typer.Argument(metavar="RECORDING...", help="Files, directories or BIDS roots.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    event: Annotated[
        list[str] | None, typer.Option(metavar="E", help="An event to score; by default those it was trained on.")
    ] = None,
    trust: Annotated[bool, typer.Option("--trust", help="Load your own estimator, which can run any code.")] = False,
) -> None:
    """Score new recordings with a saved model."""
    from semrepro.eeg.predict import predict as predict_trials
    from semrepro.io.frames import write_csv

    if out.is_file():
        header = b"participant,trial,probability"
        with out.open("rb") as file:
            if not header.startswith(file.read(len(header))):
                raise InputError(f"{out}: exists and holds no predictions, so it is left as it is. Name another file.")
    table = predict_trials(model, recordings, event or [], trust=trust)
    write_csv(table, out)
    print(f"Wrote {out}. Trials scored: {len(table)}. Participants: {table['participant'].nunique()}.")


@app.command()
def clean(out: Results = Path("results")) -> None:
    """Delete the stored steps that the last run did not use."""
    from semrepro.workflow.cleaning import delete_unused_steps

    step_count, byte_count = delete_unused_steps(out.absolute())
    print(f"Deleted {step_count} stored steps, {byte_count / 1e6:.0f} MB.")


def main() -> None:
    arguments = sys.argv[1:]
    end = arguments.index("--") if "--" in arguments and arguments[0] == "run" else len(arguments)
    with exit_on_input_error():
        app(arguments[:end], prog_name="semrepro", obj=arguments[end + 1 :])
