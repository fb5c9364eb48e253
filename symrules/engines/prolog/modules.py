"""Private Prolog modules that last as long as their Python owners."""

import weakref
from itertools import count

from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import changing, own_engine
from symrules.engines.prolog.standalone import runtime

# A finaliser may run in the midst of anything, so it only notes the name here.
_abandoned: list[str] = []
_numbers = count(1)


class Module:
    """The runtime and some clauses, which no other model can see."""

    def __init__(self, clauses: str) -> None:
        with changing, own_engine() as engine:
            if _abandoned:
                # Names are reused, since Prolog keeps some trace of each.
                self.name = _abandoned.pop()
                engine.ask("models", "drop_model", self.name)
            else:
                self.name = f"model_{next(_numbers)}"
            weakref.finalize(self, _abandoned.append, self.name).atexit = False
            engine.ask("models", "create_model", self.name, terms.string(runtime() + clauses))
