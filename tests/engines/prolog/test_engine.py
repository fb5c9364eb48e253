import ctypes

from symrules.engines.prolog.engine import ask


def test_the_private_path_of_pyswip_names_the_running_library():
    assert ask("bridge", "system:succ", "1") == 2  # Prolog must start before pyswip is imported.
    from pyswip import core

    assert ctypes.CDLL(core._path).PL_is_initialised(None, None)
