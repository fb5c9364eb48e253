:- module(symrules_scores,
          [ sum_condition/3             % +Operand, +Test, -Condition
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(sums, [opposite_sum/2, opposite_terms/2]).

/** <module> Tests on whole points, as conditions on the rules that fire

A score whose amounts are whole numbers needs no axis. A test on it, or on a sum, difference or
comparison of such scores, becomes conditions of the form at_least(Least, Terms), as in sums.pl.
*/

%!  sum_condition(+Operand, +Test, -Condition) is semidet.
%
%   Condition holds just where Operand passes Test. Fails unless Operand is whole points.

sum_condition(score(Base, Rules, bounds(Low, High)), Test, Condition) :-
    Test =.. [Relation, Cut],
    number(Cut),
    Cut =\= Low,
    Cut =\= High,
    !,
    (   Low < Cut, Cut < High               % then no sum is moved across the cut
    ->  sum_condition(score(Base, Rules, none), Test, Condition)
    ;   call(Relation, Low, Cut)
    ->  Condition = and([])
    ;   Condition = or([])
    ).
sum_condition(Operand, Test, or(Alternatives)) :-
    (   Operand = versus(Left, Right)       % only ever compared with 0
    ->  Sum = Left - Right
    ;   Sum = Operand
    ),
    findall(and([Passes|Guards]),
            ( piece(Sum, Guards, Base, Terms),
              passes(Test, Base, Terms, Passes)
            ),
            Alternatives),
    Alternatives \== [].

% Where all of Guards hold, the operand is Base plus Terms. Bounds cut a score into three pieces.
piece(Number, [], Number, []) :-
    is_points(Number).
piece(score(Base, Rules, Bounds), Guards, Start, Terms) :-
    is_points(Base),
    maplist(rule_term, Rules, All),
    (   Bounds = bounds(Low, High)
    ->  is_points(Low),
        is_points(High),
        maplist(passes_sum(Base, All), [<(Low), >=(Low), =<(High), >(High)], [Under, A, B, Over]),
        member(piece(Guards, Start, Terms),
               [piece([A, B], Base, All), piece([Under], Low, []), piece([Over], High, [])])
    ;   piece(Guards, Start, Terms) = piece([], Base, All)
    ).
piece(Left + Right, Guards, Base, Terms) :-
    piece(Left, LeftGuards, LeftBase, LeftTerms),
    piece(Right, RightGuards, RightBase, RightTerms),
    append(LeftGuards, RightGuards, Guards),
    Base is LeftBase + RightBase,
    append(LeftTerms, RightTerms, Terms).
piece(Left - Right, Guards, Base, Terms) :-
    piece(Left + opposite(Right), Guards, Base, Terms).
piece(opposite(Operand), Guards, Base, Terms) :-
    piece(Operand, Guards, Positive, Positives),
    Base is -Positive,
    opposite_terms(Positives, Terms).

rule_term(adds(Condition, Points), Condition-Points) :-
    is_points(Points).

% Floats add numbers of this size exactly.
is_points(Number) :-
    integer(Number),
    abs(Number) =< 1_000_000_000.

passes_sum(Base, Terms, Test, Condition) :-
    passes(Test, Base, Terms, Condition).

passes(known, _, _, and([])).
passes(>=(Number), Base, Terms, at_least(Least, Terms)) :-
    Least is ceiling(max(-1.0e18, min(1.0e18, Number))) - Base.
passes(=<(Number), Base, Terms, at_least(Least, Opposites)) :-
    Least is Base - floor(max(-1.0e18, min(1.0e18, Number))),
    opposite_terms(Terms, Opposites).
passes(<(Number), Base, Terms, Condition) :-
    passes(>=(Number), Base, Terms, Fails),
    opposite_sum(Fails, Condition).
passes(>(Number), Base, Terms, Condition) :-
    passes(=<(Number), Base, Terms, Fails),
    opposite_sum(Fails, Condition).
passes(in(Numbers), Base, Terms, or(Equalities)) :-
    findall(and(Sides),
            ( member(Number, Numbers),
              maplist(passes_sum(Base, Terms), [>=(Number), =<(Number)], Sides)
            ),
            Equalities).
passes(not_in(Numbers), Base, Terms, not(Condition)) :-
    passes(in(Numbers), Base, Terms, Condition).
