"""The names of the predicates for a program's defines, scores and relations."""

import re

from symrules.program import Program

# Names that a define cannot have: built-in predicates of one or two arguments, and the runtime's.
_TAKEN = re.compile(
    r"abolish|acyclic_term|append|assert[az]?|at_end_of_stream|atom(_\w+|ic)?"
    r"|call(able)?|calculate|case"
    r"|char_\w+|classify|clause|close|compound|concept|copy_term|current_\w+|discontiguous"
    r"|dynamic|epoch_days|feature|float|flush_output|(get|peek|put)_(byte|char|code)|ground|halt"
    r"|initialization|integer|is|keysort|known_value|last|length|list|member(chk)?|message_\w+"
    r"|multifile|mutex_\w+|never|nl|nonvar|number(_\w+)?|once|phrase|predicate_property|read"
    r"|read_term|retract(all)?|set_\w+|sort|stream_property|subsumes_term|term_variables"
    r"|thread_\w+|throw|unify_with_occurs_check|var|with_mutex|write\w*|\W*"
    r"|call_delays|forall|is_list|symrules_\w+"
)
# For a relation: also those of more arguments, and what joins.pl, fact_checks.pl and queries call.
_ALSO_TAKEN = re.compile(
    r"(symrules_\w+|\W*|call|certain|fires|format|leads_to|maplist|matters|possible)/\d+"
    r"|(empty_assoc|string)/1|(freeze|msort|repeat)/2"
    r"|(aggregate_all|append|arg|atom_concat|bagof|between|catch|classify|compare|current_op|findall"
    r"|functor|get_assoc|op|open|read_term|setof|thread_create|value|write_term)/3"
    r"|(adds|epoch_days|open|put_assoc|sort|split_string)/4|sub_atom/5"
)


def predicate_for(define: str) -> str:
    """The name of a define's or a score's predicate: its own, unless Prolog has taken that."""
    return f"defined {define}" if _TAKEN.fullmatch(define) else define


def relation_predicate(program: Program, name: str, arity: int) -> str:
    """The name of a relation's predicate: its own, unless Prolog or the model has taken that."""
    is_taken = (arity <= 2 and _TAKEN.fullmatch(name)) or _ALSO_TAKEN.fullmatch(f"{name}/{arity}")
    is_own = name in program.file.definitions or any(
        source.clashes_with(name, arity) for source in program.knowledge
    )
    return f"relation {name}" if is_taken or is_own else name


def is_in_knowledge(program: Program, name: str) -> bool:
    """Whether knowledge defines, declares or calls a predicate of this name, of any arity."""
    mention = re.compile(rf"^[^%\n]*(?<!\w){re.escape(name)}'?(\(|//?\d)", re.MULTILINE)
    return any(mention.search(source.text) for source in program.knowledge)
