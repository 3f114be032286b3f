"""Run pytest on extensions built with GCC's address and undefined-behaviour sanitizers (Linux).

    python tools/sanitize.py [pytest arguments]

The build goes to build/sanitize, so the ordinary one is left alone. Any finding ends the run.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "sanitize"
FLAGS = "-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -fno-wrapv"


def gcc_library(name: str) -> str:
    return subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()


def main() -> int:
    build = ["build", "--debug", f"--build-base={BUILD}", f"--build-lib={BUILD / 'lib'}"]
    flags = {"CC": "gcc", "CFLAGS": FLAGS, "LDFLAGS": FLAGS}
    subprocess.run(
        [sys.executable, "setup.py", "-q", *build], cwd=ROOT, env=os.environ | flags, check=True
    )
    runtime = {
        "PYTHONPATH": str(BUILD / "lib"),
        "PYTHONMALLOC": "malloc",  # Python's own pools would hide overruns of small objects
        # The sanitizer must load first, and needs libstdc++ there to pass on C++ exceptions.
        "LD_PRELOAD": f"{gcc_library('libasan.so')} {gcc_library('libstdc++.so')}",
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",  # Python never frees it all
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }
    # Capturing the file descriptors would lose the report of a finding.
    pytest = [sys.executable, "-m", "pytest", "--capture=sys", *sys.argv[1:]]
    return subprocess.run(pytest, env=os.environ | runtime).returncode


if __name__ == "__main__":
    sys.exit(main())
