:- module(symrules_preferences,
          [ anywhere/2,                 % +Space, -Preference
            anywhere_ordinary/2,        % +Space, -Preference
            near/4,                     % +Space, +Case, +Cap, -Preference
            case_cell/4,                % +Space, +Case, ?Index, -Cell
            preferred_cell/4,           % +Preference, +Box, +Index, -Cell
            narrow_to_preferred/3,      % +Space, +Preference, +Box
            narrow_to_preferred_cell/3, % +Preference, +Box, +Index
            within_cap/3,               % +Space, +Preference, +Box
            within_reach/4,             % +Space, +Preference, +Box, +Sum
            stay_or_change/4            % +Space, +Preference, +Box, +Index
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, partition/4]).
:- use_module(domains).
:- use_module(operands).
:- use_module(spaces).
:- use_module(sums, [upper_bound_near/6]).

/** <module> Which case a search should prefer

preference(Origin, Case, Cap) asks for a case near Case, with at most Cap columns changed.
Origin is the box of the cells that Case lies in. Cap is `none` if changes are not counted.
*/

%!  anywhere(+Space, -Preference) is det.
%
%   Any case will do. Missing values come first, since they fail the most tests.

anywhere(Space, preference(Origin, [], none)) :-
    findall(1, axis(Space, _, _, _), Cells),
    compound_name_arguments(Origin, box, Cells).

%!  anywhere_ordinary(+Space, -Preference) is det.
%
%   As anywhere/2, for ordinary values only. Any cap asks for those; this one limits nothing.

anywhere_ordinary(Space, preference(Origin, [], Cap)) :-
    anywhere(Space, preference(Origin, _, _)),
    compound_name_arity(Origin, _, Cap).

%!  near(+Space, +Case, +Cap, -Preference) is det.
%
%   Asks for Case with at most Cap changes, each to an ordinary value.
%   For changes to be counted, each value of Case must have a cell to itself.

near(Space, Case, Cap, preference(Origin, Case, Cap)) :-
    findall(Cell, case_cell(Space, Case, _, Cell), Cells),
    compound_name_arguments(Origin, box, Cells).

%!  case_cell(+Space, +Case, ?Index, -Cell) is nondet.
%
%   Case lies in Cell on an axis.

case_cell(Space, Case, Index, Cell) :-
    axis(Space, Index, Operand, Domain),
    (   operand_value(Operand, Case, Value)
    ->  value_cell(Domain, Value, Cell)
    ;   Cell = 1
    ).

%!  preferred_cell(+Preference, +Box, +Index, -Cell) is det.
%
%   Cell is the preferred one on an axis of Box.

preferred_cell(preference(Origin, _, _), Box, Index, Cell) :-
    arg(Index, Origin, OriginCell),
    arg(Index, Box, Mask),
    nearest_cell(Mask, OriginCell, Cell).

%!  narrow_to_preferred(+Space, +Preference, +Box) is det.
%
%   Leaves each column of Box only its preferred cell.

narrow_to_preferred(Space, Preference, Box) :-
    column_axes(Space, Columns),
    maplist(narrow_to_preferred_cell(Preference, Box), Columns).

%!  narrow_to_preferred_cell(+Preference, +Box, +Index) is det.

narrow_to_preferred_cell(Preference, Box, Index) :-
    preferred_cell(Preference, Box, Index, Cell),
    narrow(Box, Index, Cell).

%!  within_cap(+Space, +Preference, +Box) is semidet.
%
%   Box forces no more changes than Preference allows. If it forces that many, the other columns are
%   narrowed to the values that they have.

within_cap(_, preference(_, _, none), _) :-
    !.
within_cap(Space, preference(Origin, _, Cap), Box) :-
    column_axes(Space, Columns),
    partition(may_stay(Origin, Box), Columns, Staying, Changed),
    length(Changed, Count),
    (   Count < Cap
    ->  true
    ;   Count =:= Cap,
        maplist(stay(Origin, Box), Staying)
    ).

%!  within_reach(+Space, +Preference, +Box, +Sum) is semidet.
%
%   Fails if the changes that Preference still allows cannot give the points that Sum needs.

within_reach(_, preference(_, _, none), _, _) :-
    !.
within_reach(Space, preference(Origin, _, Cap), Box, at_least(Least, Terms)) :-
    column_axes(Space, Columns),
    exclude(may_stay(Origin, Box), Columns, Changed),
    length(Changed, Count),
    Changes is Cap - Count,
    derived_axes(Space, Derived),
    upper_bound_near(Terms, Box, Origin, Derived, Changes, Most),
    Most >= Least.

may_stay(Origin, Box, Index) :-
    \+ \+ stay(Origin, Box, Index).

stay(Origin, Box, Index) :-
    arg(Index, Origin, Cell),
    narrow(Box, Index, Cell).

%!  stay_or_change(+Space, +Preference, +Box, +Index) is nondet.
%
%   Where changes are counted, settles whether a column is one of them.

stay_or_change(_, preference(_, _, none), _, _) :-
    !.
stay_or_change(Space, Preference, Box, Index) :-
    Preference = preference(Origin, _, _),
    arg(Index, Origin, Cell),
    (   narrow(Box, Index, Cell)
    ;   Others is \Cell,
        narrow(Box, Index, Others),
        within_cap(Space, Preference, Box)
    ).
