"""The engine among threads, child processes and signals."""

import ctypes
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from symrules import parse
from symrules.engines.prolog.engine import ask, own_engine

PREAMBLE = """
import symrules
model = symrules.parse("if x > 1 then y = a\\notherwise y = b")
"""


def start(tmp_path, code, **environment):
    script = tmp_path / "script.py"
    script.write_text(PREAMBLE + textwrap.dedent(code), encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    return subprocess.Popen(
        [sys.executable, script], cwd=tmp_path, env=os.environ | environment, text=True, **pipes
    )


def output_of(process):
    """What it printed, given a clean and silent exit."""
    output, errors = process.communicate(timeout=200)
    assert (errors, process.returncode) == ("", 0)
    return output.strip()


def test_eight_threads_on_several_models_get_their_own_answers():
    def work(threshold):
        model = parse(f"if x > {threshold} then y = 1\notherwise y = 0")
        values = np.arange(30_000) % 20
        for _ in range(5):
            assert model.predict({"x": values}).tolist() == (values > threshold).tolist()
            assert model.predict({"x": threshold + 1}).tolist() == [1]
            assert model.query("case(_, _C), classify(_C, Y)", [{"x": threshold}]) == [{"Y": 0}]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(16)))


def test_dropped_models_leave_no_modules_behind():
    def n_modules():
        return ask("bridge", "system:statistics", "modules")

    def cycle(n):
        assert parse(f"otherwise y = {n}").predict([{"x": 1}]).tolist() == [n]

    cycle(0)
    before = n_modules()
    for n in range(200):
        cycle(n)
    assert n_modules() <= before + 2


def test_a_call_leaves_no_text_buffer_behind():
    def buffers_in_use():
        with own_engine() as engine:
            engine._swipl.PL_mark_string_buffers(ctypes.byref(mark := ctypes.c_size_t()))
        return mark.value

    model, before = parse("if x = a then y = 1\notherwise y = 0"), buffers_in_use()
    for _ in range(100):
        assert model.predict({"x": "é"}).tolist() == [0]
    assert buffers_in_use() == before


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_predict_after_the_parent_has(tmp_path, method):
    code = f"""
        import multiprocessing
        if __name__ == "__main__":
            model.query("classify([x=2], a)")
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(*(each[0] for each in pool.map(model.predict, [{{"x": 2}}, {{"x": 0}}])))
                print(pool.apply(model.query, ["classify([x=2], Y)"]))
    """
    assert output_of(start(tmp_path, code)) == "a b\n[{'Y': 'a'}]"


def test_prolog_may_start_on_a_thread_that_ends(tmp_path):
    code = """
        import threading
        thread = threading.Thread(target=model.predict, args=[{"x": 2}])
        thread.start()
        thread.join()
        print(model.query("classify([x=0], Y)"))
    """
    assert output_of(start(tmp_path, code)) == "[{'Y': 'b'}]"


def test_ctrl_c_stops_a_goal_that_catches_everything(tmp_path):
    code = """
        goal = "writeln(started), flush_output, repeat, catch(sleep(1), _, true), fail"
        try:
            model.query(goal, trust=True)
        except KeyboardInterrupt:
            print(model.predict({"x": 2})[0], model.query("true"))
    """
    process = start(tmp_path, code)
    assert process.stdout.readline() == "started\n"
    process.send_signal(signal.SIGINT)
    assert output_of(process) == "a [{}]"


def test_an_abandoned_query_does_not_disturb_the_exit(tmp_path):
    code = """
        import threading
        model.query("repeat", limit=1)
        threading.Thread(target=model.query, args=["repeat, fail"], daemon=True).start()
        print(model.predict({"x": 2})[0])
    """
    assert output_of(start(tmp_path, code)) == "a"


def test_the_c_locale_changes_nothing(tmp_path):
    (tmp_path / "k.pl").write_text("concept(c).\nc(C) :- value(C, x, 'é').\n", encoding="utf-8")
    code = """
        rules = 'use "k.pl" if c then y = a if x = "日" then y = b otherwise y = c'
        model = symrules.parse(rules)
        print(*model.predict({"x": ["é", "日", "e"]}))
    """
    assert output_of(start(tmp_path, code, LC_ALL="C")) == "a b c"


def test_predicting_a_small_table_loads_neither_numba_nor_scikit_learn(tmp_path):
    code = """
        import sys
        model.predict({"x": list(range(1000))})
        print({"numba", "sklearn"} & sys.modules.keys())
    """
    assert output_of(start(tmp_path, code)) == "set()"


def test_many_small_batches_come_to_be_sent_by_compiled_code(tmp_path):
    code = """
        import sys
        batched = symrules.parse("if x > 1 then y = a otherwise y = b")
        for n_batches in 1, 30:
            for _ in range(n_batches):
                assert batched.predict({"x": [1, 2] * 5000}).tolist() == ["b", "a"] * 5000
            print("numba" in sys.modules, end=" ")
    """
    assert output_of(start(tmp_path, code)) == "False True"


def test_without_prolog_learning_works_and_predict_says_how_to_install(tmp_path):
    code = """
        X, y = {"x": [1, 2, 3, 4] * 9}, list("aabb") * 9
        learned = symrules.RipperClassifier().fit(X, y).model_
        assert learned.to_prolog() and learned.predict(X, engine="numpy").tolist() == y
        try:
            learned.predict(X)
        except symrules.PrologError as error:
            print(error)
    """
    nowhere = {"LIBSWIPL_PATH": str(tmp_path / "absent.so"), "SWI_HOME_DIR": str(tmp_path)}
    assert "apt install swi-prolog-nox" in output_of(start(tmp_path, code, **nowhere))


def test_a_child_forked_while_another_thread_is_in_prolog_can_predict(tmp_path):
    code = """
        import os, signal, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, on forking threads
        def keep_busy():
            while True:
                symrules.parse("otherwise y = c").query("classify([], _)")
        model.query("true")
        threading.Thread(target=keep_busy, daemon=True).start()
        for _ in range(30):
            if not os.fork():
                signal.alarm(30)
                os._exit(model.predict({"x": 2})[0] != "a")
            print(os.wait()[1], end="")
    """
    assert output_of(start(tmp_path, code)) == "0" * 30


def test_ctrl_c_stops_a_fit_and_the_next_one_works(tmp_path):
    code = """
        import numpy as np
        rng = np.random.default_rng(1)
        X, y = rng.random((50_000, 5)), rng.integers(2, size=50_000)
        symrules.RipperClassifier().fit(X, y)
        try:
            print("started", flush=True)
            symrules.RipperClassifier(k=10**9).fit(X, y)
        except KeyboardInterrupt:
            print(symrules.RipperClassifier().fit(X, X[:, 0] > 0.5).model_.n_rules)
    """
    process = start(tmp_path, code)
    assert process.stdout.readline() == "started\n"
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.5)
    process.send_signal(signal.SIGINT)
    assert output_of(process) == "1"


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    code = "print(symrules.OneRClassifier().fit([[1], [2]] * 9, [0, 1] * 9).model_.n_rules)"
    # This locator needs NUMBA_CACHE_DIR, so numba is left with no place for a cache.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    assert output_of(start(tmp_path, code, **nowhere)) == "2"


def test_personal_prolog_setup_is_not_loaded(tmp_path):
    noisy = ":- writeln(personal).\n"
    for name, text in {
        "init.pl": noisy,
        "lib/heaps.pl": f":- module(heaps, []).\n{noisy}",
        "pack/mine/pack.pl": "name(mine).\n",
        "pack/mine/prolog/mine.pl": ":- module(mine, []).\n",
    }.items():
        path = tmp_path / "swi-prolog" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    code = """
        goal = "use_module(library(heaps)), exists_source(library(mine))"
        print(model.predict({"x": 2})[0], model.query(goal, trust=True))
        import pyswip
        print(list(pyswip.Prolog.query("X = 1")), pyswip.core.PL_VARIABLE)
    """
    folders = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    assert output_of(start(tmp_path, code, **folders)) == "a []\n[{'X': 1}] 1"
