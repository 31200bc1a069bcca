"""The subcommands that start an assignment and print its sheets."""

import os
from importlib.resources import files
from pathlib import Path

import click

from probalg.cli.common import FILE, reporting_errors
from probalg.errors import OutputError
from probalg.render.printable import write_output

_SUFFIXES = {"document": ".tex", "latex": ".tex", "pdf": ".pdf", "html": ".html", "text": ".txt"}


@click.command()
@click.argument("assignment", type=FILE)
@click.option(
    "-f",
    "--format",
    type=click.Choice(list(_SUFFIXES)),
    help="`latex` is a fragment to \\input, and `document` a whole LaTeX file. Default: document.",
)
@click.option("-o", "--output", type=FILE, help="The question sheet. Default: beside ASSIGNMENT.")
@click.option("--solutions", type=FILE, help="The solution sheet. Default: beside the questions.")
@click.option("--width", type=float, help="The width of your template's text, in ems.")
@click.option("--force", is_flag=True, help="Replace .tex files that differ, edits and all.")
def worksheet(
    assignment: Path,
    format: str | None,
    output: Path | None,
    solutions: Path | None,
    width: float | None,
    force: bool,
) -> None:
    """Write an assignment's question sheet and its solutions.

    \b
    Examples:
      probalg worksheet docs/examples/course.toml
      probalg worksheet docs/examples/course.toml -o sheet.html
    """
    import probalg
    from probalg.grading.assignments.outputs import check_distinct

    suffix = _SUFFIXES[format or "document"]
    output = output or assignment.parent / f"{assignment.stem}{suffix}"
    solutions = solutions or output.parent / f"{output.stem}-solutions{output.suffix}"
    if format and {output.suffix.lower(), solutions.suffix.lower()} != {suffix}:
        raise click.UsageError(f"--format {format} goes in a {suffix} file")
    options: dict[str, object] = {"standalone": False} if format == "latex" else {}
    options |= {} if width is None else {"width": width}
    with reporting_errors():
        questions = probalg.Assignment.load(assignment)
        check_distinct(questions.files, [output, solutions])
        contents = {
            file: probalg.worksheet(questions, solutions=file is solutions).content(file, **options)
            for file in (output, solutions)
        }
        for file, content in contents.items():
            if file.suffix.lower() == ".tex" and not force:
                _keep(file, content)
        for file, content in contents.items():
            write_output(file, content)
    click.echo(f"Wrote {output} and {solutions}.")


@click.command()
@click.argument("kinds", nargs=-1, required=True)
@click.option("--seed", required=True, help="Any text, such as a student's id.")
@click.option("--size", default=5, help="Variables in each model, from 4 to 8. Default: 5.")
@click.option("--count", default=1, help="Questions of each kind. Default: 1.")
@click.option("-o", "--output", type=FILE, help="Write the assignment file, instead of showing it.")
@click.option("--force", is_flag=True, help="Replace a file that differs.")
def practice(
    kinds: tuple[str, ...], seed: str, size: int, count: int, output: Path | None, force: bool
) -> None:
    """Make an assignment of fresh questions. The same seed gives the same ones.

    KINDS are keys of the assignment file, such as independent, derive, number or effect.

    \b
    Examples:
      probalg practice independent --seed 7 --count 3
      probalg practice derive number effect --seed s1024 --size 4 -o s1024.toml
    """
    import probalg

    with reporting_errors():
        text = probalg.practice(kinds, seed=seed, size=size, count=count)
        if output is None:
            click.echo(text, nl=False)
            return
        if not force:
            _keep(output, text.encode())
        write_output(output, text.encode())
    click.echo(f"Wrote {output}.")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write a small assignment, and some answers to it, to start from.

    \b
    Examples:
      probalg init homework
    """
    starters = files("probalg.worksheets") / "starter"
    assignment, answers = folder / "assignment.toml", folder / "answers.csv"
    with reporting_errors():
        for file in assignment, answers:
            if os.path.lexists(file):
                raise OutputError(f"{file} exists already: name another folder")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make {folder}: {error.strerror}") from None
        for file in assignment, answers:
            write_output(file, (starters / file.name).read_bytes())
    click.echo(f"Wrote {assignment} and {answers}. Try:")
    click.echo(f"  probalg worksheet {assignment} --format html")
    click.echo(f"  probalg grade {assignment} {answers}")


def _keep(file: Path, content: bytes) -> None:
    """Refuse to replace a file of a kind that people edit."""
    if os.path.isfile(file) and os.access(file, os.R_OK) and file.read_bytes() != content:
        raise OutputError(f"{file} exists, and may hold your edits: --force replaces it")


COMMANDS = init, worksheet, practice
