:- module(symrules_box_phrases,
          [ box_phrases/4               % +Vocabulary, +Space, +Box, -Phrases
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2]).
:- use_module(phrases, [comparison/3]).
:- use_module(scales).
:- use_module(spaces).
:- use_module(subjects).

/** <module> A box of inputs, written as conditions that phrases.pl reads back
*/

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
