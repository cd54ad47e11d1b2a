"""What the commands that are written in Python print with."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from qconv.errors import InputError, QconvError


def command_parser(name: str, description: str, example: str) -> argparse.ArgumentParser:
    """With the flags that each of these commands has."""
    parser = argparse.ArgumentParser(
        prog=f"qconv {name}",
        description=description,
        epilog=f"Example: qconv {name} {example}",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--in", dest="model", required=True, metavar="FILE", help="A model with Q/DQ nodes")
    add("--channel-last", action="store_true", help="The samples' raw files are channel-last")
    return parser


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {op}" for op, count in sorted(counts.items())) or "nothing"


def printable(text: str) -> str:
    """A name from a model must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def print_lines(lines: list[str]) -> None:
    print("\n".join(map(printable, lines)))


def reporting_errors(main: Callable[[list[str]], int]) -> Callable[[list[str]], int]:
    def guarded(arguments: list[str]) -> int:
        try:
            return main(arguments)
        except (QconvError, OSError) as error:
            print(f"error: {printable(str(error))}", file=sys.stderr)
            return (error if isinstance(error, QconvError) else InputError).exit_status

    return guarded
