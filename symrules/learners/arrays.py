"""The types of the arrays that learners and kernels pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]  # Sets of rows; see `bitsets`.
Int32s = NDArray[np.int32]  # Chiefly class labels.
UInt32s = NDArray[np.uint32]  # Chiefly row numbers.
Array = NDArray[Any]  # Records, or codes, whose width depends on the table.
