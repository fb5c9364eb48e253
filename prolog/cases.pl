:- module(symrules_cases,
          [ relaxation/4,               % +Space, +Aim, +Box, -Relaxation
            relaxation_case/5,          % +Space, +Aim, +Box, +Relaxation, -Case
            relaxation_doubt/2          % +Relaxation, -Reason
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(aims).
:- use_module(constraints).
:- use_module(samples).
:- use_module(scales).
:- use_module(spaces).
:- use_module(subjects).

/** <module> From a box to a case that lies in it

Any values of the columns will do, unless the box narrows a derived axis. Then a _relaxation_
states what is known of that axis, values are tried within it, and a case counts only if the
derived values, computed as classifying computes them, do lie in the box.
*/

tries_per_relaxation(200).

%!  relaxation(+Space, +Aim, +Box, -Relaxation) is nondet.
%
%   Every case in Box that meets Aim satisfies one Relaxation, so failure proves there is none.

relaxation(Space, Aim, Box, relaxation(Loose, Inputs, Slots)) :-
    derived_axes(Space, Derived),
    include(is_narrowed(Space, Box), Derived, Narrowed),
    inputs(Space, Narrowed, Inputs),
    maplist(stay_or_change(Space, Aim, Box), Inputs),
    foldl(add_settled(Space, Box), Inputs, Known, []),
    partition(is_settled(Space, Box), Narrowed, Settled, Loose),
    maplist(agrees(Space, Box, Known), Settled),
    slots(Space, Box, Known, Loose, Slots),
    maplist(constrain_axis(Space, Aim, Box, Slots), Loose),
    maplist(constrain_slot(Space, Aim, Box, Slots), Slots).

inputs(Space, Indices, Inputs) :-
    maplist(axes_under(Space), Indices, Sets),
    ord_union(Sets, Inputs).

add_settled(Space, Box, Index, Case, Rest) :-
    axis(Space, Index, col(Name), Scale),
    arg(Index, Box, Mask),
    (   only_value(Scale, Mask, Value)
    ->  plain_value(Value, Plain),
        Case = [Name=Plain|Rest]
    ;   Case = Rest
    ).

is_settled(Space, Box, Index) :-
    axes_under(Space, Index, Inputs),
    forall(member(Input, Inputs),
           (   arg(Input, Box, 1)
           ;   add_settled(Space, Box, Input, [_], [])
           )).

agrees(Space, Box, Case, Index) :-
    case_cell(Space, Case, Index, Cell),
    arg(Index, Box, Mask),
    Cell /\ Mask =\= 0.

slots(Space, Box, Known, Indices, Slots) :-
    findall(Operand,
            ( member(Index, Indices),
              axis(Space, Index, Subject, _),
              subject_operand(Subject, Operand)
            ),
            Found),
    sort(Found, Operands),
    maplist(slot(Space, Box, Known), Operands, Slots).

slot(Space, Box, Known, Operand, Operand-Slot) :-
    subject_axis(Space, Operand, Index),
    (   \+ is_settled(Space, Box, Index)
    ->  true
    ;   subject_value(Operand, Known, Value)
    ->  exact_slot(Value, Slot)
    ;   Slot = missing
    ).

% The operands come last, so that a positive divisor is tried in every piece before a negative.
constrain_axis(Space, Aim, Box, Slots, Index) :-
    axis(Space, Index, Subject, _),
    (   memberchk(Subject-Slot, Slots),
        var(Slot)
    ->  true
    ;   piece(Space, Aim, Box, Index, Piece),
        constrain(Subject, Piece, Slots)
    ).

constrain_slot(Space, Aim, Box, Slots, Operand-Slot) :-
    subject_axis(Space, Operand, Index),
    (   ( var(Slot) ; is_settled(Space, Box, Index) )
    ->  true
    ;   piece(Space, Aim, Box, Index, Piece),
        constrain(Operand, Piece, Slots)
    ).

% The pieces of an axis, starting with the one that the aim prefers.
piece(Space, Aim, Box, Index, Piece) :-
    axis(Space, Index, _, Scale),
    arg(Index, Box, Mask),
    aimed_cell(Aim, Box, Index, Cell),
    Upwards is Mask /\ -Cell,
    Downwards is Mask /\ (Cell - 1),
    member(Part, [Upwards, Downwards]),
    (   Part /\ 1 =:= 1,
        Piece = missing
    ;   mask_piece(Scale, Part, Extended),
        real_piece(Extended, Piece)
    ).

%!  relaxation_case(+Space, +Aim, +Box, +Relaxation, -Case) is semidet.
%
%   Case lies in Box. Only so many are tried, so failure proves nothing.

relaxation_case(Space, Aim, Box, relaxation(Loose, Inputs, Slots), Case) :-
    column_axes(Space, Columns),
    ord_subtract(Columns, Inputs, Others),
    maplist(aimed_entry(Space, Aim, Box), Others, OtherEntries),
    tries_per_relaxation(Tries),
    limit(Tries, maplist(input_entry(Space, Aim, Box, Slots), Inputs, InputEntries)),
    append(InputEntries, InputCase),
    \+ invents_category(Space, Aim, Inputs, Slots, InputCase),
    maplist(agrees(Space, Box, InputCase), Loose),
    !,
    append([InputCase|OtherEntries], Entries),
    sort(Entries, Case).

% Knowledge says little of a name that it has never seen, which makes that a useless suggestion.
invents_category(Space, aim(_, Original, _), Inputs, Slots, Case) :-
    Original \== [],
    member(Index, Inputs),
    axis(Space, Index, col(Name), nominal(text([]), Named, _)),
    \+ memberchk(col(Name)-_, Slots),
    memberchk(Name=Category, Case),
    \+ memberchk(Category, Named).

% An entry is [Name=Value], or [] for a missing value.
aimed_entry(Space, Aim, Box, Index, Entry) :-
    narrow_to_aimed_cell(Aim, Box, Index),
    (   arg(Index, Box, 1)
    ->  Entry = []
    ;   once(input_entry(Space, Aim, Box, [], Index, Entry))
    ).

input_entry(Space, Aim, Box, Slots, Index, Entry) :-
    axis(Space, Index, col(Name), Scale),
    ignore(memberchk(col(Name)-Slot, Slots)),
    (   is_settled(Space, Box, Index)
    ->  add_settled(Space, Box, Index, Entry, [])
    ;   (   var(Slot)
        ->  piece(Space, Aim, Box, Index, Piece)
        ;   slot_piece(Slot, Scale, Value, Piece)
        ),
        (   Piece == missing
        ->  Entry = []
        ;   aimed_sample(Aim, Name, Scale, Piece, Value),
            plain_value(Value, Plain),
            Entry = [Name=Plain]
        )
    ).

slot_piece(missing, _, _, missing).
slot_piece(known(Value), Scale, Value, Piece) :-
    (   nonvar(Value)
    ->  Piece = in([Value])
    ;   Scale = ordered(_, _)
    ->  constrained_piece(Value, Piece)
    ;   Piece = not_in([])
    ).

aimed_sample(aim(_, Case, Cap), Name, Scale, Piece, Value) :-
    arg(1, Scale, Type),
    (   memberchk(Name=Near, Case)
    ->  true
    ;   Near = none
    ),
    sample(Type, Piece, Near, Sample),
    (   Cap == none
    ->  true
    ;   is_ordinary(Type, Sample)
    ),
    Value = Sample.

is_ordinary(integer, Number) :-
    !,
    integer(Number).
is_ordinary(text([Category|Categories]), Value) :-
    !,
    memberchk(Value, [Category|Categories]).
is_ordinary(_, _).

%!  relaxation_doubt(+Relaxation, -Reason) is det.
%
%   Reason, `knowledge` or `arithmetic`, is why a Relaxation may hold no case.

relaxation_doubt(relaxation(_, _, Slots), Reason) :-
    (   member(Operand-_, Slots),
        Operand \= col(_)
    ->  Reason = knowledge
    ;   Reason = arithmetic
    ).
