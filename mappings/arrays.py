"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, 3): upright sRGB
Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]  # by name
Vectors = NDArray[np.int8]  # (..., dimensions): only the direction counts
