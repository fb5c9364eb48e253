:- module(symrules_phrases,
          [ phrase_condition/3,         % +Vocabulary, +Phrase, -Condition
            box_phrases/4               % +Vocabulary, +Space, +Box, -Phrases
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2]).
:- use_module(runtime, [known_value/2]).
:- use_module(scales).
:- use_module(spaces).
:- use_module(subjects).

/** <module> Conditions as people write and read them in a query

    [age >= 18, in(housing, [rent, free]), not(burden > 0.4), missing(job), senior]

A vocabulary is vocabulary(Columns, Meanings), with Name-Type pairs for the columns, and pairs
of a name and its subject or condition for the defines and Prolog predicates.
*/

%!  phrase_condition(+Vocabulary, +Phrase, -Condition) is det.
%
%   @throws format(Format, Arguments) if Phrase makes no sense.

phrase_condition(Vocabulary, Phrase, Condition) :-
    must_be(ground, Phrase),
    (   condition(Phrase, Vocabulary, Found)
    ->  Condition = Found
    ;   throw(format("~q is not a condition on this model's columns; check its names and types",
                     [Phrase]))
    ).

condition(Phrases, Vocabulary, and(Conditions)) :-
    maplist(phrase_condition(Vocabulary), Phrases, Conditions).
condition(and(Phrases), Vocabulary, Condition) :-
    condition(Phrases, Vocabulary, Condition).
condition(or(Phrases), Vocabulary, or(Conditions)) :-
    maplist(phrase_condition(Vocabulary), Phrases, Conditions).
condition(not(Phrase), Vocabulary, not(Condition)) :-
    phrase_condition(Vocabulary, Phrase, Condition).
condition(missing(Term), Vocabulary, not(Known)) :-
    condition(known(Term), Vocabulary, Known).
condition(known(Term), Vocabulary, test(Subject, known)) :-
    subject(Vocabulary, Term, Subject, _).
condition(Term = Value, Vocabulary, Condition) :-
    condition(in(Term, [Value]), Vocabulary, Condition).
condition(Term \= Value, Vocabulary, Condition) :-
    condition(not_in(Term, [Value]), Vocabulary, Condition).
condition(Name, vocabulary(_, Meanings), Condition) :-
    memberchk(Name-condition(Condition), Meanings).
condition(Phrase, Vocabulary, test(Subject, Test)) :-
    Phrase =.. [Relation, Term, Given],
    subject(Vocabulary, Term, Subject, Type),
    (   memberchk(Relation, [in, not_in])
    ->  maplist(typed_value(Type), Given, Argument)
    ;   memberchk(Relation, [<, =<, >, >=]),
        is_ordered(Type),
        typed_value(Type, Given, Argument)
    ),
    Test =.. [Relation, Argument].

subject(vocabulary(Columns, Meanings), Name, Subject, Type) :-
    atom(Name),
    !,
    (   memberchk(Name-Type, Columns)
    ->  Subject = col(Name)
    ;   memberchk(Name-subject(Subject), Meanings),
        (   Subject = col(Column)
        ->  memberchk(Column-Type, Columns)
        ;   derived_type(Subject, Type)
        )
    ).
subject(Vocabulary, same(Left, Right), same(A, B), boolean) :-
    !,
    subject(Vocabulary, Left, A, LeftType),
    subject(Vocabulary, Right, B, RightType),
    \+ is_ordered(LeftType),
    \+ is_ordered(RightType).
subject(Vocabulary, Term, Subject, number) :-
    Term =.. [Operation, Left, Right],
    memberchk(Operation, [+, -, *, /]),
    maplist(operand(Vocabulary), [Left, Right], Operands),
    Subject =.. [Operation|Operands].

operand(_, Number, Number) :-
    number(Number),
    !.
operand(Vocabulary, Term, Subject) :-
    subject(Vocabulary, Term, Subject, Type),
    is_ordered(Type).

is_ordered(Type) :-
    memberchk(Type, [number, integer, date]).

typed_value(Type, Given, Value) :-
    known_value(Given, Value),
    (   is_ordered(Type)
    ->  number(Value)
    ;   Type == boolean
    ->  memberchk(Value, [false, true])
    ;   atom(Value)
    ).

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
        (   Operation == versus
        ->  Term = Left - Right
        ;   Term =.. [Operation, Left, Right]
        )
    ).

mask_phrases(concept(_, _), Name, _, Mask, [Phrase]) :-
    !,
    (   Mask =:= 1
    ->  Phrase = not(Name)
    ;   Phrase = Name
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
