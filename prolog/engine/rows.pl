:- module(symrules_rows,
          [ add_layout/4,               % +Module, +Layout, +Columns, -Done
            cell/5,                     % +Module, +Layout, +Row, ?Column, ?Value
            all_rows/4,                 % +Job, +Limit, +Rows, -Results
            first_row/3,                % +Job, +Row, -Result
            one_row/5,                  % +Module, +Question, +Limit, +Row, -Result
            remembered/3,               % :Function, +Input, -Output
            confine/1,                  % -Done
            within_limit/2              % :Goal, +Limit
          ]).

/** <module> Questions put to the rows of a table

A row is one flat term, whose name is its _layout_ and whose arguments are
its cells, with [] for a gap. A _question_ is one of:

  - `rules`: which rule decides the row;
  - concept(Name): 1 if the concept holds, else 0;
  - feature(Name): the feature's value, or NaN;
  - scored(Scores, Main, PointsFactor, IndexFactor): the points of the score
    Main and the index of the deciding rule, as one weighted sum. Scores has
    the predicate of each score, after those that it uses.

A _job_ is a question that unfold.pl has compiled for one layout.
*/

:- meta_predicate
    remembered(2, +, -),
    within_limit(0, +).

:- thread_local result/3.               % Input, Function, Output

:- multifile sandbox:safe_primitive/1.

% The runtime folds letters with this. Once loaded, the sandbox wants to see it defined.
:- if(current_predicate(sandbox:safe_goal/1)).
:- use_module(library(unicode), []).
:- endif.
sandbox:safe_primitive(unicode:unicode_map(_, _, _)).

%!  add_layout(+Module, +Layout, +Columns, -Done) is det.
%
%   Teach the value/3 of Module to read rows of these columns.

add_layout(Module, Layout, Columns, true) :-
    dynamic(Module:symrules_layout/3),
    forall(nth1(Index, Columns, Column),
           assertz(Module:symrules_layout(Layout, Column, Index))),
    asserta(Module:(value(Row, Column, Value) :-
                        nonvar(Row),
                        functor(Row, Layout, _),
                        !,
                        symrules_rows:cell(Module, Layout, Row, Column, Value))).

%!  cell(+Module, +Layout, +Row, ?Column, ?Value) is nondet.
%
%   value/3 on a row. A column that the layout lacks is an error, not a gap.

cell(Module, Layout, Row, Column, Value) :-
    (   Module:symrules_layout(Layout, Column, Index)
    *-> arg(Index, Row, Cell),
        Cell \== [],
        Value = Cell
    ;   nonvar(Column),
        throw(format("it reads ~q, which is not an input column", [Column]))
    ).

%!  all_rows(+Job, +Limit, +Rows, -Results) is det.
%
%   Results is `retry` if any row raises an error or they pass the limit on
%   inferences together. The caller then asks one_row/5 about each.

all_rows(Job, Limit, Rows, Results) :-
    retractall(result(_, _, _)),
    catch(within_limit(call(Job, Rows, Results), Limit), _, Results = retry).

%!  first_row(+Job, +Row, -Result) is det.
%
%   As all_rows/4 for a single row, without a limit.

first_row(Job, Row, Result) :-
    retractall(result(_, _, _)),
    catch(call(Job, [Row], [Result]), _, Result = retry).

%!  remembered(:Function, +Input, -Output) is semidet.
%
%   As call/3, but worked out once for all the rows of a call to all_rows/4.

remembered(Function, Input, Output) :-
    (   result(Input, Function, Found)
    ->  true
    ;   call(Function, Input, Found),
        assertz(result(Input, Function, Found))
    ),
    Output = Found.

%!  one_row(+Module, +Question, +Limit, +Row, -Result) is det.
%
%   Answer with the clauses as written. For `rules`, Result is [Name].

one_row(Module, Question, Limit, Row, Result) :-
    within_limit(answer(Question, Module, Row, Result), Limit).

answer(rules, Module, Row, [Name]) :-
    Module:fires(Rule, Row, _),
    atom_string(Rule, Name).
answer(scored(_, Main, PointsFactor, IndexFactor), Module, Row, Result) :-
    call(Module:Main, Row, Points),
    Module:fires(Rule, Row, _),
    clause(Module:fires(Rule, _, _), _, Clause),
    nth_clause(_, Number, Clause),
    Result is Points * PointsFactor + (Number - 1) * IndexFactor.
answer(concept(Name), Module, Row, Truth) :-
    (   call(Module:Name, Row)
    ->  Truth = 1
    ;   Truth = 0
    ).
answer(feature(Name), Module, Row, Value) :-
    (   once(call(Module:Name, Row, Found)),
        Module:known_value(Found, Known)
    ->  Value = Known
    ;   Value is nan
    ).

%!  confine(-Done) is det.
%
%   Shrink this engine's stacks for a user's code. That also bounds the size
%   of an integer, whose arithmetic nothing can interrupt.

confine(true) :-
    set_prolog_flag(stack_limit, 134217728).

%!  within_limit(:Goal, +Limit) is semidet.
%
%   As once/1, with an error past Limit inferences. A Limit of 0 is none.

within_limit(Goal, 0) :-
    !,
    once(Goal).
within_limit(Goal, Limit) :-
    call_with_inference_limit(Goal, Limit, Outcome),
    !,
    (   Outcome == inference_limit_exceeded
    ->  throw(format("it had not finished after ~D steps; does it loop?", [Limit]))
    ;   statistics(table_space_used, Bytes),
        Bytes > 64_000_000              % tables save work across rows, but hold memory
    ->  abolish_private_tables
    ;   true
    ).
