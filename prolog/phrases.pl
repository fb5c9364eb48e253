:- module(symrules_phrases,
          [ phrase_condition/3,         % +Vocabulary, +Phrase, -Condition
            named_term/3,               % +Vocabulary, +Name, -Term
            box_phrases/4               % +Vocabulary, +Space, +Box, -Phrases
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, append/3, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(query, [case/2]).
:- use_module(runtime, [known_value/2, must_be_among/3]).
:- use_module(scales).
:- use_module(spaces).
:- use_module(subjects).

/** <module> Conditions as people write and read them in a query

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

% Spellings of a category that is not listed are one category too: the first of the Words.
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

%!  box_phrases(+Vocabulary, +Space, +Box, -Phrases:list) is det.
%
%   The cases of Box are those that meet all of Phrases.

box_phrases(Vocabulary, Space, Box, Phrases) :-
    findall(Some,
            ( axis(Space, Index, Subject, Scale),
              is_narrowed(Space, Box, Index),
              arg(Index, Box, Mask),
              subject_term(Vocabulary, Subject, Term),
              mask_phrases(Subject, Term, Scale, Mask, Some)
            ),
            Groups),
    append(Groups, Phrases).

subject_term(vocabulary(_, Meanings), Subject, Term) :-
    (   Subject = col(Name)
    ->  Term = Name
    ;   number(Subject)
    ->  Term = Subject
    ;   memberchk(Name-subject(Subject), Meanings)
    ->  Term = Name
    ;   Subject = concept(_:Name, _)
    ->  Term = Name
    ;   Subject =.. [Operation|Parts],
        maplist(subject_term(vocabulary(_, Meanings)), Parts, [Left, Right]),
        Term =.. [Operation, Left, Right]
    ).

mask_phrases(concept(_, _), Name, _, Mask, [Phrase]) :-
    !,
    (   Mask =:= 1
    ->  Phrase = not(Name)
    ;   Phrase = Name
    ).
mask_phrases(versus(_, _), versus(Left, Right), Scale, Mask, [Phrase]) :-
    !,
    (   Mask /\ 1 =:= 1
    ->  Others is 0b1111 - Mask,
        mask_phrases(versus(_, _), versus(Left, Right), Scale, Others, [Excluded]),
        Phrase = not(Excluded)
    ;   comparison(Relation, 0, Test),
        test_mask(Scale, Test, Passing),
        Passing /\ 0b1111 =:= Mask
    ->  Phrase =.. [Relation, Left, Right]
    ;   Phrase = and([known(Left), known(Right)])
    ).
mask_phrases(_, Term, _, 1, [missing(Term)]) :-
    !.
mask_phrases(Subject, Term, Scale, Mask, [Phrase]) :-
    Mask /\ 1 =:= 1,
    !,
    whole_mask(Scale, Whole),
    Others is Whole /\ \Mask,
    mask_phrases(Subject, Term, Scale, Others, Phrases),
    (   Phrases = [not_in(_, Categories)]
    ->  Phrase = or([missing(Term), in(Term, Categories)])
    ;   conjunction(Phrases, Excluded),
        Phrase = not(Excluded)
    ).
mask_phrases(_, Term, Scale, Mask, Phrases) :-
    arg(1, Scale, Type),
    findall(Some,
            ( mask_piece(Scale, Mask, Piece),
              piece_phrases(Piece, Term, Type, Some)
            ),
            Groups),
    (   Groups = [Phrases]
    ->  true
    ;   maplist(conjunction, Groups, Alternatives),
        Phrases = [or(Alternatives)]
    ).

conjunction([Phrase], Phrase) :- !.
conjunction(Phrases, and(Phrases)).

piece_phrases(in(Categories), Term, _, [in(Term, Categories)]).
piece_phrases(not_in(Categories), Term, _, [Phrase]) :-
    (   Categories == []
    ->  Phrase = known(Term)
    ;   Phrase = not_in(Term, Categories)
    ).
piece_phrases(interval(Lower, Upper), Term, Type, Phrases) :-
    (   Lower-Upper == none-none
    ->  Phrases = [known(Term)]
    ;   Lower-Upper = closed(Point)-closed(Point)
    ->  shown_number(Type, Point, Shown),
        Phrases = [in(Term, [Shown])]
    ;   bound_phrases(Lower, >, >=, Term, Type, Above),
        bound_phrases(Upper, <, =<, Term, Type, Below),
        append([Above, Below], Phrases)
    ).

bound_phrases(none, _, _, _, _, []).
bound_phrases(open(Cut), Relation, _, Term, Type, [Phrase]) :-
    shown_number(Type, Cut, Shown),
    Phrase =.. [Relation, Term, Shown].
bound_phrases(closed(Cut), _, Relation, Term, Type, Phrases) :-
    bound_phrases(open(Cut), Relation, _, Term, Type, Phrases).

shown_number(Type, Cut, Shown) :-
    plain_value(Cut, Number),
    (   Type == date,
        integer(Number)
    ->  Seconds is Number * 86_400,
        stamp_date_time(Seconds, date(Year, Month, Day, _, _, _, _, _, _), 'UTC'),
        Shown = date(Year, Month, Day)
    ;   Shown = Number
    ).
