:- module(symrules_aims,
          [ anywhere/2,                 % +Space, -Aim
            anywhere_ordinary/2,        % +Space, -Aim
            near/4,                     % +Space, +Case, +Cap, -Aim
            case_cell/4,                % +Space, +Case, ?Index, -Cell
            aimed_cell/4,               % +Aim, +Box, +Index, -Cell
            narrow_to_aim/3,            % +Space, +Aim, +Box
            narrow_to_aimed_cell/3,     % +Aim, +Box, +Index
            within_cap/3,               % +Space, +Aim, +Box
            stay_or_change/4            % +Space, +Aim, +Box, +Index
          ]).
:- use_module(library(apply), [maplist/2, partition/4]).
:- use_module(scales).
:- use_module(spaces).
:- use_module(subjects).

/** <module> Which case a search should prefer

The _aim_ aim(Home, Case, Cap) is a case near Case, whose cells are Home, with at most Cap
columns changed. Cap is `none` if changes are not counted.
*/

%!  anywhere(+Space, -Aim) is det.
%
%   Aim is any case. Missing values come first, since they fail the most tests.

anywhere(Space, aim(Home, [], none)) :-
    findall(1, axis(Space, _, _, _), Cells),
    compound_name_arguments(Home, box, Cells).

%!  anywhere_ordinary(+Space, -Aim) is det.
%
%   As anywhere/2, but like any aim with a cap it takes only values that suit their columns.

anywhere_ordinary(Space, aim(Home, [], Cap)) :-
    anywhere(Space, aim(Home, _, _)),
    compound_name_arity(Home, _, Cap).

%!  near(+Space, +Case, +Cap, -Aim) is det.
%
%   Aim is Case with at most Cap changes, each to a whole number in an integer column.
%   For changes to be counted, each value of Case must have a cell to itself.

near(Space, Case, Cap, aim(Home, Case, Cap)) :-
    findall(Cell, case_cell(Space, Case, _, Cell), Cells),
    compound_name_arguments(Home, box, Cells).

%!  case_cell(+Space, +Case, ?Index, -Cell) is nondet.
%
%   Case lies in Cell on an axis.

case_cell(Space, Case, Index, Cell) :-
    axis(Space, Index, Subject, Scale),
    (   subject_value(Subject, Case, Value)
    ->  value_cell(Scale, Value, Cell)
    ;   Cell = 1
    ).

%!  aimed_cell(+Aim, +Box, +Index, -Cell) is det.
%
%   Cell is the one that Aim prefers on an axis of Box.

aimed_cell(aim(Home, _, _), Box, Index, Cell) :-
    arg(Index, Home, HomeCell),
    arg(Index, Box, Mask),
    nearest_cell(Mask, HomeCell, Cell).

%!  narrow_to_aim(+Space, +Aim, +Box) is det.
%
%   Leaves each column of Box only the cell that Aim prefers.

narrow_to_aim(Space, Aim, Box) :-
    column_axes(Space, Columns),
    maplist(narrow_to_aimed_cell(Aim, Box), Columns).

%!  narrow_to_aimed_cell(+Aim, +Box, +Index) is det.

narrow_to_aimed_cell(Aim, Box, Index) :-
    aimed_cell(Aim, Box, Index, Cell),
    narrow(Box, Index, Cell).

%!  within_cap(+Space, +Aim, +Box) is semidet.
%
%   Box forces no more changes than Aim allows. If it forces that many, the other columns are
%   narrowed to the values that they have.

within_cap(_, aim(_, _, none), _) :-
    !.
within_cap(Space, aim(Home, _, Cap), Box) :-
    column_axes(Space, Columns),
    partition(may_stay(Home, Box), Columns, Staying, Changed),
    length(Changed, Count),
    (   Count < Cap
    ->  true
    ;   Count =:= Cap,
        maplist(stay(Home, Box), Staying)
    ).

may_stay(Home, Box, Index) :-
    \+ \+ stay(Home, Box, Index).

stay(Home, Box, Index) :-
    arg(Index, Home, Cell),
    narrow(Box, Index, Cell).

%!  stay_or_change(+Space, +Aim, +Box, +Index) is nondet.
%
%   Where changes are counted, settles whether a column is one of them.

stay_or_change(_, aim(_, _, none), _, _) :-
    !.
stay_or_change(Space, Aim, Box, Index) :-
    Aim = aim(Home, _, _),
    arg(Index, Home, Cell),
    (   narrow(Box, Index, Cell)
    ;   Others is \Cell,
        narrow(Box, Index, Others),
        within_cap(Space, Aim, Box)
    ).
