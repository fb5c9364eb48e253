:- module(symrules_query,
          [ case/2,                     % ?N, -Case
            add_cases/4,                % +Columns, +First, +Rows, -Done
            solutions/4                 % +Module, +Text, +Options, -Solutions
          ]).

/** <module> A user's goal, put to a model and its data
*/

:- use_module(rows, [within_limit/2]).
:- use_module(vetting).
:- use_module(reading, [columns_read/2]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(solution_sequences), [limit/2]).

:- thread_local
    columns/1,
    row/2.

%!  case(?N, -Case) is nondet.
%
%   Case is row N of the data, from 1, as a list of Column=Value.

case(N, Case) :-
    (   columns(Columns)
    ->  row(N, Row),
        Row =.. [_|Cells],
        known_cells(Columns, Cells, Known),
        Case = Known
    ;   throw(format("case/2 reads the data, but none was given; add --data", []))
    ).

:- multifile sandbox:safe_primitive/1.

sandbox:safe_primitive(symrules_query:case(_, _)).

known_cells([], [], []).
known_cells([Column|Columns], [Cell|Cells], Case) :-
    (   Cell == []
    ->  Case = Rest
    ;   Case = [Column=Cell|Rest]
    ),
    known_cells(Columns, Cells, Rest).

%!  add_cases(+Columns, +First, +Rows, -Done) is det.
%
%   The data belongs to this engine alone. Rows are numbered from First.

add_cases(Columns, First, Rows, true) :-
    retractall(columns(_)),
    assertz(columns(Columns)),
    forall(nth0(Offset, Rows, Row),
           ( N is First + Offset,
             assertz(row(N, Row))
           )).

%!  solutions(+Module, +Text, +Options, -Solutions) is det.
%
%   Solutions has a list of [Name, Value] for each solution of the goal in
%   Text, without the names that start with an underscore. Options is
%   options(Trust, MaxSolutions, MaxInferences, AsText); with AsText true,
%   each value is a string in Prolog's syntax.

solutions(Module, Text, options(Trust, Most, Limit, AsText), Solutions) :-
    read_goal(Module, Text, Goal, Bindings),
    (   Trust == true
    ->  true
    ;   vet(Module, Goal)
    ),
    check_columns(Goal),
    findall(Name, (member(Name=_, Bindings), \+ sub_atom(Name, 0, _, _, '_')), Names),
    shown(Names, Bindings, Shown),
    within_limit(findall(Solution,
                         ( limit(Most, Module:Goal),
                           solution(AsText, Shown, Solution)
                         ),
                         Solutions),
                 Limit).

read_goal(Module, Text, Goal, Bindings) :-
    string_concat(Text, "\n.", Ended),
    setup_call_cleanup(
        open_string(Ended, Stream),
        ( read_term(Stream, Term,
                    [module(Module), variable_names(Bindings), quasi_quotations([])]),
          read_string(Stream, _, Rest)
        ),
        close(Stream)),
    (   split_string(Rest, "", " \t\n.", [""])
    ->  true
    ;   throw(format("there is more after its full stop; join goals with commas", []))
    ),
    (   nonvar(Term),
        Term = (?- Goal)
    ->  true
    ;   Goal = Term
    ).

vet(Module, Goal) :-
    catch(( vet_goal(Module, Goal),
            vet_reachable(Module, Goal)
          ),
          undefined(Predicate),
          throw(format("unknown predicate ~q", [Predicate]))).

check_columns(Goal) :-
    (   columns(Columns),
        columns_read(Goal, Read),
        member(named(Text), Read),
        atom_string(Column, Text),
        \+ memberchk(Column, Columns)
    ->  throw(format("the data has no column ~q", [Column]))
    ;   true
    ).

shown([], _, []).
shown([Name|Names], Bindings, [[Name, Value]|Shown]) :-
    memberchk(Name=Value, Bindings),
    shown(Names, Bindings, Shown).

solution(false, Shown, Solution) :-
    copy_term(Shown, Solution, _).
solution(true, Shown, Solution) :-
    copy_term(Shown, Plain, _),
    numbervars(Plain, 0, _, [singletons(true)]),
    findall([Name, Text],
            ( member([Name, Value], Plain),
              format(string(Text), "~W",
                     [ Value,
                       [quoted(true), numbervars(true), spacing(next_argument), max_depth(2000)]
                     ])
            ),
            Solution).
