:- module(symrules_facts,
          [ add_facts/4                 % +Module, +Name, +Columns, -Done
          ]).

/** <module> Related tables as facts, which Prolog indexes on whichever arguments are bound */

%!  add_facts(+Module, +Name, +Columns, -Done) is det.
%
%   Add a fact for each row. Columns are lists of one length.

add_facts(Module, Name, Columns, Done) :-
    (   first_row(Columns, Cells, Rest)
    ->  Fact =.. [Name|Cells],
        assertz(Module:Fact),
        add_facts(Module, Name, Rest, Done)
    ;   Done = true
    ).

first_row([], [], []).
first_row([[Cell|Later]|Columns], [Cell|Cells], [Later|Rest]) :-
    first_row(Columns, Cells, Rest).
