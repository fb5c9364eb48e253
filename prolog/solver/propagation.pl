:- module(symrules_propagation,
          [ propagate/5                 % +Formulas, +Space, +Preference, +Box, -Clauses
          ]).
:- use_module(preferences, [within_cap/3]).
:- use_module(spaces, [narrow/3]).

/** <module> What formulas force on a box, without any search

This is unit propagation: a disjunction with one alternative left must hold by that one.
*/

%!  propagate(+Formulas:list, +Space, +Preference, +Box, -Clauses:list) is semidet.
%
%   Narrows Box by all that Formulas force. Clauses are the disjunctions that remain undecided.

propagate(Formulas, Space, Preference, Box, Clauses) :-
    duplicate_term(Box, Before),
    assume_all(Formulas, Box, Remaining, []),
    within_cap(Space, Preference, Box),
    (   Box == Before
    ->  Clauses = Remaining
    ;   propagate(Remaining, Space, Preference, Box, Clauses)
    ).

assume_all([], _, Clauses, Clauses).
assume_all([Formula|Formulas], Box, Clauses, Rest) :-
    assume(Formula, Box, Clauses, Later),
    assume_all(Formulas, Box, Later, Rest).

assume(in(Index, Mask), Box, Clauses, Clauses) :-
    narrow(Box, Index, Mask).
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
