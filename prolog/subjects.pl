:- module(symrules_subjects,
          [ derived_type/2,             % +Subject, -Type
            subject_operand/2,          % +Subject, -Operand
            is_predicate/1,             % +Subject
            is_calculation/1,           % +Subject
            listed_categories/2,        % +Type, -Categories
            with_key/3,                 % +Categories, +Text, -Matches
            subject_input/2,            % +Subject, -Input
            subject_value/3,            % +Subject, +Case, -Value
            plain_value/2               % +Value, -Plain
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(wfs), [call_delays/2]).
:- use_module(runtime, [category_key/2, known_value/2, must_be_defined/2, same_text/2]).

/** <module> The things that rules test, and their values on a case

A subject is one of these. All but the first are _derived_.

  | col(Name)                     | A column |
  | A+B, A-B, A*B, A/B            | Float arithmetic on subjects and numbers |
  | versus(A, B)                  | -1, 0 or 1, as the number A is below, at or above B |
  | same(A, B)                    | Whether two categories have the same key |
  | concept(Closure, Reads)       | Known if the Prolog concept holds, else missing |
  | feature(Closure, Reads, Type) | A Prolog feature |

Reads has Name=col(Column) for each column that the predicate reads. A case is a list of
Column=Value without the missing values.
*/

%!  derived_type(+Subject, -Type) is det.

derived_type(feature(_, _, Type), Type) :- !.
derived_type(concept(_, _), text([])) :- !.
derived_type(same(_, _), boolean) :- !.
derived_type(_, number).

%!  subject_operand(+Subject, -Operand) is nondet.
%
%   Operand is a column or Prolog predicate that Subject is, or is computed from directly.

subject_operand(Subject, Operand) :-
    (   ( Subject = col(_) ; is_predicate(Subject) )
    ->  Operand = Subject
    ;   compound(Subject),
        arg(_, Subject, Part),
        subject_operand(Part, Operand)
    ).

%!  is_predicate(+Subject) is semidet.

is_predicate(concept(_, _)).
is_predicate(feature(_, _, _)).

%!  is_calculation(+Subject) is semidet.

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
%   Matches are the Categories that have the key of Text. If there are several, they are twins.

with_key(Categories, Text, Matches) :-
    category_key(Text, Key),
    include(has_key(Key), Categories, Matches).

has_key(Key, Category) :-
    category_key(Category, Own),
    Own == Key.

%!  subject_input(+Subject, -Input) is nondet.
%
%   Input is an operand of Subject, or a column that an operand reads.

subject_input(Subject, Input) :-
    subject_operand(Subject, Operand),
    (   Input = Operand
    ;   arg(2, Operand, Reads),
        member(_=Input, Reads)
    ).

%!  subject_value(+Subject, +Case, -Value) is semidet.
%
%   Computes Value as classifying does, and fails if it is missing.
%
%   @throws undecided(knowledge) if a Prolog predicate raises an error.

subject_value(Number, _, Value) :-
    number(Number),
    !,
    Value = Number.
subject_value(col(Name), Case, Value) :-
    !,
    memberchk(Name=Value, Case).
subject_value(concept(Closure, Reads), Case, true) :-
    !,
    reading(Reads, Case, Read),
    consult_knowledge(call(Closure, Read)).
subject_value(feature(Closure, Reads, Type), Case, Value) :-
    !,
    reading(Reads, Case, Read),
    consult_knowledge(call(Closure, Read, Found)),
    known_value(Found, Given),
    listed_categories(Type, Listed),
    (   atomic(Given),
        with_key(Listed, Given, [Category])
    ->  Value = Category
    ;   Value = Given
    ).
subject_value(Subject, Case, Value) :-
    Subject =.. [Operation, Left, Right],
    subject_value(Left, Case, A),
    subject_value(Right, Case, B),
    result(Operation, A, B, Value).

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
    catch(Value is Expression, error(evaluation_error(_), _), fail),
    abs(Value) < inf.

as_float(Number, Float) :-
    (   float(Number)
    ->  Float = Number
    ;   Float is float(Number)
    ).

reading(Reads, Case, Read) :-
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
