import numpy as np
from numpy.typing import NDArray

PLAIN: int
FILLER: int
NEGATOR: int
REVERSER: int
EXCESS: int
INTENSIFIER: int

def settle(affect: NDArray[np.float32], signs: NDArray[np.float32]) -> None: ...
def compose(
    affect: NDArray[np.float32],
    rows: NDArray[np.intp],
    roles: NDArray[np.int8],
    lengths: NDArray[np.intp],
    out: NDArray[np.float32],
) -> None: ...
