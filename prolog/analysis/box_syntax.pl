:- module(symrules_box_syntax,
          [ box_expressions/4           % +Vocabulary, +Space, +Box, -Expressions
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2]).
:- use_module('../solver/domains').
:- use_module('../solver/operands').
:- use_module('../solver/spaces').
:- use_module(query_syntax, [comparison/3]).

/** <module> A box of inputs, written as conditions that query_syntax.pl reads back */

%!  box_expressions(+Vocabulary, +Space, +Box, -Expressions:list) is det.
%
%   The cases of Box are those that meet all of Expressions.

box_expressions(Vocabulary, Space, Box, Expressions) :-
    findall(Some,
            ( axis(Space, Index, Operand, Domain),
              is_narrowed(Space, Box, Index),
              arg(Index, Box, Mask),
              operand_term(Vocabulary, Operand, Term),
              mask_expressions(Operand, Term, Domain, Mask, Some)
            ),
            Groups),
    append(Groups, Expressions).

operand_term(vocabulary(_, Meanings), Operand, Term) :-
    (   Operand = col(Name)
    ->  Term = Name
    ;   number(Operand)
    ->  Term = Operand
    ;   memberchk(Name-subject(Operand), Meanings)
    ->  Term = Name
    ;   is_concept(Operand),
        (   arg(1, Operand, _:Name)
        ;   memberchk(Name-condition(test(Operand, known)), Meanings)
        )
    ->  Term = Name
    ;   Operand =.. [Operation|Parts],
        maplist(operand_term(vocabulary(_, Meanings)), Parts, [Left, Right]),
        Term =.. [Operation, Left, Right]
    ).

is_concept(concept(_, _)).
is_concept(related(_, _, concept)).

mask_expressions(Operand, Name, _, Mask, [Expression]) :-
    is_concept(Operand),
    !,
    (   Mask =:= 1
    ->  Expression = not(Name)
    ;   Expression = Name
    ).
mask_expressions(versus(_, _), versus(Left, Right), Domain, Mask, [Expression]) :-
    !,
    (   Mask /\ 1 =:= 1
    ->  Others is 0b1111 - Mask,
        mask_expressions(versus(_, _), versus(Left, Right), Domain, Others, [Excluded]),
        Expression = not(Excluded)
    ;   comparison(Relation, 0, Test),
        test_mask(Domain, Test, Passing),
        Passing /\ 0b1111 =:= Mask
    ->  Expression =.. [Relation, Left, Right]
    ;   Expression = and([known(Left), known(Right)])
    ).
mask_expressions(_, Term, _, 1, [missing(Term)]) :-
    !.
mask_expressions(Operand, Term, Domain, Mask, [Expression]) :-
    Mask /\ 1 =:= 1,
    !,
    whole_mask(Domain, Whole),
    Others is Whole /\ \Mask,
    mask_expressions(Operand, Term, Domain, Others, Expressions),
    (   Expressions = [not_in(_, Categories)]
    ->  Expression = or([missing(Term), in(Term, Categories)])
    ;   conjunction(Expressions, Excluded),
        Expression = not(Excluded)
    ).
mask_expressions(_, Term, Domain, Mask, Expressions) :-
    arg(1, Domain, Type),
    findall(Some,
            ( mask_piece(Domain, Mask, Piece),
              piece_expressions(Piece, Term, Type, Some)
            ),
            Groups),
    (   Groups = [Expressions]
    ->  true
    ;   maplist(conjunction, Groups, Alternatives),
        Expressions = [or(Alternatives)]
    ).

conjunction([Expression], Expression) :- !.
conjunction(Expressions, and(Expressions)).

piece_expressions(in(Categories), Term, _, [in(Term, Categories)]).
piece_expressions(not_in(Categories), Term, _, [Expression]) :-
    (   Categories == []
    ->  Expression = known(Term)
    ;   Expression = not_in(Term, Categories)
    ).
piece_expressions(interval(Lower, Upper), Term, Type, Expressions) :-
    (   Lower-Upper == none-none
    ->  Expressions = [known(Term)]
    ;   Lower-Upper = closed(Point)-closed(Point)
    ->  shown_number(Type, Point, Shown),
        Expressions = [in(Term, [Shown])]
    ;   bound_expressions(Lower, >, >=, Term, Type, Above),
        bound_expressions(Upper, <, =<, Term, Type, Below),
        append([Above, Below], Expressions)
    ).

bound_expressions(none, _, _, _, _, []).
bound_expressions(open(Cut), Relation, _, Term, Type, [Expression]) :-
    shown_number(Type, Cut, Shown),
    Expression =.. [Relation, Term, Shown].
bound_expressions(closed(Cut), _, Relation, Term, Type, Expressions) :-
    bound_expressions(open(Cut), Relation, _, Term, Type, Expressions).

shown_number(Type, Cut, Shown) :-
    plain_value(Cut, Number),
    (   Type == date,
        integer(Number)
    ->  Seconds is Number * 86_400,
        stamp_date_time(Seconds, date(Year, Month, Day, _, _, _, _, _, _), 'UTC'),
        Shown = date(Year, Month, Day)
    ;   Shown = Number
    ).
