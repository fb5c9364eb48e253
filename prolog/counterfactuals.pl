:- module(symrules_counterfactuals,
          [ counterfactuals/6           % +Columns, +Rules, +Case, +Wanted, +Fixed, -Result
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, selectchk/4]).
:- use_module(aims).
:- use_module(decisions).
:- use_module(regions).
:- use_module(samples, [halfway/4]).
:- use_module(scales).
:- use_module(spaces).
:- use_module(subjects).

/** <module> The fewest changes to a case that give another class

A change sets a column to a value that its declaration leads one to expect. It never makes a
value missing, nor a calculation that had a value.
*/

most_suggestions(3).

% How many changes to try when a search with no cap on them was left open.
fallback_cap(3).

%!  counterfactuals(+Columns, +Rules, +Case, +Wanted, +Fixed:list, -Result) is det.
%
%   Result is result(Cases, Doubt). Each of Cases gets a Wanted class (see gives/3) by changing
%   a different set of columns, none of them Fixed. Doubt is `none` if it is proved that no
%   fewer changes would do or, without Cases, that none would; else it is open(Reason).

counterfactuals(Columns, Rules, Case, Wanted, Fixed, result(Cases, Doubt)) :-
    maplist(own_cell, Case, Landmarks),
    encode_lists(Columns, [Rules], Landmarks, Space, [List], _),
    gives(List, Wanted, Gives),
    column_axes(Space, Axes),
    length(Axes, Count),
    near(Space, Case, Count, Aim),
    findall(Permitted, permitted(Space, Aim, Fixed, Permitted), Limits),
    search(Space, 2_000_000, 4_000_000, Search),
    Formulas = [and(Limits), Gives],
    Problem = problem(Search, Aim, Formulas),
    attempt(Problem, Count, [], Any),
    fewest(Any, Problem, Found, Doubt),
    search(Space, 400_000, 1_200_000, Leisure),
    over_reals(Leisure, Rough),
    alternatives(Found, problem(Rough, Aim, Formulas), Cases).

own_cell(Name=Value, test(col(Name), in([Value]))).

permitted(Space, aim(Home, _, _), Fixed, in(Index, Mask)) :-
    axis(Space, Index, Subject, Scale),
    arg(Index, Home, Cell),
    (   Subject = col(Name)
    ->  (   memberchk(Name, Fixed)
        ->  Mask = Cell
        ;   ordinary_mask(Scale, Ordinary),
            Mask is Ordinary \/ Cell
        )
    ;   \+ is_predicate(Subject),
        Cell =\= 1,
        Mask = -2
    ).

attempt(problem(Search, aim(Home, Case, _), Formulas), Cap, More, Answer) :-
    aim_search(Search, aim(Home, Case, Cap), Capped),
    plain_witness(Capped, [and(More)|Formulas], Answer).

fewest(none, _, [], none).
fewest(case(Case), Problem, Found, Doubt) :-
    changed(Problem, Case, Changed),
    length(Changed, Count),
    Most is Count - 1,
    deepen(1, Most, Problem, [Case], none, Found, Doubt).
fewest(open(Reason), Problem, Found, Doubt) :-
    fallback_cap(Most),
    deepen(1, Most, Problem, [], none, Found, Lesser),
    (   Found == []
    ->  Doubt = open(Reason)
    ;   Doubt = Lesser
    ).

% A cap admits all smaller changes, so only the last answer before a case bears on the doubt.
deepen(Cap, Most, _, Found, Doubt, Found, Doubt) :-
    Cap > Most,
    !.
deepen(Cap, Most, Problem, Fallback, Doubt0, Found, Doubt) :-
    attempt(Problem, Cap, [], Answer),
    (   Answer = case(Case)
    ->  Found = [Case],
        Doubt = Doubt0
    ;   Next is Cap + 1,
        deepen(Next, Most, Problem, Fallback, Answer, Found, Doubt)
    ).

%   changed(+Problem, +Case, -Indices) is det.
%
%   Indices are the axes of the columns in which Case departs from the original.

changed(problem(Search, aim(_, Original, _), _), Case, Indices) :-
    search_space(Search, Space),
    findall(Index,
            ( member(Name=Value, Case),
              \+ ( memberchk(Name=Before, Original), plain_value(Before, Value) ),
              subject_axis(Space, col(Name), Index)
            ),
            Indices).

alternatives([], _, []).
alternatives([Case], Problem, Cases) :-
    most_suggestions(Most),
    alternatives(Most, Case, Problem, [], Cases).

alternatives(Most, Case, Problem, Excluded0, [Nearest|Cases]) :-
    changed(Problem, Case, Changed),
    length(Changed, Count),
    maplist(unchanged(Problem), Changed, Stays),
    foldl(approach(Problem, Stays), Changed, Case, Nearest),
    Excluded = [or(Stays)|Excluded0],
    (   Most > 1,
        attempt(Problem, Count, Excluded, case(Another))
    ->  Fewer is Most - 1,
        alternatives(Fewer, Another, Problem, Excluded, Cases)
    ;   Cases = []
    ).

unchanged(problem(_, aim(Home, _, _), _), Index, in(Index, Cell)) :-
    arg(Index, Home, Cell).

%   approach(+Problem, +Stays, +Index, +Case0, -Case) is det.
%
%   Brings the number on one axis as near the original as a search can, and no other farther.

approach(Problem, Stays, Index, Case0, Case) :-
    length(Stays, Count),
    negation(or(Stays), Moves),
    (   distance(Problem, Index, Case0, Before),
        convlist(no_farther(Problem, Case0), Stays, Bounds),
        another_cell(Problem, Index, Case0, Elsewhere),
        attempt(Problem, Count, [Moves, Elsewhere|Bounds], case(Case1)),
        distance(Problem, Index, Case1, After),
        After < Before
    ->  approach(Problem, Stays, Index, Case1, Case)
    ;   move(Problem, Index, Case0, _, From, _),
        Problem = problem(Search, _, _),
        search_space(Search, Space),
        derived_axes(Space, [_|_])
    ->  bisect(Problem, Index, From, Case0, Case)
    ;   Case = Case0
    ).

% Where a Prolog predicate or a product draws the line, no cell ends at it.
bisect(Problem, Index, Failing, Case0, Case) :-
    Problem = problem(Search, _, Formulas),
    search_space(Search, Space),
    move(Problem, Index, Case0, ordered(Type, _), _, Working),
    (   halfway(Type, Failing, Working, Exact)
    ->  plain_value(Exact, Middle),
        axis(Space, Index, col(Name), _),
        selectchk(Name=_, Case0, Name=Middle, Case1),
        (   \+ is_gap_code(Space, Index, Middle),
            satisfies(Space, Case1, Formulas)
        ->  bisect(Problem, Index, Failing, Case1, Case)
        ;   bisect(Problem, Index, Middle, Case0, Case)
        )
    ;   Case = Case0
    ).

% The original and the new value on an axis, if both are numbers of a size to calculate with.
move(problem(Search, aim(_, Original, _), _), Index, Case, Scale, From, To) :-
    search_space(Search, Space),
    axis(Space, Index, col(Name), Scale),
    memberchk(Name=From, Original),
    memberchk(Name=To, Case),
    number(From),
    max(abs(From), abs(To)) < 1.0e300.

distance(Problem, Index, Case, Distance) :-
    move(Problem, Index, Case, _, From, To),
    Distance is abs(To - From).

no_farther(Problem, Case, in(Index, _), in(Index, Mask)) :-
    move(Problem, Index, Case, Scale, From, To),
    Mirror is 2*From - To,
    Least is min(To, Mirror),
    Most is max(To, Mirror),
    test_mask(Scale, >=(Least), Above),
    test_mask(Scale, =<(Most), Below),
    Mask is Above /\ Below.

another_cell(Problem, Index, Case, in(Index, Mask)) :-
    move(Problem, Index, Case, Scale, _, To),
    test_mask(Scale, not_in([To]), Mask).
