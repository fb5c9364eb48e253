:- module(symrules_leaves,
          [ derived_type/2,             % +Operand, -Type
            operand_leaf/2,             % +Operand, -Leaf
            is_predicate/1,             % +Operand
            is_related/1,               % +Operand
            is_opaque/1,                % +Operand
            is_calculation/1,           % +Operand
            listed_categories/2,        % +Type, -Categories
            with_key/3,                 % +Categories, +Text, -Matches
            operand_input/2,            % +Operand, -Input
            operand_value/3,            % +Operand, +Case, -Value
            plain_value/2               % +Value, -Plain
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(wfs), [call_delays/2]).
:- use_module('../runtime',
              [calculate/2, category_key/2, known_value/2, must_be_defined/2, same_text/2]).

/** <module> The things that rules test, and their values on a case

An operand is one of these. All but the first are _derived_.

  | col(Name)                     | A column |
  | A+B, A-B, A*B, A/B            | Float arithmetic on operands and numbers |
  | versus(A, B)                  | -1, 0 or 1, as the number A is below, at or above B |
  | same(A, B)                    | Whether two categories have the same key |
  | concept(Closure, Reads)       | Known if the Prolog concept holds, else missing |
  | feature(Closure, Reads, Type) | A Prolog feature |
  | related(Id, Reads, Type)      | Rests on related data; Type may be `concept` or `count` |
  | score(Base, Rules, Bounds)    | Rules are adds(Condition, Amount); bounds(Low, High) or `none` |

Reads has Name=col(Column) for each column that the predicate reads. A case is a list of
Column=Value without the missing values.
*/

%!  derived_type(+Operand, -Type) is det.

derived_type(feature(_, _, Type), Type) :- !.
derived_type(related(_, _, count), integer) :- !.
derived_type(related(_, _, concept), text([])) :- !.
derived_type(related(_, _, Type), Type) :- !.
derived_type(concept(_, _), text([])) :- !.
derived_type(same(_, _), boolean) :- !.
derived_type(_, number).

%!  operand_leaf(+Operand, -Leaf) is nondet.
%
%   The leaves of an operand are the columns and opaque operands in it.

operand_leaf(Operand, Leaf) :-
    (   ( Operand = col(_) ; is_opaque(Operand) )
    ->  Leaf = Operand
    ;   compound(Operand),
        arg(_, Operand, Part),
        operand_leaf(Part, Leaf)
    ).

%!  is_predicate(+Operand) is semidet.

is_predicate(concept(_, _)).
is_predicate(feature(_, _, _)).
is_predicate(related(_, _, _)).

%!  is_related(+Operand) is semidet.
%
%   The value of Operand rests on related data, so no case settles it.

is_related(Operand) :-
    once(sub_term(related(_, _, _), Operand)).

%!  is_opaque(+Operand) is semidet.
%
%   The solver knows only which columns Operand reads, and its value on a case. A score counts
%   as such where scores.pl cannot take it apart.

is_opaque(score(_, _, _)) :- !.
is_opaque(Operand) :-
    is_predicate(Operand).

%!  is_calculation(+Operand) is semidet.

is_calculation(_+_).
is_calculation(_-_).
is_calculation(_*_).
is_calculation(_/_).

%!  listed_categories(+Type, -Categories:list) is det.

listed_categories(text(partial(Categories)), Categories) :- !.
listed_categories(text(Categories), Categories) :- !.
listed_categories(_, []).

%!  with_key(+Categories:list, +Text, -Matches:list) is det.
%
%   Matches are the Categories that have the key of Text.

with_key(Categories, Text, Matches) :-
    category_key(Text, Key),
    findall(Category, ( member(Category, Categories), category_key(Category, Key) ), Matches).

%!  operand_input(+Operand, -Input) is nondet.
%
%   Input is a leaf of Operand, or a column that a leaf reads.

operand_input(Operand, Input) :-
    operand_leaf(Operand, Leaf),
    (   Input = Leaf
    ;   is_opaque(Leaf),
        Input = col(_),
        sub_term(Input, Leaf)
    ).

%!  operand_value(+Operand, +Case, -Value) is semidet.
%
%   Computes Value as classifying does, and fails if it is missing.
%
%   @throws undecided(knowledge) if a Prolog predicate raises an error.
%   @throws undecided(related) if the value rests on related data.

operand_value(Number, _, Value) :-
    number(Number),
    !,
    Value = Number.
operand_value(col(Name), Case, Value) :-
    !,
    memberchk(Name=Value, Case).
operand_value(related(_, _, _), _, _) :-
    !,
    throw(undecided(related)).
operand_value(concept(Closure, Reads), Case, true) :-
    !,
    inputs_read(Reads, Case, Read),
    consult_knowledge(call(Closure, Read)).
operand_value(feature(Closure, Reads, Type), Case, Value) :-
    !,
    inputs_read(Reads, Case, Read),
    consult_knowledge(call(Closure, Read, Found)),
    known_value(Found, Given),
    listed_categories(Type, Listed),
    (   atomic(Given),
        with_key(Listed, Given, [Category])
    ->  Value = Category
    ;   Value = Given
    ).
operand_value(score(Base, Rules, Bounds), Case, Value) :-
    !,
    foldl(add_amount(Case), Rules, Base, Sum),
    (   Bounds = bounds(Low, High)
    ->  Value is max(Low, min(High, Sum))
    ;   Value = Sum
    ).
operand_value(Operand, Case, Value) :-
    Operand =.. [Operation, Left, Right],
    operand_value(Left, Case, A),
    operand_value(Right, Case, B),
    result(Operation, A, B, Value).

add_amount(Case, adds(Condition, Amount), Sum0, Sum) :-
    (   is_true(Condition, Case),
        operand_value(Sum0 + Amount, Case, Larger)
    ->  Sum = Larger
    ;   Sum = Sum0
    ).

is_true(and(Conditions), Case) :-
    forall(member(Condition, Conditions), is_true(Condition, Case)).
is_true(or(Conditions), Case) :-
    member(Condition, Conditions),
    is_true(Condition, Case).
is_true(not(Condition), Case) :-
    \+ is_true(Condition, Case).
is_true(test(Operand, Test), Case) :-
    operand_value(Operand, Case, Value),
    passes(Test, Value).

passes(known, _) :- !.
passes(in(Values), Value) :-
    !,
    plain_value(Value, Plain),
    memberchk(Plain, Values).
passes(not_in(Values), Value) :-
    !,
    \+ passes(in(Values), Value).
passes(Test, Value) :-
    Test =.. [Relation, Number],
    call(Relation, Value, Number).

result(same, A, B, Value) :-
    !,
    (   same_text(A, B)
    ->  Value = true
    ;   Value = false
    ).
result(versus, A, B, Value) :-
    !,
    (   A < B
    ->  Value = -1
    ;   A > B
    ->  Value = 1
    ;   Value = 0
    ).
result(Operation, A, B, Value) :-
    maplist(as_float, [A, B], Floats),
    Expression =.. [Operation|Floats],
    calculate(Expression, Value).

as_float(Number, Float) :-
    (   float(Number)
    ->  Float = Number
    ;   Float is float(Number)
    ).

inputs_read(Reads, Case, Read) :-
    findall(Name=Value, ( member(Name=col(Column), Reads), memberchk(Column=Value, Case) ), Read).

consult_knowledge(Goal) :-
    catch(( call_delays(Goal, Delays), must_be_defined(Goal, Delays) ),
          error(_, _),
          throw(undecided(knowledge))),
    !.

%!  plain_value(+Value, -Plain) is det.
%
%   Plain is Value as a case holds it: a whole number as an integer, any other as a float.

plain_value(Value, Plain) :-
    (   \+ number(Value)
    ->  Plain = Value
    ;   abs(Value) < 2**53,
        Value =:= truncate(Value)
    ->  Plain is truncate(Value)
    ;   as_float(Value, Plain)
    ).
