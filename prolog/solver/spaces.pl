:- module(symrules_spaces,
          [ encode/4,                   % +Columns, +Conditions, -Space, -Formulas
            negation/2,                 % +Formula, -Negation
            whole_box/2,                % +Space, -Box
            narrow/3,                   % +Box, +Index, +Mask
            axis/4,                     % +Space, ?Index, -Operand, -Domain
            is_gap_code/3,              % +Space, +Index, +Value
            operand_axis/3,             % +Space, +Operand, -Index
            column_axes/2,              % +Space, -Indices
            derived_axes/2,             % +Space, -Indices
            has_calculation/1,          % +Space
            axes_under/3,               % +Space, +Index, -Indices
            is_narrowed/3               % +Space, +Box, +Index
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module(domains).
:- use_module(operands).
:- use_module(scores).
:- use_module(sums, [opposite_sum/2]).

/** <module> The space of inputs that some conditions speak of

A _condition_ is and(Conditions), or(Conditions), not(Condition) or test(Operand, Test), with
an operand as in operands.pl and a test as in domains.pl.

A _space_ has an axis for each operand. A _box_ is a term with a mask for each axis. A
_formula_ is a condition on those axes, without negation: and(Formulas), or(Formulas) or
in(Index, Mask). It has the shape of its condition, less the `not`s. A test on whole points
becomes sums, at_least(Least, Terms), as in sums.pl.
*/

%!  encode(+Columns:list(pair), +Conditions:list, -Space, -Formulas:list) is det.
%
%   Columns are Name-Type pairs, with types as in domain/3. A pair gaps(Name)-Codes gives the
%   values that a column reads as missing, and so never holds.

encode(Columns, Conditions, space(Axes, Indices, Whole, Plain, Derived), Formulas) :-
    phrase(formulas(Conditions, true, Formulas), Uses),
    keysort(Uses, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Columns, Types),
    foldl(numbered_axis(Types), Groups, Numbered, 1-Pairs, _-[]),
    list_to_assoc(Pairs, Indices),
    maplist(axis_mask, Numbered, Masks),
    compound_name_arguments(Axes, axes, Numbered),
    compound_name_arguments(Whole, box, Masks),
    partition(is_column_pair, Pairs, PlainPairs, DerivedPairs),
    pairs_values(PlainPairs, Plain),
    pairs_values(DerivedPairs, Derived).

% The literals stay unbound until all the constants of their operands are known.
formulas([], _, []) --> [].
formulas([Condition|Conditions], Sense, [Formula|Formulas]) -->
    formula(Condition, Sense, Formula),
    formulas(Conditions, Sense, Formulas).

formula(and(Conditions), Sense, Formula) -->
    { joined(Sense, Formulas, Formula) },
    formulas(Conditions, Sense, Formulas).
formula(or(Conditions), Sense, Formula) -->
    { opposite(Sense, Opposite),
      joined(Opposite, Formulas, Formula)
    },
    formulas(Conditions, Sense, Formulas).
formula(not(Condition), Sense, Formula) -->
    { opposite(Sense, Opposite) },
    formula(Condition, Opposite, Formula).
formula(at_least(Least, Terms), Sense, Formula) -->
    { pairs_keys_values(Terms, Conditions, Points) },
    formulas(Conditions, true, Formulas),
    { pairs_keys_values(Encoded, Formulas, Points),
      (   Sense == true
      ->  Formula = at_least(Least, Encoded)
      ;   opposite_sum(at_least(Least, Encoded), Formula)
      )
    }.
formula(test(Operand, Test), Sense, Formula) -->
    (   { Operand \= col(_),
          sum_condition(Operand, Test, Condition)
        }
    ->  formula(Condition, Sense, Formula)
    ;   literal(Operand, Test, Sense, Formula)
    ).

literal(Operand, Test, Sense, Literal) -->
    [Operand-use(Test, Sense, Literal)],
    (   { Operand = col(_) }
    ->  []
    ;   findall(Input-use(known, true, _), operand_input(Operand, Input))
    ).

joined(true, Formulas, and(Formulas)).
joined(false, Formulas, or(Formulas)).

opposite(true, false).
opposite(false, true).

numbered_axis(Types, Operand-Uses, axis(Operand, Domain, Gaps),
              Index-[Operand-Index|Pairs], Next-Pairs) :-
    Next is Index + 1,
    findall(Constant, ( member(use(Test, _, _), Uses), test_constant(Test, Constant) ), Tested),
    (   Operand = related(_, _, count)
    ->  Constants = [0|Tested]
    ;   Constants = Tested
    ),
    (   Operand = col(Name)
    ->  get_assoc(Name, Types, Type)
    ;   derived_type(Operand, Type)
    ),
    (   Operand = col(Name),
        get_assoc(gaps(Name), Types, Gaps)
    ->  true
    ;   Gaps = []
    ),
    domain(Type, Constants, Domain),
    maplist(bind_literal(Index, Domain), Uses).

test_constant(Test, Constant) :-
    Test =.. [_, Argument],
    (   is_list(Argument)
    ->  member(Constant, Argument)
    ;   Constant = Argument
    ).

bind_literal(Index, Domain, use(Test, Sense, in(Index, Mask))) :-
    test_mask(Domain, Test, Passing),
    (   Sense == true
    ->  Mask = Passing
    ;   Mask is \Passing
    ).

axis_mask(axis(related(_, _, count), Domain, _), Mask) :-
    !,
    ordinary_mask(Domain, Integers),
    test_mask(Domain, >=(0), NotNegative),
    Mask is Integers /\ NotNegative.
axis_mask(axis(_, Domain, Gaps), Mask) :-
    whole_mask(Domain, Whole),
    foldl(without_gap(Domain), Gaps, Whole, Mask).

% A gap code that shares its cell with other values is passed over when one is chosen.
without_gap(Domain, Gap, Mask0, Mask) :-
    value_cell(Domain, Gap, Cell),
    (   only_value(Domain, Cell, _)
    ->  Mask is Mask0 /\ \Cell
    ;   Mask = Mask0
    ).

is_column_pair(col(_)-_).

%!  negation(+Formula, -Negation) is det.

negation(in(Index, Mask), in(Index, Complement)) :-
    Complement is \Mask.
negation(at_least(Least, Terms), Negation) :-
    opposite_sum(at_least(Least, Terms), Negation).
negation(and(Formulas), or(Negations)) :-
    maplist(negation, Formulas, Negations).
negation(or(Formulas), and(Negations)) :-
    maplist(negation, Formulas, Negations).

%!  whole_box(+Space, -Box) is det.
%
%   Box is a fresh box of every input.

whole_box(space(_, _, Whole, _, _), Box) :-
    duplicate_term(Whole, Box).

%!  narrow(+Box, +Index, +Mask) is semidet.
%
%   Keeps only the cells of Mask on an axis, until backtracking. Fails if none is left.

narrow(Box, Index, Mask) :-
    arg(Index, Box, Before),
    After is Before /\ Mask,
    After =\= 0,
    setarg(Index, Box, After).

%!  is_narrowed(+Space, +Box, +Index) is semidet.

is_narrowed(space(_, _, Whole, _, _), Box, Index) :-
    arg(Index, Whole, Mask),
    \+ arg(Index, Box, Mask).

%!  axis(+Space, ?Index, -Operand, -Domain) is nondet.

axis(space(Axes, _, _, _, _), Index, Operand, Domain) :-
    arg(Index, Axes, axis(Operand, Domain, _)).

%!  is_gap_code(+Space, +Index, +Value) is semidet.

is_gap_code(space(Axes, _, _, _, _), Index, Value) :-
    arg(Index, Axes, axis(_, _, Gaps)),
    memberchk(Value, Gaps).

%!  operand_axis(+Space, +Operand, -Index) is semidet.

operand_axis(space(_, Indices, _, _, _), Operand, Index) :-
    get_assoc(Operand, Indices, Index).

%!  column_axes(+Space, -Indices:list) is det.

column_axes(space(_, _, _, Plain, _), Plain).

%!  derived_axes(+Space, -Indices:list) is det.

derived_axes(space(_, _, _, _, Derived), Derived).

%!  has_calculation(+Space) is semidet.

has_calculation(Space) :-
    axis(Space, _, Operand, _),
    (   Part = Operand
    ;   Operand = versus(_, _),
        arg(_, Operand, Part)
    ),
    is_calculation(Part),
    !.

%!  axes_under(+Space, +Index, -Indices:list) is det.
%
%   Indices are the axes of the columns that settle the value on an axis.

axes_under(Space, Index, Indices) :-
    axis(Space, Index, Operand, _),
    findall(Under,
            ( operand_input(Operand, col(Name)),
              operand_axis(Space, col(Name), Under)
            ),
            Found),
    sort(Found, Indices).
