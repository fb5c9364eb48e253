:- module(symrules_phrases,
          [ phrase_condition/3,         % +Vocabulary, +Phrase, -Condition
            named_term/3,               % +Vocabulary, +Name, -Term
            comparison/3                % ?Relation, ?Number, ?Test
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(query, [case/2]).
:- use_module(runtime, [known_value/2, must_be_among/3]).
:- use_module(subjects).

/** <module> Conditions as people write them in a query

    [age >= 18, in(housing, [rent, free]), not(burden > 0.4), missing(job), senior]

A vocabulary is vocabulary(Columns, Meanings), with Columns as in encode/4, and pairs of a name
and its subject or condition for the defines and Prolog predicates.
*/

%!  phrase_condition(+Vocabulary, +Phrase, -Condition) is det.
%
%   Phrase is ground. Throws an error if it makes no sense, with the nearest name if one is wrong.

phrase_condition(Vocabulary, Phrase, Condition) :-
    findall(Word, ( sub_term(Part, Phrase), text_of(Part, Word) ), Words),
    sense(Vocabulary, Words, Phrase, Condition).

sense(Vocabulary, Words, Phrase, Condition) :-
    (   condition(Phrase, Vocabulary, Words, Found)
    ->  Condition = Found
    ;   throw(format("~q is not a condition on this model's columns; check its form and types",
                     [Phrase]))
    ).

condition(Phrases, Vocabulary, Words, and(Conditions)) :-
    maplist(sense(Vocabulary, Words), Phrases, Conditions).
condition(and(Phrases), Vocabulary, Words, Condition) :-
    condition(Phrases, Vocabulary, Words, Condition).
condition(or(Phrases), Vocabulary, Words, or(Conditions)) :-
    maplist(sense(Vocabulary, Words), Phrases, Conditions).
condition(not(Phrase), Vocabulary, Words, not(Condition)) :-
    sense(Vocabulary, Words, Phrase, Condition).
condition(missing(Term), Vocabulary, Words, not(Known)) :-
    condition(known(Term), Vocabulary, Words, Known).
condition(known(Term), Vocabulary, _, test(Subject, known)) :-
    subject(Vocabulary, Term, Subject, _).
condition(Term = Value, Vocabulary, Words, Condition) :-
    (   subject(Vocabulary, Term, Subject, _),
        stands_for_gap(Vocabulary, Subject, Value)
    ->  Condition = not(test(Subject, known))
    ;   condition(in(Term, [Value]), Vocabulary, Words, Condition)
    ).
condition(Term \= Value, Vocabulary, Words, Condition) :-
    condition(not_in(Term, [Value]), Vocabulary, Words, Condition).
condition(Name, Vocabulary, _, Condition) :-
    atom(Name),
    meaning(Vocabulary, Name, condition(Condition)).
condition(Phrase, Vocabulary, Words, test(Subject, Test)) :-
    Phrase =.. [Relation, Term, Given],
    memberchk(Relation, [in, not_in]),
    subject(Vocabulary, Term, Subject, Type),
    maplist(typed_value(Subject, Type, Words), Given, Values),
    Test =.. [Relation, Values].
condition(Phrase, Vocabulary, _, test(Subject, Test)) :-
    Phrase =.. [Relation, Left, Right],
    comparison(Relation, Number, Test),
    subject(Vocabulary, Left, A, Type),
    is_ordered(Type),
    (   typed_value(A, Type, [], Right, Number)
    ->  Subject = A
    ;   operand(Vocabulary, Right, B),
        Subject = versus(A, B),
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
%   Term is the subject or condition that Name stands for. Fails for a constant, and throws an
%   error for a name that the model lacks.

named_term(Vocabulary, Name, Term) :-
    meaning(Vocabulary, Name, Meaning),
    compound(Meaning),
    arg(1, Meaning, Term).

subject(Vocabulary, Name, Subject, Type) :-
    atom(Name),
    !,
    meaning(Vocabulary, Name, subject(Subject)),
    (   Subject = col(Column)
    ->  Vocabulary = vocabulary(Columns, _),
        memberchk(Column-Type, Columns)
    ;   derived_type(Subject, Type)
    ).
subject(Vocabulary, same(Left, Right), same(A, B), boolean) :-
    !,
    subject(Vocabulary, Left, A, LeftType),
    subject(Vocabulary, Right, B, RightType),
    \+ is_ordered(LeftType),
    \+ is_ordered(RightType).
subject(Vocabulary, Term, Subject, number) :-
    is_calculation(Term),
    Term =.. [Operation|Parts],
    maplist(operand(Vocabulary), Parts, Operands),
    Subject =.. [Operation|Operands].

operand(_, Given, Number) :-
    typed_value(_, number, [], Given, Number),
    !.
operand(Vocabulary, Term, Subject) :-
    subject(Vocabulary, Term, Subject, Type),
    is_ordered(Type).

is_ordered(Type) :-
    memberchk(Type, [number, integer, date]).

stands_for_gap(vocabulary(Columns, _), col(Name), Given) :-
    memberchk(gaps(Name)-Codes, Columns),
    memberchk(Name-Type, Columns),
    (   is_ordered(Type)
    ->  typed_value(_, Type, [], Given, Value)
    ;   text_of(Given, Value)
    ),
    memberchk(Value, Codes).

typed_value(Subject, Type, Words, Given, Value) :-
    (   is_ordered(Type)
    ->  known_value(Given, Number),
        number(Number),
        plain_value(Number, Value)
    ;   Type == boolean
    ->  known_value(Given, Value),
        memberchk(Value, [false, true])
    ;   text_of(Given, Text),
        listed_categories(Type, Listed),
        (   number(Given),
            include(spells(Given), Listed, [Category])
        ->  Value = Category
        ;   category(Subject, Type, Words, Text, Value)
        )
    ).

text_of(Given, Text) :-
    atomic(Given),
    Given \== [],
    atom_string(Text, Given).

spells(Number, Category) :-
    atom_number(Category, Spelled),
    Spelled =:= Number.

% Words are all the texts in the question. Where several spell one category that is not listed,
% the first stands for them all.
category(Subject, Type, Words, Text, Category) :-
    listed_categories(Type, Listed),
    (   memberchk(Text, Listed)
    ->  Category = Text
    ;   with_key(Listed, Text, [Only])
    ->  Category = Only
    ;   Type = text([_|_]),
        \+ ( Subject = col(Name), is_in_data(Name, Text) )
    ->  must_be_among(category, Text, Listed)
    ;   subtract(Words, Listed, Unlisted),
        with_key(Unlisted, Text, [Category|_])
    ).

% A category that the data has is no slip, though the model has never heard of it.
is_in_data(Column, Value) :-
    catch(case(_, Case), format(_, _), fail),
    memberchk(Column=Value, Case),
    !.
