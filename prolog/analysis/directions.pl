:- module(symrules_directions,
          [ reversal/5                  % +Columns, +Name, +Sign, +Measure, -Answer
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../solver/operands', [operand_input/2]).
:- use_module('../solver/scores').
:- use_module('../solver/search').
:- use_module('../solver/spaces').
:- use_module('../solver/twins').

/** <module> Whether a number only rises, or only falls, as a column grows */

%!  reversal(+Columns, +Name, +Sign, +Measure, -Answer) is det.
%
%   Is there a pair of cases, the second with a larger value of the column Name and otherwise
%   the same, between which the operand Measure moves against Sign, which is 1 or -1? Answer is
%   as in witness/3, with cases(First, Second) for a case.

reversal(Columns, Name, Sign, Measure, Answer) :-
    twin([Name], Measure, Twin),
    with_twin_columns([Name], Columns, All),
    (   Sign > 0
    ->  Against = <(0)
    ;   Against = >(0)
    ),
    findall(Order, order(Measure, col(Name), col(twin(Name)), Order), Found),
    sort(Found, Orders),
    Tests = [test(versus(Twin, Measure), Against)|Orders],
    twin_witness(All, Tests, Space, Any),
    (   Any = case(Entries),
        has_infinite_value(Name, Entries),
        has_calculation(Space)
    ->  finite_witness(All, Name, Tests, Witness)
    ;   Witness = Any
    ),
    (   Witness = case(Both)
    ->  twin_cases([Name], Both, [First, Second]),
        Answer = cases(First, Second)
    ;   Answer = Witness
    ).

has_infinite_value(Name, Entries) :-
    member(Column, [Name, twin(Name)]),
    memberchk(Column=Value, Entries),
    float(Value),
    float_class(Value, infinite).

% Arithmetic on an infinite value is missing, so that alone would refute every claim about a sum.
finite_witness(Columns, Name, Tests, Witness) :-
    Low is -inf,
    High is inf,
    Finite = [test(col(Name), >(Low)), test(col(twin(Name)), <(High))],
    twin_witness(Columns, [and(Finite)|Tests], _, Found),
    (   Found == none
    ->  Witness = open(rounding)
    ;   Witness = Found
    ).

twin_witness(Columns, Tests, Space, Witness) :-
    encode(Columns, Tests, Space, Formulas),
    search(Space, 5_000_000, 15_000_000, Search),   % as for a ban
    plain_witness(Search, Formulas, Plain),
    (   Plain \== none,
        Plain \== open(rounding),
        ordinary_witness(Search, Formulas, case(Case))
    ->  Witness = case(Case)
    ;   Witness = Plain
    ).

% Against constants, the order of the cells is enough, and that needs no arithmetic.
order(_, First, Second, and([test(First, known), test(Second, known)])).
order(Measure, First, Second, or([not(test(First, Above)), test(Second, Above)])) :-
    sub_term(test(First, Test), Measure),
    sub_term(Constant, Test),
    number(Constant),
    member(Above, [>(Constant), >=(Constant)]).
order(Measure, First, Second, test(versus(First, Second), <(0))) :-
    sub_term(test(Operand, Test), Measure),
    Operand \== First,
    \+ sum_condition(Operand, Test, _),
    operand_input(Operand, First).
