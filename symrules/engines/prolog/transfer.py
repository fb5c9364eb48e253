"""Many rows into Prolog and a number for each back, through its C interface."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from symrules.engines.prolog.engine import QUIET_QUERY
from symrules.engines.prolog.terms import EXACT_INTEGERS
from symrules.support.kernels import kernel

# Declared by name, which numba can cache; pyswip has loaded the symbols globally by the first call.
# A status is one byte: C's bool in newer versions, and the lowest byte of an int in older ones.
_handle, _status = types.intp, types.uint8


def _declare(name: str, result: types.Type, *arguments: types.Type) -> types.ExternalFunction:
    return types.ExternalFunction(name, result(*arguments))


_open_frame = _declare("PL_open_foreign_frame", _handle)
_discard_frame = _declare("PL_discard_foreign_frame", types.void, _handle)
_new_terms = _declare("PL_new_term_refs", _handle, _handle)
_put_term = _declare("PL_put_term", _status, _handle, _handle)
_put_nil = _declare("PL_put_nil", _status, _handle)
_put_integer = _declare("PL_put_int64", _status, _handle, types.int64)
_put_float = _declare("PL_put_float", _status, _handle, types.float64)
_put_argument = _declare("PL_get_arg_sz", _status, _handle, _handle, _handle)
_get_functor = _declare("PL_get_functor", _status, _handle, _handle)
_build = _declare("PL_cons_functor_v", _status, _handle, _handle, _handle)
_prepend = _declare("PL_cons_list", _status, _handle, _handle, _handle)
_call = _declare("PL_call_predicate", _status, _handle, types.int32, _handle, _handle)
_split_list = _declare("PL_get_list", _status, _handle, _handle, _handle)
_get_float = _declare("PL_get_float", _status, _handle, _handle)


@kernel
def answer_rows(
    cells: NDArray[np.float64],
    offsets: NDArray[np.intp],
    handles: tuple[int, int, int, int, int],
    results: NDArray[np.float64],
) -> bool:
    """Call `all_rows/4` once. False if it did not give a number for every row.

    `cells` has shape (n_columns, n_rows). A column's offset is 0 if it holds numbers; else its
    code c stands for argument `offset + c` of the dictionary term.
    """
    predicate, job, limit, template, dictionary = handles
    n_columns, n_rows = len(offsets), len(results)
    frame = _open_frame()
    functor = np.zeros(1, np.intp)
    arguments = _new_terms(n_columns + 5)
    rows, answers, item, first_cell = arguments + 2, arguments + 3, arguments + 4, arguments + 5
    ok = _get_functor(template, functor.ctypes.data)
    ok &= _put_term(arguments, job) & _put_term(arguments + 1, limit) & _put_nil(rows)
    for row in range(n_rows - 1, -1, -1):
        for column in range(n_columns):
            cell, term = cells[column, row], first_cell + column
            if offsets[column]:
                ok &= _put_argument(offsets[column] + int(cell), dictionary, term)
            elif abs(cell) <= EXACT_INTEGERS and cell == int(cell):
                ok &= _put_integer(term, int(cell))
            elif cell == cell:
                ok &= _put_float(term, cell)
            else:
                _put_nil(term)
        ok &= _build(item, functor[0], first_cell) & _prepend(rows, item, rows)
    ok = ok and _call(0, QUIET_QUERY, predicate, arguments)
    for row in range(n_rows):
        address = results.ctypes.data + row * results.itemsize
        ok = ok and _split_list(answers, item, answers) and _get_float(item, address)
    _discard_frame(frame)
    return ok != 0
