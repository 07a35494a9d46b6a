"""The `tempre` command: its subcommands, notices and errors."""

import errno
import logging
import sys
from typing import Any

import click

from tempre.errors import TempreError
from tempre_cli import (
    ablate,
    compare,
    crossval,
    data,
    decode,
    errors,
    evaluate,
    plugins,
    predict,
    score,
    train,
)


class Notices(logging.Handler):
    """Log lines on standard error, above any progress bar. A warning is shown once."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        if (line := self.format(record)) not in self.shown:
            tqdm.write(line, file=sys.stderr)
        if record.levelno >= logging.WARNING:
            self.shown.add(line)


class Tempre(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TempreError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(str(error)) from error


@click.group(cls=Tempre, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tempre")
@click.option("--quiet", "-q", is_flag=True, help="Show warnings, but no progress lines.")
@click.pass_context
def main(context: click.Context, quiet: bool) -> None:
    """Event temporal relations, decoded into consistent timelines."""
    handler = Notices()
    logging.getLogger().addHandler(handler)
    context.call_on_close(lambda: logging.getLogger().removeHandler(handler))
    for package in ("tempre", "tempre_plugins"):
        logging.getLogger(package).setLevel(logging.WARNING if quiet else logging.INFO)


for module in (
    ablate,
    compare,
    crossval,
    data,
    decode,
    errors,
    evaluate,
    plugins,
    predict,
    score,
    train,
):
    main.add_command(getattr(module, module.__name__.rpartition(".")[2]))
