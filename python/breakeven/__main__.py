"""The command `breakeven`, which hands over to the program that the package carries."""

import os
import signal
import sys


def main() -> None:
    # pathlib would add a third to the time that this takes.
    program = f"{__file__.rpartition('/')[0]}/bin/breakeven"
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.environ.setdefault("BREAKEVEN_PYTHON", sys.executable)
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
