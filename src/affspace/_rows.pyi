from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Style(IntEnum):
    RAW = 0
    CSV = 1
    TSV = 2
    JSON = 3

def join_rows(
    columns: list[tuple[bytes, Any, Style]], end: bytes, missing: bytes
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]: ...
def format_scores(scores: NDArray[np.float64]) -> tuple[NDArray[np.int32], NDArray[np.uint8]]: ...
