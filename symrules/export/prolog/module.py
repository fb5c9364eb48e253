"""An exported Prolog file, made a module and given the backward queries as asked."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress

from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import question_offer
from symrules.engines.prolog.engine import ask
from symrules.engines.prolog.predicates import is_in_knowledge, relation_predicate
from symrules.engines.prolog.probabilities import offers_probability
from symrules.engines.prolog.standalone import ENCODING, to_prolog
from symrules.errors import OptionError, PrologError, quoted
from symrules.export.prolog.solver import questions_module, solver_text
from symrules.program import Program
from symrules.relations.query import is_derived
from symrules.rules import Relation

_CLASSIFY = [("classify", "+Case, ?Class"), ("classify", "+Case, ?Class, ?Rule")]
_PROBABILITY = [("probability", "+Case, ?Class, -P")]
_QUESTIONS = [
    ("leads_to", "?Class, -Conditions"),
    ("leads_to", "?Class, ?Rule, -Conditions"),
    ("leads_to", "+Known, ?Class, ?Rule, -Conditions"),
    ("possible", "+Known, ?Class"),
    ("possible", "+Known, ?Class, -Evidence"),
    ("certain", "+Known, ?Class"),
    ("matters", "+Known, ?Column"),
    ("matters", "+Known, ?Column, -Evidence"),
]
_DECLARATION = """\
:- module({module},
          [ {exports}
          ]).

% The exports carry the module's name, so that several models can be imported side by side.
% Without it, call them as {module}:classify(Case, Class), and so on.

{forwards}

% No predicate of the program that loads this file stands in for one of the model's.
:- set_module(base(system))."""
_FORGETTING = """\
% When this file is loaded again, undo the imports of relations, which knowledge may declare.
:- maplist(abolish, [{}])."""
_IMPORTING = """\
% The relations are those of the module user, loaded before or after this file. They replace any
% that knowledge has declared here.
:- forall(lists:member(Relation, [{}]),
          ( abolish(Relation), user:export(Relation), import(user:Relation) ))."""
_OFFER = """\
:- prolog_load_context(module, Module),
   initialization({questions}:{offer})."""


def export_prolog(program: Program, module: str | None = None, reasoning: bool = False) -> str:
    text = to_prolog(program)
    if module is None and not reasoning:
        return text
    header, *parts = text.removeprefix(ENCODING).split("\n\n\n", 1)
    if module is not None:
        _check_name(module)
        if relations := ", ".join(_relations_to_come(program)):
            parts = [_FORGETTING.format(relations), *parts, _IMPORTING.format(relations)]
        parts.insert(0, _declaration(program, module, reasoning))
    if reasoning:
        owner = module or hashlib.sha256(text.encode()).hexdigest()[:12]
        offer = question_offer(program, "Module")
        parts += _OFFER.format(questions=questions_module(owner), offer=offer), solver_text(owner)
    text = "\n\n\n".join(part.strip() for part in (header, *parts)) + "\n"
    return text if text.isascii() else ENCODING + text


def _check_name(module: str) -> None:
    if not (isinstance(module, str) and module.strip() and module.isprintable()):
        raise OptionError(f'a module cannot be called {module!r}; give a name such as "loans"')
    is_taken = re.fullmatch(r"user|system|prolog|\$.*|symrules(_.*)?", module) is not None
    # A file may be written where SWI-Prolog is not installed, and loaded elsewhere.
    with suppress(PrologError):
        is_taken = is_taken or ask("models", "is_library", terms.atom(module))
    if is_taken:
        raise OptionError(
            f"Prolog, one of its libraries or symrules has a module {quoted(module)}; "
            f"give another name, such as {quoted('my_' + module)}"
        )


def _declaration(program: Program, module: str, reasoning: bool) -> str:
    offered = _CLASSIFY + _PROBABILITY * offers_probability(program) + _QUESTIONS * bool(reasoning)
    own = {*program.file.definitions, *program.file.relations}
    indicators, forwards = [], []
    for name, modes in offered:
        if (export := f"{module}_{name}") in own or is_in_knowledge(program, export):
            raise OptionError(
                f"the module {quoted(module)} would export {quoted(export)}, which the model "
                "defines itself; give the module another name"
            )
        arguments = re.sub("[-+?]", "", modes)
        indicators.append(f"{terms.atom(export)}/{modes.count(',') + 1},")
        forwards.append(f"{terms.atom(export)}({arguments}) :-\n    {name}({arguments}).")
    indicators[-1] = indicators[-1].removesuffix(",")
    width = max(map(len, indicators))
    lines = (
        f"{indicator:{width}}  % {modes}"
        for indicator, (_, modes) in zip(indicators, offered, strict=True)
    )
    return _DECLARATION.format(
        module=terms.atom(module), exports=f"\n{'':12}".join(lines), forwards="\n".join(forwards)
    )


def _relations_to_come(program: Program) -> Iterator[str]:
    """The predicate of each relation whose facts are not in the file."""
    for relation in program.file.statements_of(Relation) if program.related is None else ():
        if not is_derived(relation.name):
            arity = len(relation.columns)
            name = terms.atom(relation_predicate(program, relation.name, arity))
            yield f"{terms.operand(name)}/{arity}"
