:- module(symrules_data,
          [ case/2,                     % ?N, -Case
            data_column/1,              % ?Column
            add_cases/4                 % +Columns, +Numbers, +Rows, -Done
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).

/** <module> The table that a query reads */

:- thread_local columns/1, data_column/1, row/2.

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

sandbox:safe_primitive(symrules_data:case(_, _)).
sandbox:safe_primitive(symrules_data:data_column(_)).

known_cells([], [], []).
known_cells([Column|Columns], [Cell|Cells], Case) :-
    (   Cell == []
    ->  Case = Rest
    ;   Case = [Column=Cell|Rest]
    ),
    known_cells(Columns, Cells, Rest).

%!  add_cases(+Columns, +Numbers, +Rows, -Done) is det.
%
%   The data belongs to this engine alone.

add_cases(Columns, Numbers, Rows, true) :-
    retractall(columns(_)),
    assertz(columns(Columns)),
    retractall(data_column(_)),
    forall(member(Column, Columns), assertz(data_column(Column))),
    maplist(add_row, Numbers, Rows).

add_row(N, Row) :-
    assertz(row(N, Row)).
