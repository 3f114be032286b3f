"""The process behind the `affspace` command and `python -m affspace`."""

import signal
import sys

from affspace.cli import main


class _WithoutPandas:
    """PyArrow imports pandas wherever it is installed, which doubles the time of a small job."""

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command does not use pandas", name=name)


def run() -> None:
    """Run the command line, and exit with its status."""
    sys.meta_path.insert(0, _WithoutPandas)
    for name in ("SIGTERM", "SIGHUP"):
        stop = getattr(signal, name, None)
        if stop and signal.getsignal(stop) == signal.SIG_DFL:
            # Unwinding, as on Ctrl-C, removes half-written output.
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    sys.exit(main())


if __name__ == "__main__":
    run()
