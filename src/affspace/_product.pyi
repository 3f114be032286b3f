from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

def multiply(
    matrix: Any, dense: ArrayLike, out: NDArray[np.float32] | None = None
) -> NDArray[np.float32]: ...
