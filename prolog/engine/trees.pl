:- module(symrules_trees,
          [ decision_tree/4             % +Branches, +Cells, +Budget, -Tree
          ]).

/** <module> An ordered list of rules as a decision tree

The outcome of one test settles tests in many rules. So a node asks it once,
and each side keeps only the rules that can still fire, less the tests that
are known to hold:

    Age < 18            -> 0                Age < 18 -> 0
    Age >= 18, Age < 65 -> 1      gives     Age < 65 -> 1
    true                -> 2                true     -> 2

Only a test of one cell against a constant is understood. Any other goal
stays in its rule, but may be called on other rows than before, so it must
have no side effects.

Inside, a rule is rule(Tests, OtherGoals, Result), and a test is
test(Cell, Point, Relation, Goal). The relation is `same` or `different`, for a
point that is an atom, and `below` or `above`, for a point on the number line.
There, 5.0-0 lies just before the number 5 and 5.0-1 just after it, so
`X < 5` is below 5.0-0 and `X > 5` is above 5.0-1.
*/

:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3]).
:- use_module(library(prolog_code), [comma_list/2]).

%!  decision_tree(+Branches, +Cells, +Budget, -Tree) is det.
%
%   Branches are Goal-Result pairs, of which the last always holds. Tree gives
%   the result of the first that holds. It is leaf(Branches), or else
%   node(Goal, RuleCount, Then, Else).
%
%   Cells are the variables that stand for a row's cells. A rule that compares
%   one that may be a gap must first ask `Cell \== []`. Budget is how many
%   tests may be looked at, which bounds both the time and the tree's size.

decision_tree(Branches, Cells, Budget, Tree) :-
    maplist(mark_cell, Cells),
    maplist(branch_rule, Branches, Rules),
    maplist(unmark_cell, Cells),
    size(Rules, 0, Size),
    grow(Rules, Size, Budget, Tree).

mark_cell(Cell) :-
    put_attr(Cell, symrules_trees, cell).

unmark_cell(Cell) :-
    del_attr(Cell, symrules_trees).

is_cell(Term) :-
    get_attr(Term, symrules_trees, cell).

branch_rule(Body-Result, rule(Tests, Others, Result)) :-
    comma_list(Body, Goals),
    separate(Goals, Tests, Others).

separate([], [], []).
separate([Goal|Goals], Tests, Others) :-
    (   goal_test(Goal, Test)
    ->  Tests = [Test|MoreTests],
        separate(Goals, MoreTests, Others)
    ;   resolved(Goal)
    ->  separate(Goals, Tests, Others)
    ;   Others = [Goal|MoreOthers],
        separate(Goals, Tests, MoreOthers)
    ).

% A define that was put in line has a variable of its own for each cell that it reads.
resolved(true).
resolved(Value = Cell) :-
    is_cell(Cell),
    var(Value),
    \+ is_cell(Value),
    Value = Cell.

goal_test(Goal, test(Cell, Point, Relation, Goal)) :-
    Goal =.. [Operator, Cell, Constant],
    is_cell(Cell),
    relation(Operator, Constant, Relation, Point).

relation(==, Constant, same, Constant) :- atomic(Constant).
relation(\==, Constant, different, Constant) :- atomic(Constant).
relation(<, Constant, below, Float-0) :- sortable(Constant, Float).
relation(>=, Constant, above, Float-0) :- sortable(Constant, Float).
relation(=<, Constant, below, Float-1) :- sortable(Constant, Float).
relation(>, Constant, above, Float-1) :- sortable(Constant, Float).

% The standard order of terms tells 1 from 1.0, and 0.0 from -0.0.
sortable(Number, Float) :-
    number(Number),
    (   Number =:= 0
    ->  Float = 0.0
    ;   integer(Number)
    ->  Float is float(Number)
    ;   Float = Number
    ).

%   grow(+Rules, +Size, +Budget, -Tree) is det.
%
%   The two sides share what is left of the budget in proportion to their sizes.

grow(Rules, Size, Budget, Tree) :-
    Left is Budget - Size,
    (   Left >= 0,
        best_split(Rules, Split, Goal)
    ->  length(Rules, Count),
        Tree = node(Goal, Count, Then, Else),
        Split = split(Cell, Point, Relation),
        opposite(Relation, Opposite),
        assume(Rules, Cell, Point, Relation, ThenRules),
        assume(Rules, Cell, Point, Opposite, ElseRules),
        size(ThenRules, 0, ThenSize),
        size(ElseRules, 0, ElseSize),
        ThenBudget is Left * ThenSize // (ThenSize + ElseSize),
        ElseBudget is Left - ThenBudget,
        grow(ThenRules, ThenSize, ThenBudget, Then),
        grow(ElseRules, ElseSize, ElseBudget, Else)
    ;   Tree = leaf(Branches),
        maplist(rule_branch, Rules, Branches)
    ).

opposite(same, different).
opposite(below, above).

size([], Size, Size).
size([rule(Tests, Others, _)|Rules], Before, Size) :-
    length(Tests, TestCount),
    length(Others, OtherCount),
    After is Before + max(1, TestCount + OtherCount),
    size(Rules, After, Size).

rule_branch(rule(Tests, Others, Result), Body-Result) :-
    maplist(arg(4), Tests, Asked),
    append(Asked, Others, Goals),
    (   Goals == []
    ->  Body = true
    ;   comma_list(Body, Goals)
    ).

%   assume(+Rules, +Cell, +Point, +Relation, -Remaining) is det.
%
%   Remaining is what Rules come to when Cell has that Relation to Point.

assume([], _, _, _, []).
assume([rule(Tests, Others, Result)|Rules], Cell, Point, Relation, Remaining) :-
    (   open_tests(Tests, Cell, Point, Relation, Open)
    ->  Remaining = [rule(Open, Others, Result)|Later],
        (   Open == [],
            Others == []
        ->  Later = []
        ;   assume(Rules, Cell, Point, Relation, Later)
        )
    ;   assume(Rules, Cell, Point, Relation, Remaining)
    ).

% Fails if one of the tests cannot hold.
open_tests([], _, _, _, []).
open_tests([Test|Tests], Cell, Point, Relation, Open) :-
    Test = test(Tested, TestPoint, TestRelation, _),
    (   Tested == Cell,
        settles(Relation, Point, TestRelation, TestPoint, Truth)
    ->  Truth == true,
        open_tests(Tests, Cell, Point, Relation, Open)
    ;   Open = [Test|Rest],
        open_tests(Tests, Cell, Point, Relation, Rest)
    ).

%   settles(+Known, +KnownPoint, +Asked, +AskedPoint, -Truth) is semidet.
%
%   A gap goes to the side `above`, where each rule's `Cell \== []` stays open.

settles(below, Known, below, Asked, true) :- Known @=< Asked.
settles(below, Known, above, Asked, false) :- Known @=< Asked.
settles(below, _, different, [], true).
settles(above, Known, above, Asked, true) :- Known @>= Asked.
settles(above, Known, below, Asked, false) :- Known @>= Asked.
settles(same, Known, same, Asked, Truth) :- ( Known == Asked -> Truth = true ; Truth = false ).
settles(same, Known, different, Asked, Truth) :- ( Known == Asked -> Truth = false ; Truth = true ).
settles(different, Point, same, Point, false).
settles(different, Point, different, Point, true).

%   best_split(+Rules, -Split, -Goal) is semidet.
%
%   The split of least cost, which must drop two rules to repay its own test.
%   Goal holds on its first side. The first rule counts five times: every row
%   tries it, so a split on one of its tests costs nothing extra.

best_split([First|Rules], Split, Goal) :-
    Weighted = [First, First, First, First, First|Rules],
    length(Weighted, Count),
    rule_tests(Weighted, Tests),
    msort(Tests, Sorted),
    cost(Count, 0, 1, TooHigh),
    best_of_cells(Sorted, Count, best(TooHigh, none), best(_, Test)),
    Test = test(Cell, Point, _, Asked),
    (   Point = _-Side
    ->  Split = split(Cell, Point, below),
        arg(2, Asked, Number),
        (   Side == 0
        ->  Comparison = (Cell < Number)
        ;   Comparison = (Cell =< Number)
        ),
        (   may_be_gap(Sorted, Cell)
        ->  Goal = (Cell \== [], Comparison)
        ;   Goal = Comparison
        )
    ;   Split = split(Cell, Point, same),
        Goal = (Cell == Point)
    ).

% Cubing the number of rules left on each side favours even sides.
cost(Count, ThenDrops, ElseDrops, Cost) :-
    Then is max(0, Count - ThenDrops),
    Else is max(0, Count - ElseDrops),
    Cost is Then^3 + Else^3.

may_be_gap([test(Tested, Point, _, _)|Tests], Cell) :-
    (   Tested == Cell,
        Point == []
    ->  true
    ;   may_be_gap(Tests, Cell)
    ).

rule_tests([], []).
rule_tests([rule(Tests, _, _)|Rules], All) :-
    append(Tests, Later, All),
    rule_tests(Rules, Later).

best_of_cells([], _, Best, Best).
best_of_cells([Test|Tests], Count, Before, Best) :-
    arg(1, Test, Cell),
    cell_points([Test|Tests], Cell, Points, 0, Total, OfOtherCells),
    best_of_points(Points, Count, Total, 0, Before, After),
    best_of_cells(OfOtherCells, Count, After, Best).

%   cell_points(+Tests, +Cell, -Points, +Before, -Total, -Rest) is det.
%
%   Tests are sorted, and start with those of Cell. Points has point(Test,
%   Holding, Failing) for each point of these. Holding counts its tests for
%   `same` or `above`, Failing counts the others, and Total sums Holding.

cell_points(Tests, Cell, Points, Before, Total, Rest) :-
    (   Tests = [Test|_],
        Test = test(Tested, Point, _, _),
        Tested == Cell
    ->  count_at(Tests, Cell, Point, 0, Holding, 0, Failing, Later),
        Points = [point(Test, Holding, Failing)|MorePoints],
        After is Before + Holding,
        cell_points(Later, Cell, MorePoints, After, Total, Rest)
    ;   Points = [],
        Total = Before,
        Rest = Tests
    ).

count_at(Tests, Cell, Point, Holding0, Holding, Failing0, Failing, Rest) :-
    (   Tests = [test(Tested, Point, Relation, _)|Later],
        Tested == Cell
    ->  (   ( Relation == above ; Relation == same )
        ->  Holding1 is Holding0 + 1,
            count_at(Later, Cell, Point, Holding1, Holding, Failing0, Failing, Rest)
        ;   Failing1 is Failing0 + 1,
            count_at(Later, Cell, Point, Holding0, Holding, Failing1, Failing, Rest)
        )
    ;   Holding = Holding0,
        Failing = Failing0,
        Rest = Tests
    ).

%   best_of_points(+Points, +Count, +Ahead, +Behind, +Before, -Best) is det.
%
%   A sweep up the number line. Ahead counts the tests for `above` this point or
%   a later one, and Behind those for `below` an earlier one. Among atoms, Ahead
%   stays the count of all tests for `same`.

best_of_points([], _, _, _, Best, Best).
best_of_points([point(Test, Holding, Failing)|Points], Count, Ahead, Behind, Before, Best) :-
    Test = test(_, Point, _, _),
    (   Point = _-_
    ->  NextAhead is Ahead - Holding,
        NextBehind is Behind + Failing,
        cost(Count, Ahead, NextBehind, Cost)
    ;   NextAhead = Ahead,
        NextBehind = Behind,
        ThenDrops is Ahead - Holding + Failing,
        cost(Count, ThenDrops, Holding, Cost)
    ),
    (   Point \== [],                   % gaps are too rare to be worth a side of their own
        Before = best(Least, _),
        Cost < Least
    ->  After = best(Cost, Test)
    ;   After = Before
    ),
    best_of_points(Points, Count, NextAhead, NextBehind, After, Best).
