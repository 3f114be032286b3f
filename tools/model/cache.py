"""Keep the slow stages' results in a folder outside the repository."""

import hashlib
import inspect
import os
import pickle
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from affspace._atomic import atomic_write

FOLDER = Path(os.environ.get("AFFSPACE_CACHE", Path.home() / ".cache" / "affspace-model"))


def recall(name: str, default=None):
    """Return what `keep` stored under this name."""
    path = FOLDER / f"{name}.pickle"
    return pickle.loads(path.read_bytes()) if path.exists() else default


def keep(name: str, value) -> None:
    """Store a value."""
    FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic_write(FOLDER / f"{name}.pickle") as temporary:
        temporary.write_bytes(pickle.dumps(value))


def cached(stage: Callable) -> Callable:
    """Run a stage again only when its arguments or its module's source change."""

    @wraps(stage)
    def run(*arguments):
        source = inspect.getsource(inspect.getmodule(stage))
        digest = hashlib.sha256(repr((source, arguments)).encode()).hexdigest()
        name = f"{stage.__name__}-{digest[:12]}"
        if (value := recall(name)) is None:
            keep(name, value := stage(*arguments))
        return value

    return run
