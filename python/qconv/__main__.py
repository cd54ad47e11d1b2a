"""The `qconv` command of the wheel: the program itself, `qconv simulate` and `qconv compile`."""

from __future__ import annotations

import os
import signal
import sys

from qconv import _compile_command, _simulate_command
from qconv._program import PROGRAM, environment


def main() -> None:
    commands = {"compile": _compile_command.main, "simulate": _simulate_command.main}
    if len(sys.argv) > 1 and sys.argv[1] in commands:
        sys.exit(commands[sys.argv[1]](sys.argv[2:]))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would hand that on
    os.execve(PROGRAM, ["qconv", *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
