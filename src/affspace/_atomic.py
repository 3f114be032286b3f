"""Write a file whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` when the block ends without an error.

    The temporary file sits beside the target and ends with the target's suffixes, so a writer
    that picks its format by suffix can use it. An existing file keeps its permissions, and a
    symbolic link keeps pointing at it. A device or a pipe cannot be replaced, so it is yielded
    as it is.
    """
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(given))
    if given.exists() and not given.is_file():
        yield given
        return
    target = Path(os.path.realpath(given))
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(given))
    temporary = target.with_name(f".{os.urandom(6).hex()}.{given.name[-40:]}")
    mode = stat.S_IMODE(target.stat().st_mode) if exists else 0o666
    try:
        # A private file's new contents are private from the first byte.
        temporary.touch(mode | stat.S_IWUSR, exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from None
    try:
        yield temporary
        with open(temporary, "r+b") as file:
            os.fsync(file.fileno())
        if exists:
            temporary.chmod(mode)
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
