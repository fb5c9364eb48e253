"""The one way that loops are compiled."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from zlib import crc32

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock

_compile = partial(njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
# For a function that only kernels call, which is then cached as part of them. Without the
# wrappers for Python it compiles much sooner.
inner_kernel = _compile(no_cpython_wrapper=True)
# A lean kernel makes no array and returns none. So it need not count references to its arguments,
# which is slow where threads share them.
lean_inner_kernel = _compile(no_cpython_wrapper=True, _nrt=False)
# For a long function with one caller. Each level of calls compiles all that lies below it again.
inlined_kernel = _compile(inline="always")

# A child forked while another thread compiles would wait for that thread's lock for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


class _CheckedFile(IndexDataCacheFile):
    """Cache entries that say what they are for, and carry a checksum.

    numba writes the index before the code, and takes no lock. So after a full disk, or two
    first runs at once, the index may point to the code of another source or signature.
    """

    def save(self, key: Any, data: Any) -> None:
        entry = self._dump(((self._version, self._source_stamp, key), data))
        super().save(key, (crc32(entry), entry))

    def load(self, key: Any) -> Any:
        match super().load(key):
            case (checksum, bytes(entry)) if checksum == crc32(entry):
                purpose, data = pickle.loads(entry)
                if purpose == (self._version, self._source_stamp, key):
                    return data
        return None


class _OptionalCache(FunctionCache):
    """A cache that can only save time: whatever is wrong with it, the kernel is compiled."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise nearly anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, without the interpreter lock, and keep the result on disk.

    numba notices changes to a kernel's own file only, so a kernel calls none in another.
    """
    compiled = _compile(**options)(function)
    # numba raises this if neither the package nor the user's cache folder can be written.
    with suppress(RuntimeError):
        compiled._cache = _OptionalCache(function)
    return compiled


lean_kernel = partial(kernel, _nrt=False)
