"""The error for a user's mistakes, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class TempreError(Exception):
    """A mistake that the user can correct. The message names the value, the place and the fix."""


def unknown(what: str, name: str, known: Iterable[str]) -> TempreError:
    choices = sorted(known)
    guesses = get_close_matches(name, choices, n=1)
    guess = f" Did you mean {guesses[0]!r}?" if guesses else ""
    listing = f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."
    return TempreError(f"Unknown {what} {name!r}.{guess} {listing}")


def some_of(names: Iterable[str], limit: int = 5) -> str:
    listed = list(names)
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


class Stopped(Exception):
    """A plugin ends the job on purpose, as a dry run does. The command prints it, and succeeds."""
