:- module(symrules_unfold,
          [ unfold/3,                   % +Goal, +Context, -Unfolded
            assert_optimised/3,         % +Module, +Head, +Body
            compile_job/6,              % +Module, +Name, +Question, +Layout, +Columns, -Done
            compile_tree/5              % +Module, +Job, +Reach, +Budget, -Name
          ]).

/** <module> Readable clauses specialised for rows of one layout

value/3 on a named column becomes an argument of the row, short predicates
are put in line, and the clauses of fires/3 become one conditional:

    job([], []).
    job([Row|Rows], [Index|Indices]) :-
        Row = layout(Age, Housing),
        (   Age < 18 -> Index = 0
        ;   Housing == rent -> Index = 1
        ;   Index = 2
        ),
        job(Rows, Indices).

For many rows, compile_tree/5 arranges the same tests as a decision tree.

A job may raise an error where the clauses would only fail, as on an
overflow. It never gives another answer than theirs.
*/

:- use_module(library(apply), [maplist/4]).
:- use_module(library(gensym), [gensym/2]).
:- use_module(library(lists), [append/3, last/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(trees).

% The compiler recurses over a conditional, so a long list is cut into blocks.
rules_per_block(500).
% Inlining more saves calls on each row, but the job grows and takes longer to compile.
max_inlined_depth(4).
max_inlined_clauses(8).
max_inlined_size(400).

%!  compile_job(+Module, +Name, +Question, +Layout, +Columns, -Done) is det.
%
%   Define Name(+Rows, -Results) in Module. Columns has Column-Gaps for each
%   argument of a row, where Gaps is false if no cell is missing.

compile_job(Module, Name, Question, Layout, Columns, true) :-
    assertz(Module:symrules_job(Name, Question, Layout, Columns)),
    job_branches(Module, Name, Opening, Branches),
    define_job(Module, Name, Opening, leaf(Branches)).

%!  compile_tree(+Module, +Job, +Reach, +Budget, -Name) is det.
%
%   Define Name to answer as Job does, by a decision tree of its first Reach
%   rules. Rows that pass those try the others in turn. See decision_tree/4
%   for Budget. The rules must call no goal that has side effects.

compile_tree(Module, Job, Reach, Budget, Name) :-
    job_branches(Module, Job, Opening, All),
    length(Reached, Reach),
    (   append(Reached, Later, All),
        Later = [_, _|_]
    ->  block(leaf(Later), Module, Opening, Result, Call),
        last(Later, Default),
        append(Reached, [Call-Result, Default], Branches)
    ;   Branches = All
    ),
    Opening = (_ = Pattern),
    term_variables(Pattern, Cells),
    decision_tree(Branches, Cells, Budget, Tree),
    gensym('$tree ', Name),
    define_job(Module, Name, Opening, Tree).

job_branches(Module, Job, Row = Pattern, Branches) :-
    once(Module:symrules_job(Job, Question, Layout, Columns)),
    maplist(column_cell, Columns, Pairs, Cells),
    dict_pairs(CellOf, cells, Pairs),
    Pattern =.. [Layout|Cells],
    branches(Question, context(Module, Row, CellOf, 0), Branches).

define_job(Module, Name, Row = Pattern, Tree) :-
    tree_goal(Tree, Module, Row = Pattern, Result, Goal),
    Done =.. [Name, [], []],
    Head =.. [Name, [Row|Rows], [Result|Results]],
    Next =.. [Name, Rows, Results],
    assertz(Module:Done),
    assert_optimised(Module, Head, (Row = Pattern, Goal, Next)).

column_cell(Column-Gaps, Column-cell(Cell, Gaps), Cell).

% Faulty arithmetic in knowledge is refused by the optimiser; let it fail when it runs.
assert_optimised(Module, Head, Body) :-
    setup_call_cleanup(
        set_prolog_flag(optimise, true),
        catch(assertz(Module:(Head :- Body)), error(_, _), fail),
        set_prolog_flag(optimise, false)),
    !.
assert_optimised(Module, Head, Body) :-
    assertz(Module:(Head :- Body)).

%   branches(+Question, +Context, -Branches) is det.
%
%   Branches are Test-Result pairs, of which the last always holds.

branches(rules, Context, Branches) :-
    Context = context(Module, _, _, _),
    findall(Case-Body, clause(Module:fires(_, Case, _), Body), Rules),
    rule_branches(Rules, 0, Context, Branches).
branches(concept(Name), Context, [Test-1, true-0]) :-
    Context = context(_, Row, _, _),
    Goal =.. [Name, Row],
    unfold(Goal, Context, Test).
branches(feature(Name), Context, [Test-Value, true-Missing]) :-
    Context = context(_, Row, _, _),
    Goal =.. [Name, Row, Found],
    unfold((once(Goal), known_value(Found, Value)), Context, Test),
    Missing is nan.

rule_branches([], _, _, []).
rule_branches([Row-Body|Rules], Index, Context, [Test-Index|Branches]) :-
    Context = context(_, Row, _, _),
    unfold(Body, Context, Test),
    Next is Index + 1,
    rule_branches(Rules, Next, Context, Branches).

%   tree_goal(+Tree, +Module, +Opening, ?Result, -Goal) is det.
%
%   Goal finds Result, once Opening has taken the row apart.

tree_goal(leaf(Branches), Module, Opening, Result, Goal) :-
    rules_per_block(Room),
    conditional(Branches, Room, Module, Opening, Result, Goal).
tree_goal(node(Test, RuleCount, Then, Else), Module, Opening, Result, (Test -> Left ; Right)) :-
    rules_per_block(Room),
    (   RuleCount > Room
    ->  block(Then, Module, Opening, Result, Left),
        block(Else, Module, Opening, Result, Right)
    ;   tree_goal(Then, Module, Opening, Result, Left),
        tree_goal(Else, Module, Opening, Result, Right)
    ).

% As tree_goal/5, but the goal is a call of a new predicate.
block(Tree, Module, Row = Pattern, Result, Call) :-
    gensym('$block ', Name),
    Call =.. [Name, Row, Result],
    tree_goal(Tree, Module, Row = Pattern, Result, Goal),
    assert_optimised(Module, Call, (Row = Pattern, Goal)).

conditional([_-Value], _, _, _, Result, Result = Value) :-
    !.
conditional(Branches, 0, Module, Opening, Result, Call) :-
    !,
    block(leaf(Branches), Module, Opening, Result, Call).
conditional([Test-Value|Branches], Room, Module, Opening, Result, Goal) :-
    Goal = (Test -> Result = Value ; Else),
    Less is Room - 1,
    conditional(Branches, Less, Module, Opening, Result, Else).

%   unfold(+Goal, +Context, -Unfolded) is det.

unfold(Goal, _, Goal) :-
    var(Goal),
    !.
unfold((First, Second), Context, Unfolded) :-
    !,
    unfold(First, Context, Left),
    unfold(Second, Context, Right),
    both(Left, Right, Unfolded).
unfold((Either ; Or), Context, (Left ; Right)) :-
    !,
    unfold_branch(Either, Context, Left),
    unfold(Or, Context, Right).
unfold((If -> Then), Context, (Unfolded ; fail)) :-
    !,
    unfold_branch((If -> Then), Context, Unfolded).
unfold(\+ Goal, Context, \+ Unfolded) :-
    !,
    unfold(Goal, Context, Unfolded).
unfold(once(Goal), Context, (Unfolded -> true ; fail)) :-
    !,
    unfold(Goal, Context, Unfolded).
unfold(value(Case, Column, Value), context(_, Row, CellOf, Depth), Unfolded) :-
    Case == Row,
    atom(Column),
    get_dict(Column, CellOf, Cell),
    !,
    access(Cell, Value, Depth, Unfolded).
unfold(Goal, context(_, Row, CellOf, Depth), Unfolded) :-
    get_dict(0, CellOf, Totals),        % the scores that scoring.pl has summed
    Goal =.. [Score, Case, Points],
    Case == Row,
    memberchk(Score-Total, Totals),
    !,
    access(cell(Total, false), Points, Depth, Unfolded).
unfold(memberchk(Item, Atoms), context(_, _, _, 0), Unfolded) :-
    length(Atoms, Length),
    Length =< 8,                        % a longer chain of tests saves little over the call
    !,
    any_equal(Atoms, Item, Unfolded).
unfold(symrules_same_text(Text, Other), context(Module, _, _, _), Unfolded) :-
    !,
    Unfolded = (   Text == Other
               ->  true
               ;   symrules_rows:remembered(Module:symrules_category_key, Text, Key),
                   symrules_rows:remembered(Module:symrules_category_key, Other, Key)
               ).
unfold(symrules_matched_category(Name, Given, Category), context(Module, _, _, _), Unfolded) :-
    !,
    Match = Module:symrules_matched_category(Name),
    Unfolded = symrules_rows:remembered(Match, Given, Category).
unfold(calculate(Expression, Value), _, Unfolded) :-
    !,
    divisors_checked(Expression, Checks),
    both(Checks, (Result is Expression, abs(Result) < inf, Value = Result), Unfolded).
unfold(Goal, context(Module, Row, CellOf, Depth), Unfolded) :-
    max_inlined_depth(Max),
    Depth < Max,
    definition(Goal, Module, Row, Body),
    !,
    Deeper is Depth + 1,
    unfold(Body, context(Module, Row, CellOf, Deeper), Unfolded).
unfold(Goal, _, Goal).

% An arrow to the left of a semicolon is part of that conditional.
unfold_branch(Goal, Context, Unfolded) :-
    (   nonvar(Goal),
        Goal = (If -> Then)
    ->  Unfolded = (Test -> Action),
        unfold(If, Context, Test),
        unfold(Then, Context, Action)
    ;   unfold(Goal, Context, Unfolded)
    ).

both(Left, Right, Right) :-
    Left == true,
    !.
both(Left, Right, (Left, Right)).

% In a rule, a variable stands for one column only, so it may simply be the cell.
access(cell(Cell, Gaps), Value, Depth, Goal) :-
    (   Gaps == true
    ->  Known = (Cell \== [])
    ;   Known = true
    ),
    (   atom(Value)
    ->  Goal = (Cell == Value)
    ;   Depth == 0
    ->  Value = Cell,
        Goal = Known
    ;   both(Known, Value = Cell, Goal)
    ).

any_equal([Atom], Item, Item == Atom) :-
    !.
any_equal([Atom|Atoms], Item, (Item == Atom -> true ; Others)) :-
    any_equal(Atoms, Item, Others).

% A zero divisor is common in real data, so it must not cost an error.
divisors_checked(Expression, Checks) :-
    (   compound(Expression),
        Expression =.. [Operator, Left, Right]
    ->  divisors_checked(Left, OfLeft),
        divisors_checked(Right, OfRight),
        both(OfLeft, OfRight, OfBoth),
        (   Operator == (/)
        ->  both(OfBoth, Right =\= 0, Checks)
        ;   Checks = OfBoth
        )
    ;   Checks = true
    ).

%   definition(+Goal, +Module, +Row, -Body) is semidet.
%
%   Body can stand for Goal, a call on Row of a short predicate without cuts.

definition(Goal, Module, Row, Body) :-
    compound(Goal),
    Goal =.. [Name, Case|Arguments],
    Case == Row,
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    current_predicate(Module:Name/Arity),
    predicate_property(Module:Head, dynamic),
    \+ predicate_property(Module:Head, tabled),
    \+ predicate_property(Module:Head, ssu),
    predicate_property(Module:Head, number_of_clauses(Count)),
    max_inlined_clauses(Max),
    between(1, Max, Count),
    findall(Head-Each, clause(Module:Head, Each), Clauses),
    term_size(Clauses, Size),
    max_inlined_size(MaxSize),
    Size < MaxSize,
    alternatives(Clauses, Row, Arguments, Body).

alternatives([Head-Body|Clauses], Row, Arguments, Goal) :-
    Head =.. [_, Case|Parameters],
    var(Case),
    \+ ( sub_term(Part, Body), Part == ! ),
    Case = Row,
    (   Parameters == []
    ->  First = (true, Body)
    ;   Parameters = [Parameter]
    ->  Arguments = [Argument],
        First = (Parameter = Argument, Body)
    ),
    (   Clauses == []
    ->  Goal = First
    ;   Goal = (First ; Others),
        alternatives(Clauses, Row, Arguments, Others)
    ).
