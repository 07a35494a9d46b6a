"""The `tempre` command: its subcommands, notices and errors."""

import errno
import logging
import sys
from typing import Any

import click

from tempre.errors import TempreError
from tempre_cli import data, decode, evaluate, score, train


class Notices(logging.Handler):
    """Log lines on standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(self.format(record), file=sys.stderr)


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


for command in (
    data.data,
    decode.decode,
    evaluate.evaluate,
    score.score,
    train.train,
):
    main.add_command(command)
