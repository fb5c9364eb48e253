"""Putting one question to every row of a table, a chunk at a time."""

import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import Engine, changing, interruptibly, own_engine
from symrules.engines.prolog.rows import Rows
from symrules.errors import PrologError

# For one row, and also for a chunk: so no row that passes in a chunk would fail alone.
MAX_INFERENCES = 10_000_000
MAX_SECONDS = 8.0
# For a chunk. It is a time, since Prolog does not count the facts that it tries as inferences.
MAX_JOIN_SECONDS = 30.0
CHUNK_ROWS = 1_000  # Larger chunks save calls, but take more stack and longer to retry.
_CHUNK_CELLS = 1_000_000
# Writing this many cells as text takes as long as importing numba, or as calling it.
_CELLS_WORTH_IMPORTING, _CELLS_WORTH_CALLING = 500_000, 1_000
_ROWS_PER_THREAD = 10_000  # Fewer would not repay starting an engine.
_MAX_THREADS = 8  # Each has its own stacks, and all share Python's lock between chunks.
# A job that has met this many rows is compiled as a decision tree. With fewer, trying the rules
# in turn takes less time than growing the tree.
TREE_ROWS = 10_000
_REGROWTH = 8  # The tree is grown anew, and larger, when the rows met have multiplied by this.
_SAMPLE_ROWS = 500  # More would tell little more about how far down the list the rows go.
# A tree's budget is in tests, each of which takes as long to place as 80 rules take to try. So
# growing takes about a quarter of the time that the plain list would have spent on the rows.
_TRIES_PER_TEST = 320
# Past either, a larger tree takes longer to grow and gains little: it outgrows the CPU's caches.
_MAX_TESTS_PER_RULE, _MAX_TESTS = 400, 2_000_000


class RowError(PrologError):
    """Knowledge failed on a row, which counts from 0."""

    row = 0


@dataclass
class Job:
    """A question of `prolog/engine/rows.pl`, compiled as `name`; `guarded` if user code runs.

    One that `joins` related data may take any time on a row, so it has a limit too.
    """

    module: str
    name: str
    question: str
    layout: str
    guarded: bool
    rule_indices: dict[str, int]
    joins: bool = False
    tree: str | None = field(default=None, init=False)  # Answers as `name` does, but sooner.
    rows_met: int = field(default=0, init=False)
    _next_growth: float = field(default=TREE_ROWS, init=False)

    @property
    def limit(self) -> str:
        return str(MAX_INFERENCES if self.guarded else 0)

    @property
    def patience(self) -> float:
        return MAX_JOIN_SECONDS if self.joins else MAX_SECONDS

    def answers(self, rows: Rows) -> NDArray[Any]:
        """An answer for each row: floats if compiled code carried them all, else objects."""
        n_rows = rows.table.n_rows
        self.rows_met += n_rows
        # A tree would skip calls of a user's code, and with them its errors and side effects.
        may_branch = self.question == "rules" and not (self.guarded or self.joins)
        if may_branch and self.rows_met >= self._next_growth and n_rows >= _SAMPLE_ROWS:
            self._grow_tree(rows)
        n_threads = min(n_rows // _ROWS_PER_THREAD, os.cpu_count() or 1, _MAX_THREADS)
        run = _Run(self, rows)
        if self.guarded or self.joins:
            interruptibly(run.work, self.patience)
        elif n_threads > 1:
            with ThreadPoolExecutor(n_threads - 1) as pool:
                helpers = [pool.submit(run.work_on_own_engine) for _ in range(n_threads - 1)]
                run.work_on_own_engine()
            for helper in helpers:
                helper.result()
        else:
            run.work_on_own_engine()
        return run.answers()

    def _grow_tree(self, rows: Rows) -> None:
        """Compile the rules that the rows reach as a tree, as large as the work so far repays."""
        sample = _Run(self, rows.sample(_SAMPLE_ROWS))
        sample.work_on_own_engine()
        tries = sample.answers() + 1
        reach = int(tries.max())
        repaid = int(self.rows_met * tries.mean()) // _TRIES_PER_TEST
        budget = min(repaid, reach * _MAX_TESTS_PER_RULE, _MAX_TESTS)
        self._next_growth = self.rows_met * _REGROWTH if budget == repaid else math.inf
        arguments = self.module, self.name, str(reach), str(budget)
        with changing, own_engine() as engine:
            self.tree = terms.atom(engine.ask("unfold", "compile_tree", *arguments))

    def answer_carefully(self, engine: Engine, row: str) -> Any:
        """By the clauses as written, for a row on which the compiled job raised an error."""
        answer = engine.ask("rows", "one_row", self.module, self.question, self.limit, row)
        return self.rule_indices[answer[0]] if self.question == "rules" else answer


class _Run:
    """The chunks of one table, which any number of threads may take in turn."""

    def __init__(self, job: Job, rows: Rows) -> None:
        self.job, self.rows = job, rows
        n_rows, width = rows.table.n_rows, len(rows.table.cells) + 1
        # Earlier rows count too, since a file comes in batches of which none repays the import.
        may_import = "numba" in sys.modules or job.rows_met * width >= _CELLS_WORTH_IMPORTING
        self.is_compiled = may_import and n_rows * width >= _CELLS_WORTH_CALLING
        self.size = max(1, min(CHUNK_ROWS, _CHUNK_CELLS // width))
        self.starts = list(range(0, n_rows, self.size))[::-1]
        self.numbers = np.empty(n_rows)
        self.others: dict[int, list[Any]] = {}
        self.closure = f"{job.module}:{job.tree or job.name}"

    def answers(self) -> NDArray[Any]:
        if not self.others:
            return self.numbers
        answers = self.numbers.astype(object)
        for start, chunk in self.others.items():
            answers[start : start + len(chunk)] = np.fromiter(chunk, object)
        return answers

    def work_on_own_engine(self) -> None:
        with own_engine() as engine:
            self.work(engine)

    def work(self, engine: Engine) -> None:
        try:
            if self.job.guarded:
                engine.ask("rows", "confine")
            declined = self._by_kernel(engine) if self.is_compiled else None
            while (start := declined.pop() if declined else self._next()) is not None:
                self.others[start] = self._by_text(engine, start)
        finally:
            self.starts.clear()

    def _next(self) -> int | None:
        try:
            return self.starts.pop()
        except IndexError:
            return None

    def _by_kernel(self, engine: Engine) -> list[int]:
        """Take chunks until none is left, or one must go as text; then the rest do too."""
        from symrules.engines.prolog.transfer import answer_rows

        dictionary, offsets = self.rows.dictionary
        texts = self.closure, self.job.limit, self.rows.template, dictionary
        handles = engine.predicate("rows", "all_rows", 4), *map(engine.term, texts)
        try:
            while (start := self._next()) is not None:
                results = self.numbers[start : start + self.size]
                cells = self.rows.matrix(start, start + len(results))
                engine.start_clock()
                if not answer_rows(cells, offsets, handles, results):
                    return [start]
            return []
        finally:
            engine.release()

    def _by_text(self, engine: Engine, start: int) -> list[Any]:
        texts = self.rows.texts(start, start + self.size)
        engine.start_clock()
        answers = engine.ask("rows", "all_rows", self.closure, self.job.limit, terms.listing(texts))
        if answers != "retry":
            return answers
        answers = []
        for row, text in enumerate(texts, start):
            engine.start_clock()
            try:
                answers.append(self.job.answer_carefully(engine, text))
            except PrologError as error:
                failure = RowError(error.message)
                failure.row = row
                raise failure from None
        return answers
