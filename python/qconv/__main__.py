"""The `qconv` command of the wheel: the program itself, and `qconv simulate`."""

from __future__ import annotations

import os
import signal
import sys

from qconv import _simulate_command
from qconv._program import PROGRAM


def main() -> None:
    if sys.argv[1:2] == ["simulate"]:
        sys.exit(_simulate_command.main(sys.argv[2:]))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would hand that on
    os.execv(PROGRAM, ["qconv", *sys.argv[1:]])


if __name__ == "__main__":
    main()
