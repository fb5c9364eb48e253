"""Whatever happens to the cache of compiled code, kernels give their answers."""

import multiprocessing
import sys
import threading
import time
from importlib.util import module_from_spec, spec_from_file_location

import pytest
from numba.core.compiler_lock import global_compiler_lock

SOURCE = "from symrules.support.kernels import kernel\n@kernel\ndef double(x):\n    return x * 2\n"


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Gives the kernel as a new process would see it."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    (path := tmp_path / "doubling.py").write_text(SOURCE)

    def load():
        spec = spec_from_file_location("doubling", path)
        monkeypatch.setitem(sys.modules, "doubling", module := module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.double

    return load


def is_cached(double):
    assert double(2) == 4
    return bool(double.stats.cache_hits)


def flipped(data):
    return data[:2000] + bytes(255 - byte for byte in data[2000:2100]) + data[2100:]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: data[:-9]),
        ("nbc", lambda data: b""),
        ("nbc", flipped),
    ],
)
def test_a_damaged_cache_is_rebuilt(fresh_kernel, tmp_path, suffix, damage):
    assert not is_cached(fresh_kernel())
    [path] = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert not is_cached(fresh_kernel())
    assert is_cached(fresh_kernel())


def test_code_that_a_racing_process_left_for_other_types_is_not_used(fresh_kernel, tmp_path):
    double = fresh_kernel()
    assert (double(1), double(0.25)) == (2, 0.5)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert fresh_kernel()(0.25) == 0.5


def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Python's own, on forking threads
def test_a_full_disk_costs_only_the_cache(fresh_kernel):
    resource = pytest.importorskip("resource")

    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))
        assert not is_cached(fresh_kernel())

    assert in_child(work) == 0
    assert not is_cached(fresh_kernel())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_forked_while_another_thread_compiles_can_compile(fresh_kernel):
    has_lock = threading.Event()

    def compile_slowly():
        with global_compiler_lock:
            has_lock.set()
            time.sleep(0.3)

    threading.Thread(target=compile_slowly).start()
    has_lock.wait()
    assert in_child(lambda: is_cached(fresh_kernel())) == 0
