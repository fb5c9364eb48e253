"""From imported rules to a checked program, whose text can be saved and loaded again."""

from collections.abc import Container, Iterable, Sequence
from itertools import count

from symrules.errors import RuleError
from symrules.language.checker import check_file
from symrules.language.expressions import TOO_DEEP
from symrules.language.parser import MAX_TESTS
from symrules.language.printer import print_file
from symrules.program import Program
from symrules.rules import (
    FORMAT_VERSION,
    MAX_DEPTH,
    And,
    Blank,
    Comment,
    Declaration,
    Expression,
    Or,
    Rule,
    RuleFile,
    children,
)
from symrules.schema import Column, Target
from symrules.support.files import MAX_SOURCE_BYTES

# About as many names, values and operators as fit in a rule file of the greatest size.
MAX_PARTS = 2_000_000
TOO_LARGE = "the rules would be too large for a rule file; import a smaller model"


def assemble(
    remarks: Iterable[str],
    target: Target,
    columns: Iterable[Column],
    statements: Sequence[Rule | Comment],
) -> Program:
    """The program with these rules, below a comment for each remark and the declarations."""
    require_within_limits(each for each in statements if isinstance(each, Rule))
    heading = (Comment(f" {remark}") for remark in remarks)
    declarations = [Declaration(target), *map(Declaration, columns)]
    whole = (*heading, *declarations, Blank(), *statements)
    program = check_file(RuleFile(target.name, whole, format=FORMAT_VERSION))
    if len(print_file(program.file).encode()) > MAX_SOURCE_BYTES:
        raise RuleError(TOO_LARGE)
    return program


def require_within_limits(rules: Iterable[Rule]) -> None:
    """The limits that the parser would hold the saved text to."""
    n_parts = 0
    for rule in rules:
        level: list[Expression] = [rule.body]
        n_tests = 1
        for _ in range(MAX_DEPTH + 1):
            n_tests += sum(len(each.operands) - 1 for each in level if isinstance(each, And | Or))
            if n_tests > MAX_TESTS:
                message = f"this makes a rule of more than {MAX_TESTS:,} tests, which is the limit"
                raise RuleError(message, rule.at)
            if (n_parts := n_parts + len(level)) > MAX_PARTS:
                raise RuleError(TOO_LARGE, rule.at)
            if not (level := [child for each in level for child in children(each)]):
                break
        else:
            raise RuleError(TOO_DEEP, rule.at)


def unused_name(name: str, taken: Container[str]) -> str:
    return next(free for n in count() if (free := name + "_" * n) not in taken)
