:- module(symrules_counterfactuals,
          [ counterfactuals/6           % +Columns, +Rules, +Case, +Wanted, +Fixed, -Result
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, selectchk/4]).
:- use_module('../solver/candidates', [halfway/4]).
:- use_module('../solver/decisions').
:- use_module('../solver/domains').
:- use_module('../solver/operands').
:- use_module('../solver/preferences').
:- use_module('../solver/search').
:- use_module('../solver/spaces').

/** <module> The fewest changes to a case that give another class

A change gives a column an ordinary value (see ordinary_mask/2). It never makes a column or a
calculation missing.
*/

% Each further suggestion costs a search, and a line to read.
most_suggestions(3).

% If the search with any number of changes stays open, up to this many are tried, a search each.
fallback_cap(3).

%!  counterfactuals(+Columns, +Rules, +Case, +Wanted, +Fixed:list, -Result) is det.
%
%   Result is result(Cases, Status). Each of Cases gets a Wanted class (see gives/3) by changing
%   a different set of columns, none of them Fixed. Status is `none` if it is proved that no
%   fewer changes would do or, without Cases, that none would; else it is open(Reason).

counterfactuals(Columns, Rules, Case, Wanted, Fixed, result(Cases, Status)) :-
    findall(test(col(Name), in([Value])), member(Name=Value, Case), OwnValues),
    encode_lists(Columns, [Rules], OwnValues, Space, [List], _),
    gives(List, Wanted, Gives),
    column_axes(Space, Axes),
    length(Axes, Count),
    near(Space, Case, Count, Preference),
    findall(Permitted, permitted(Space, Preference, Fixed, Permitted), Limits),
    search(Space, 2_000_000, 4_000_000, Search),    % small: a person waits for each case
    Formulas = [and(Limits), Gives],
    Problem = problem(Search, Preference, Formulas),
    attempt(Problem, Count, [], Any),
    fewest(Any, Problem, Found, Status),
    search(Space, 400_000, 1_200_000, Brief),    % smaller: these only refine an answer
    over_reals(Brief, RealSearch),
    alternatives(Found, problem(RealSearch, Preference, Formulas), Cases).

permitted(Space, preference(Origin, _, _), Fixed, in(Index, Mask)) :-
    axis(Space, Index, Operand, Domain),
    arg(Index, Origin, Cell),
    (   Operand = col(Name)
    ->  (   memberchk(Name, Fixed)
        ->  Mask = Cell
        ;   ordinary_mask(Domain, Ordinary),
            Mask is Ordinary \/ Cell
        )
    ;   \+ is_predicate(Operand),
        Cell =\= 1,
        Mask = -2
    ).

attempt(problem(Search, preference(Origin, Case, _), Formulas), Cap, More, Answer) :-
    with_preference(Search, preference(Origin, Case, Cap), Capped),
    plain_witness(Capped, [and(More)|Formulas], Answer).

fewest(none, _, [], none).
fewest(case(Case), Problem, Found, Status) :-
    changed(Problem, Case, Changed),
    length(Changed, Count),
    Most is Count - 1,
    deepen(1, Most, Problem, [Case], none, Found, Status).
fewest(open(Reason), Problem, Found, Status) :-
    fallback_cap(Most),
    deepen(1, Most, Problem, [], none, Found, Lesser),
    (   Found == []
    ->  Status = open(Reason)
    ;   Status = Lesser
    ).

% Iterative deepening. A cap allows fewer changes too, so the answer just below the cap that gave
% a case says whether that case is minimal.
deepen(Cap, Most, _, Found, Status, Found, Status) :-
    Cap > Most,
    !.
deepen(Cap, Most, Problem, Fallback, Status0, Found, Status) :-
    attempt(Problem, Cap, [], Answer),
    (   Answer = case(Case)
    ->  Found = [Case],
        Status = Status0
    ;   Next is Cap + 1,
        deepen(Next, Most, Problem, Fallback, Answer, Found, Status)
    ).

%   changed(+Problem, +Case, -Indices) is det.
%
%   Indices are the axes of the columns in which Case departs from the original.

changed(problem(Search, preference(_, Original, _), _), Case, Indices) :-
    search_space(Search, Space),
    findall(Index,
            ( member(Name=Value, Case),
              \+ ( memberchk(Name=Before, Original), plain_value(Before, Value) ),
              operand_axis(Space, col(Name), Index)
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

unchanged(problem(_, preference(Origin, _, _), _), Index, in(Index, Cell)) :-
    arg(Index, Origin, Cell).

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

% The boundary of a Prolog predicate or a product lies inside a cell, so bisection finds it.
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
move(problem(Search, preference(_, Original, _), _), Index, Case, Domain, From, To) :-
    search_space(Search, Space),
    axis(Space, Index, col(Name), Domain),
    memberchk(Name=From, Original),
    memberchk(Name=To, Case),
    number(From),
    max(abs(From), abs(To)) < 1.0e300.

distance(Problem, Index, Case, Distance) :-
    move(Problem, Index, Case, _, From, To),
    Distance is abs(To - From).

no_farther(Problem, Case, in(Index, _), in(Index, Mask)) :-
    move(Problem, Index, Case, Domain, From, To),
    Mirror is 2*From - To,
    Least is min(To, Mirror),
    Most is max(To, Mirror),
    test_mask(Domain, >=(Least), Above),
    test_mask(Domain, =<(Most), Below),
    Mask is Above /\ Below.

another_cell(Problem, Index, Case, in(Index, Mask)) :-
    move(Problem, Index, Case, Domain, _, To),
    test_mask(Domain, not_in([To]), Mask).
