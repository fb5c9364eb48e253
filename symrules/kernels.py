"""The one way that loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit

_compile = partial(njit, nogil=True, error_model="numpy")
# For a function that only kernels call, which is then cached as part of them. Without the
# wrappers for Python it compiles much sooner.
inner_kernel = _compile(no_cpython_wrapper=True, no_cfunc_wrapper=True)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the interpreter lock, and keep the result on disk.

    numba notices changes to a kernel's own file only, so a kernel calls none in another.
    """
    try:
        return _compile(cache=True)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return _compile()(function)
