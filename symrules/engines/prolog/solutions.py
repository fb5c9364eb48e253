"""The solutions of the clauses in a Prolog file, listed as facts for use as related data."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import Engine, interruptibly
from symrules.engines.prolog.knowledge import read_knowledge
from symrules.engines.prolog.modules import Module
from symrules.errors import KnowledgeError, PrologError, visible

# Past these, a predicate most likely has no end of solutions.
MAX_SOLUTIONS = 2_000_000
MAX_INFERENCES = 200_000_000
MAX_SECONDS = 60.0


def solution_lister(trust: bool = False) -> Callable[[Path], str]:
    """The `list_solutions` that `relations.loading` needs for a Prolog file with clauses."""
    return partial(_solutions, trust=trust)


def _solutions(path: Path, trust: bool) -> str:
    [source] = read_knowledge([path], "", trust)
    module, text = Module(""), terms.string(source.as_written)
    limits = f"limits({MAX_SOLUTIONS},{MAX_INFERENCES})"

    def solve(engine: Engine) -> str:
        engine.ask("rows", "confine")
        engine.start_clock()
        arguments = module.name, text, terms.label(trust), limits
        return "".join(engine.ask("solutions", "list_solutions", *arguments))

    try:
        return interruptibly(solve, MAX_SECONDS)
    except PrologError as error:
        raise KnowledgeError(f"cannot list the facts of {visible(str(path))}: {error}") from None
