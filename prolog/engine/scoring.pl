:- module(symrules_scoring,
          [ compile_job/6               % +Module, +Name, +Question, +Layout, +Columns, -Done
          ]).

/** <module> Jobs for models with scores

A score's clause collects the solutions of adds/4, each time that a rule tests
it. A job instead sums each score once, in straight lines, before the list:

    job([Row|Rows], [Result|Results]) :-
        Row = layout(Late, Paid),
        ( Late >= 2 -> Sum is -48 + 45 ; Sum = -48 ),
        ( Paid > 5000 -> Points is Sum + -9 ; Points = Sum ),
        ( Points >= -15 -> Index = 0 ; Index = 1 ),
        Result is Points * 2 + Index,
        job(Rows, Results).
*/

:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, memberchk/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(unfold, [unfold/3, assert_optimised/3]).

% The compiler recurses over a conditional, so a long list is cut into several.
rules_per_conditional(500).

%!  compile_job(+Module, +Name, +Question, +Layout, +Columns, -Done) is det.
%
%   As compile_job/6 of unfold.pl, for the question `scored` of rows.pl.

compile_job(Module, Name, Question, Layout, Columns, true) :-
    Question = scored(Scores, Main, PointsFactor, IndexFactor),
    maplist(column_cell, Columns, Pairs, Cells),
    maplist(score_total, Scores, Totals),
    dict_pairs(CellOf, cells, [0-Totals|Pairs]),    % no column's name is a number
    Context = context(Module, Row, CellOf, 0),
    foldl(score_goals(Context), Totals, Sums, [Decision]),
    findall(Case-Body, clause(Module:fires(_, Case, _), Body), Rules),
    decision(Rules, 0, Context, Index, Decision),
    comma_list(Goal, Sums),
    memberchk(Main-Points, Totals),
    Pattern =.. [Layout|Cells],
    Done =.. [Name, [], []],
    Head =.. [Name, [Row|Rows], [Result|Results]],
    Next =.. [Name, Rows, Results],
    assertz(Module:Done),
    Answer = (Result is Points * PointsFactor + Index * IndexFactor),
    assert_optimised(Module, Head, (Row = Pattern, (Goal, Answer -> Next))).

column_cell(Column-Gaps, Column-cell(Cell, Gaps), Cell).

score_total(Predicate, Predicate-_).

%   score_goals(+Context, +Total, -Goals, ?Tail) is det.
%
%   Goals do the work of a score's clause, and end with any that clip its sum.

score_goals(Context, Predicate-Points, Goals, Tail) :-
    Context = context(Module, _, _, _),
    Head =.. [Predicate, _, Points],
    once(clause(Module:Head, Body)),
    comma_list(Body, [findall(_, adds(Score, _, _, _), _), symrules_total(_, Base, Sum)|Clips]),
    findall(rule(Case, Amount, Test), clause(Module:adds(Score, _, Case, Amount), Test), Rules),
    foldl(addition(Context), Rules, Additions, Base, Last),
    append(Additions, [Sum = Last|Clipping], Goals),
    append(Clips, Tail, Clipping).

addition(Context, rule(Row, Amount, Body), Goal, Sum0, Sum) :-
    Context = context(_, Row, _, _),
    (   number(Amount)
    ->  unfold(Body, Context, Test),
        Goal = (Test -> Sum is Sum0 + Amount ; Sum = Sum0)
    ;   unfold((Body, calculate(Sum0 + Amount, Added)), Context, Test),
        Goal = (Test -> Sum = Added ; Sum = Sum0)
    ).

%   decision(+Rules, +First, +Context, ?Index, -Goal) is det.
%
%   Goal binds Index to the position of the first rule that fires, counting from First.

decision(Rules, First, Context, Index, Goal) :-
    rules_per_conditional(Room),
    Stop is First + Room,
    conditional(Rules, First, Stop, Context, Index, Conditional, Later),
    (   Later == []
    ->  Goal = Conditional
    ;   Goal = (Conditional, (nonvar(Index) -> true ; Rest)),
        decision(Later, Stop, Context, Index, Rest)
    ).

conditional([_], Position, _, _, Index, Index = Position, []) :-
    !.
conditional(Later, Stop, Stop, _, _, true, Later) :-
    !.
conditional([Row-Body|Rules], Position, Stop, Context, Index, Goal, Later) :-
    Context = context(_, Row, _, _),
    unfold(Body, Context, Test),
    Goal = (Test -> Index = Position ; Else),
    Next is Position + 1,
    conditional(Rules, Next, Stop, Context, Index, Else, Later).
