:- module(symrules_query_syntax,
          [ parse_condition/4,          % +Module, +Vocabulary, +Expression, -Condition
            named_term/3,               % +Vocabulary, +Name, -Term
            comparison/3                % ?Relation, ?Number, ?Test
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [append/3, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../engine/data', [case/2]).
:- use_module('../runtime', [known_value/2, must_be_among/3]).
:- use_module('../solver/operands').

/** <module> Conditions as people write them in a query

    [age >= 18, in(housing, [rent, free]), not(burden > 0.4), missing(job), senior]

A vocabulary is vocabulary(Columns, Meanings), with Columns as in encode/4, and pairs of a name
and its operand or condition for the defines and Prolog predicates.
*/

%!  parse_condition(+Module, +Vocabulary, +Expression, -Condition) is det.
%
%   Expression is ground. Throws if it is invalid, with the nearest name if one is wrong.

parse_condition(Module, Vocabulary, Expression, Condition) :-
    findall(Text, ( sub_term(Part, Expression), text_of(Part, Text) ), Texts),
    parsed(Vocabulary, Module-Texts, Expression, Condition).

parsed(Vocabulary, Context, Expression, Condition) :-
    (   condition(Expression, Vocabulary, Context, Found)
    ->  Condition = Found
    ;   throw(format("~q is not a condition on this model's columns; check its form and types",
                     [Expression]))
    ).

condition(Expressions, Vocabulary, Context, and(Conditions)) :-
    maplist(parsed(Vocabulary, Context), Expressions, Conditions).
condition(and(Expressions), Vocabulary, Context, Condition) :-
    condition(Expressions, Vocabulary, Context, Condition).
condition(or(Expressions), Vocabulary, Context, or(Conditions)) :-
    maplist(parsed(Vocabulary, Context), Expressions, Conditions).
condition(not(Expression), Vocabulary, Context, not(Condition)) :-
    parsed(Vocabulary, Context, Expression, Condition).
condition(missing(Term), Vocabulary, Context, not(Known)) :-
    condition(known(Term), Vocabulary, Context, Known).
condition(known(Term), Vocabulary, _, test(Operand, known)) :-
    typed_operand(Vocabulary, Term, Operand, _).
condition(Term = Value, Vocabulary, Context, Condition) :-
    (   typed_operand(Vocabulary, Term, Operand, _),
        stands_for_gap(Vocabulary, Context, Operand, Value)
    ->  Condition = not(test(Operand, known))
    ;   condition(in(Term, [Value]), Vocabulary, Context, Condition)
    ).
condition(Term \= Value, Vocabulary, Context, Condition) :-
    condition(not_in(Term, [Value]), Vocabulary, Context, Condition).
condition(Name, Vocabulary, _, Condition) :-
    atom(Name),
    meaning(Vocabulary, Name, condition(Condition)).
condition(Expression, Vocabulary, Context, test(Operand, Test)) :-
    Expression =.. [Relation, Term, Given],
    memberchk(Relation, [in, not_in]),
    typed_operand(Vocabulary, Term, Operand, Type),
    maplist(typed_value(Operand, Type, Context), Given, Values),
    Test =.. [Relation, Values].
condition(Expression, Vocabulary, _, test(Operand, Test)) :-
    Expression =.. [Relation, Left, Right],
    comparison(Relation, Number, Test),
    typed_operand(Vocabulary, Left, A, Type),
    is_ordered(Type),
    (   typed_value(A, Type, [], Right, Number)
    ->  Operand = A
    ;   numeric_operand(Vocabulary, Right, B),
        Operand = versus(A, B),
        Number = 0
    ).

%!  comparison(?Relation, ?Number, ?Test) is nondet.
%
%   Test, as in test_mask/3, passes the values that stand in Relation to Number.

comparison(<, Number, <(Number)).
comparison(=<, Number, =<(Number)).
comparison(>, Number, >(Number)).
comparison(>=, Number, >=(Number)).
comparison(=:=, Number, in([Number])).
comparison(=\=, Number, not_in([Number])).

meaning(vocabulary(Columns, Meanings), Name, Meaning) :-
    (   memberchk(Name-_, Columns)
    ->  Meaning = subject(col(Name))
    ;   memberchk(Name-Found, Meanings)
    ->  Meaning = Found
    ;   append(Columns, Meanings, Pairs),
        pairs_keys(Pairs, Keys),
        exclude(compound, Keys, Names),
        must_be_among(column, Name, Names),
        fail
    ).

%!  named_term(+Vocabulary, +Name, -Term) is semidet.
%
%   Term is the operand or condition that Name stands for. Fails for a constant, and throws an
%   error for a name that the model lacks.

named_term(Vocabulary, Name, Term) :-
    meaning(Vocabulary, Name, Meaning),
    compound(Meaning),
    arg(1, Meaning, Term).

typed_operand(Vocabulary, Name, Operand, Type) :-
    atom(Name),
    !,
    meaning(Vocabulary, Name, subject(Operand)),
    (   Operand = col(Column)
    ->  Vocabulary = vocabulary(Columns, _),
        memberchk(Column-Type, Columns)
    ;   derived_type(Operand, Type)
    ).
typed_operand(Vocabulary, same(Left, Right), same(A, B), boolean) :-
    !,
    typed_operand(Vocabulary, Left, A, LeftType),
    typed_operand(Vocabulary, Right, B, RightType),
    \+ is_ordered(LeftType),
    \+ is_ordered(RightType).
typed_operand(Vocabulary, Term, Operand, number) :-
    is_calculation(Term),
    Term =.. [Operation|Parts],
    maplist(numeric_operand(Vocabulary), Parts, Operands),
    Operand =.. [Operation|Operands].

numeric_operand(Vocabulary, Term, Operand) :-
    (   typed_value(_, number, [], Term, Number)
    ->  Operand = Number
    ;   typed_operand(Vocabulary, Term, Operand, Type),
        is_ordered(Type)
    ).

is_ordered(Type) :-
    memberchk(Type, [number, integer, date]).

stands_for_gap(vocabulary(Columns, _), Module-_, col(Name), Given) :-
    memberchk(gaps(Name)-Codes, Columns),
    Given \== [],
    known_value(Given, Value),
    Module:symrules_is_gap_code(Value, Codes).

typed_value(Operand, Type, Context, Given, Value) :-
    (   is_ordered(Type)
    ->  known_value(Given, Number),
        number(Number),
        plain_value(Number, Value)
    ;   Type == boolean
    ->  known_value(Given, Value),
        memberchk(Value, [false, true])
    ;   text_of(Given, _),
        category(Operand, Type, Context, Given, Value)
    ).

text_of(Given, Text) :-
    atomic(Given),
    Given \== [],
    atom_string(Text, Given).

% The model's runtime matches Given, as it does when classifying. Texts are all the texts in the
% query: where several spell one category that is not listed, the first stands for them all.
category(Operand, Type, Module-Texts, Given, Category) :-
    ignore(memberchk(Operand, [col(Name), feature(_:Name, _, _)])),
    Module:symrules_matched_category(Name, Given, Text),
    listed_categories(Type, Listed),
    (   memberchk(Text, Listed)
    ->  Category = Text
    ;   with_key(Listed, Text, [Only])      % the runtime prefers the spelling in knowledge
    ->  Category = Only
    ;   Type = text([_|_]),
        \+ ( Operand = col(Name), is_in_data(Name, Text) )
    ->  must_be_among(category, Text, Listed)
    ;   subtract(Texts, Listed, Unlisted),
        with_key(Unlisted, Text, [Category|_])
    ).

% A category that occurs in the data is not a typing error, even if the model does not list it.
is_in_data(Column, Value) :-
    catch(case(_, Case), format(_, _), fail),
    memberchk(Column=Value, Case),
    !.
