"""Run the command line as `python -m affspace`."""

import sys

from affspace.cli import main

if __name__ == "__main__":
    sys.exit(main())
