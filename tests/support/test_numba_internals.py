"""The private parts of numba that support/kernels.py builds on.

Its cache swallows errors, so without this a rename in numba would only make every start slow.
"""

import numpy as np
import pytest
from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile


def double(x):
    return x * 2


def test_a_dispatcher_keeps_its_cache_in_an_attribute():
    assert isinstance(njit(cache=True)(double)._cache, FunctionCache)


def test_a_cache_has_a_locator_and_a_file_name():
    implementation = FunctionCache(double)._impl
    assert implementation.locator.get_source_stamp()
    assert "double" in implementation.filename_base


@pytest.mark.parametrize("name", ["_dump", "_version", "_source_stamp"])
def test_a_cache_file_has_what_a_checked_entry_needs(name):
    file = FunctionCache(double)._cache_file
    assert isinstance(file, IndexDataCacheFile) and hasattr(file, name)


@pytest.mark.parametrize("counts", [True, False])
def test_the_option_nrt_decides_whether_references_are_counted(counts):
    compiled = njit(lambda array: array, _nrt=counts)
    compiled(np.zeros(1))
    assert ("NRT_incref" in compiled.inspect_llvm(compiled.signatures[0])) == counts
