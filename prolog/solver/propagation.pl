:- module(symrules_propagation,
          [ propagate/5                 % +Formulas, +Space, +Preference, +Box, -Clauses
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2, select/3]).
:- use_module(preferences, [within_cap/3, within_reach/4]).
:- use_module(spaces, [narrow/3]).
:- use_module(sums).

/** <module> What formulas force on a box, without any search

This is unit propagation: a disjunction with one alternative left must hold by that one. A sum
loses the terms that the box decides, and is itself decided once its bounds are.
*/

%!  propagate(+Formulas:list, +Space, +Preference, +Box, -Clauses:list) is semidet.
%
%   Narrows Box by all that Formulas force. Clauses are the disjunctions that remain undecided,
%   and held(Sum) for each such sum.

propagate(Formulas, Space, Preference, Box, Clauses) :-
    duplicate_term(Box, Before),
    assume_all(Formulas, Box, Remaining, []),
    within_cap(Space, Preference, Box),
    (   Box == Before
    ->  hold_sums(Remaining, Space, Preference, Box, Clauses)
    ;   propagate(Remaining, Space, Preference, Box, Clauses)
    ).

% A sum that has just come to be demanded is added to each that is held, in case terms cancel.
hold_sums(Remaining, Space, Preference, Box, Clauses) :-
    Sum = at_least(_, _),
    (   select(Sum, Remaining, Others)
    ->  (   member(held(Stronger), Others),
            implies(Stronger, held(Sum))
        ->  Next = Others
        ;   exclude(implies(Sum), Others, Kept),
            findall(held(Implied),
                    ( member(held(Other), Kept), cancelled(Sum, Other, Implied) ),
                    Implications),
            assume_all(Implications, Box, Next, [held(Sum)|Kept])
        ),
        hold_sums(Next, Space, Preference, Box, Clauses)
    ;   forall(member(held(Held), Remaining), within_reach(Space, Preference, Box, Held)),
        Clauses = Remaining
    ).

implies(at_least(More, Terms), held(at_least(Least, Terms))) :-
    More >= Least.

assume_all([], _, Clauses, Clauses).
assume_all([Formula|Formulas], Box, Clauses, Rest) :-
    assume(Formula, Box, Clauses, Later),
    assume_all(Formulas, Box, Later, Rest).

assume(in(Index, Mask), Box, Clauses, Clauses) :-
    narrow(Box, Index, Mask).
assume(at_least(Least, Terms), Box, Clauses, Rest) :-
    demand(at_least(Least, Terms), Box, Clauses, Rest).
assume(held(Sum), Box, Clauses, Rest) :-
    demand(Sum, Box, Demands, []),
    (   Demands = [Undecided]
    ->  Clauses = [held(Undecided)|Rest]
    ;   Clauses = Rest
    ).
assume(and(Formulas), Box, Clauses, Rest) :-
    assume_all(Formulas, Box, Clauses, Rest).
assume(or(Formulas), Box, Clauses, Rest) :-
    (   alternatives(Formulas, Box, Alternatives, [])
    ->  (   Alternatives = [Only]
        ->  assume(Only, Box, Clauses, Rest)
        ;   Alternatives \== [],
            Clauses = [or(Alternatives)|Rest]
        )
    ;   Clauses = Rest
    ).

% The alternatives that Box leaves undecided. Fails if one holds throughout Box.
alternatives([], _, Rest, Rest).
alternatives([Formula|Formulas], Box, Alternatives, Rest) :-
    alternative(Formula, Box, Alternatives, Later),
    alternatives(Formulas, Box, Later, Rest).

alternative(in(Index, Mask), Box, Alternatives, Rest) :-
    arg(Index, Box, Cells),
    Common is Cells /\ Mask,
    (   Common =:= 0
    ->  Alternatives = Rest
    ;   Common =\= Cells,
        Alternatives = [in(Index, Mask)|Rest]
    ).
alternative(at_least(Least, Terms), Box, Alternatives, Rest) :-
    alternative(and([at_least(Least, Terms)]), Box, Alternatives, Rest).
alternative(or(Formulas), Box, Alternatives, Rest) :-
    alternatives(Formulas, Box, Alternatives, Rest).
alternative(and(Formulas), Box, Alternatives, Rest) :-
    (   demands(Formulas, Box, Demands, [])
    ->  (   Demands = [Only]
        ->  Alternatives = [Only|Rest]
        ;   Demands \== [],
            Alternatives = [and(Demands)|Rest]
        )
    ;   Alternatives = Rest
    ).

% The demands that Box leaves undecided. Fails if one fails throughout Box.
demands([], _, Rest, Rest).
demands([Formula|Formulas], Box, Demands, Rest) :-
    demand(Formula, Box, Demands, Later),
    demands(Formulas, Box, Later, Rest).

demand(in(Index, Mask), Box, Demands, Rest) :-
    arg(Index, Box, Cells),
    Common is Cells /\ Mask,
    (   Common =:= Cells
    ->  Demands = Rest
    ;   Common =\= 0,
        Demands = [in(Index, Mask)|Rest]
    ).
demand(at_least(Least0, Terms0), Box, Demands, Rest) :-
    undecided_terms(Terms0, Box, Least0, Least1, Terms1),
    normal_sum(Least1, Terms1, Sum),
    may_reach(Sum, Box),
    opposite_sum(Sum, Opposite),
    (   may_reach(Opposite, Box)
    ->  Demands = [Sum|Rest]
    ;   Demands = Rest
    ).
demand(and(Formulas), Box, Demands, Rest) :-
    demands(Formulas, Box, Demands, Rest).
demand(or(Formulas), Box, Demands, Rest) :-
    (   alternatives(Formulas, Box, Alternatives, [])
    ->  (   Alternatives = [Only]
        ->  Demands = [Only|Rest]
        ;   Alternatives \== [],
            Demands = [or(Alternatives)|Rest]
        )
    ;   Demands = Rest
    ).

may_reach(at_least(Least, Terms), Box) :-
    upper_bound(Terms, Box, Most),
    Most >= Least.

undecided_terms([], _, Least, Least, []).
undecided_terms([Formula-Points|Terms], Box, Least0, Least, Undecided) :-
    (   demand(Formula, Box, Demands, []),
        sort(Demands, Sorted),
        one_per_axis(Sorted, Box, Parts)
    ->  (   Parts == []
        ->  Least1 is Least0 - Points,
            Undecided = Rest
        ;   Least1 = Least0,
            (   Parts = [Only]
            ->  Undecided = [Only-Points|Rest]
            ;   Undecided = [and(Parts)-Points|Rest]
            )
        )
    ;   Least1 = Least0,
        Undecided = Rest
    ),
    undecided_terms(Terms, Box, Least1, Least, Rest).

% A range becomes one test, so that its bound is exact. Fails if the range is empty.
one_per_axis([], _, []).
one_per_axis([Formula|Formulas], Box, Parts) :-
    (   Formula = in(Index, Mask),
        Formulas = [in(Index, Other)|Later]
    ->  arg(Index, Box, Cells),
        Both is Mask /\ Other,
        Both /\ Cells =\= 0,
        one_per_axis([in(Index, Both)|Later], Box, Parts)
    ;   Parts = [Formula|Rest],
        one_per_axis(Formulas, Box, Rest)
    ).
