:- module(symrules_cases,
          [ relaxation/5,               % +Arithmetic, +Space, +Aim, +Box, -Relaxation
            relaxation_case/5,          % +Space, +Aim, +Box, +Relaxation, -Case
            relaxation_doubt/2          % +Relaxation, -Reason
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(aims).
:- use_module(constraints).
:- use_module(floats, [float_rational/2, nearest_float/2]).
:- use_module(runtime, [category_key/2]).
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

%!  relaxation(+Arithmetic, +Space, +Aim, +Box, -Relaxation) is nondet.
%
%   Every case in Box that meets Aim satisfies one Relaxation, so failure proves there is none.
%   Arithmetic is as in constraints.pl.

relaxation(Arithmetic, Space, Aim, Box, relaxation(Arithmetic, Loose, Inputs, Operands)) :-
    derived_axes(Space, Derived),
    include(is_narrowed(Space, Box), Derived, Narrowed),
    inputs(Space, Narrowed, Inputs),
    maplist(stay_or_change(Space, Aim, Box), Inputs),
    foldl(add_settled(Space, Box), Inputs, Known, []),
    partition(is_settled(Space, Box), Narrowed, Settled, Loose),
    maplist(agrees(Space, Box, Known), Settled),
    maplist(axis_subject(Space), Loose, Subjects),
    operand_slots(Arithmetic, Space, Box, Known, Subjects, Operands),
    calculation_slots(Subjects, Calculations),
    append(Operands, Calculations, Slots),
    partition(is_bounded_first(Arithmetic, Space, Box), Operands, First, Last),
    maplist(constrain_operand(Arithmetic, Space, Aim, Box, Slots), First),
    maplist(constrain_axis(Arithmetic, Space, Aim, Box, Slots), Subjects),
    include(is_in_use, Last, InUse),
    maplist(constrain_operand(Arithmetic, Space, Aim, Box, Slots), InUse).

axis_subject(Space, Index, Subject) :-
    axis(Space, Index, Subject, _).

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

operand_slots(Arithmetic, Space, Box, Known, Subjects, Slots) :-
    findall(Operand, ( member(Subject, Subjects), subject_operand(Subject, Operand) ), Found),
    sort(Found, Operands),
    maplist(operand_slot(Arithmetic, Space, Box, Known), Operands, Slots).

operand_slot(Arithmetic, Space, Box, Known, Operand, Operand-Slot) :-
    subject_axis(Space, Operand, Index),
    (   \+ is_settled(Space, Box, Index)
    ->  true
    ;   subject_value(Operand, Known, Value)
    ->  exact_slot(Arithmetic, Value, Slot)
    ;   Slot = missing
    ).

% The bounds of operands rule out most ways of rounding. Over the reals they come last, so that a
% positive divisor is tried in every piece before a negative.
is_bounded_first(floats, Space, Box, Operand-_) :-
    subject_axis(Space, Operand, Index),
    arg(Index, Box, Mask),
    Mask /\ 1 =:= 0.

is_in_use(_-Slot) :-
    nonvar(Slot).

constrain_operand(Arithmetic, Space, Aim, Box, Slots, Operand-_) :-
    subject_axis(Space, Operand, Index),
    (   is_settled(Space, Box, Index)
    ->  true
    ;   constrain_to_piece(Arithmetic, Space, Aim, Box, Slots, Operand)
    ).

constrain_axis(Arithmetic, Space, Aim, Box, Slots, Subject) :-
    (   is_predicate(Subject)
    ->  true
    ;   constrain_to_piece(Arithmetic, Space, Aim, Box, Slots, Subject)
    ).

constrain_to_piece(Arithmetic, Space, Aim, Box, Slots, Subject) :-
    subject_axis(Space, Subject, Index),
    axis(Space, Index, _, Scale),
    arg(1, Scale, Type),
    piece(Space, Aim, Box, Index, Piece),
    piece_of_keys(Piece, Type, Keys),
    constrain(Arithmetic, Subject, Keys, Slots).

% To rule out a twin leaves its key to other spellings.
piece_of_keys(in(Categories), _, in(Keys)) :-
    !,
    maplist(category_key, Categories, Keys).
piece_of_keys(not_in(Categories), Type, not_in(Keys)) :-
    !,
    listed_categories(Type, Listed),
    convlist(sole_key(Listed), Categories, Keys).
piece_of_keys(Piece, _, Piece).

sole_key(Listed, Category, Key) :-
    \+ with_key(Listed, Category, [_, _|_]),
    category_key(Category, Key).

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
    ;   mask_piece(Scale, Part, Piece)
    ).

%!  relaxation_case(+Space, +Aim, +Box, +Relaxation, -Case) is semidet.
%
%   Case lies in Box. Only so many are tried, so failure proves nothing.

relaxation_case(Space, Aim, Box, relaxation(Arithmetic, Loose, Inputs, Slots), Case) :-
    column_axes(Space, Columns),
    ord_subtract(Columns, Inputs, Others),
    maplist(aimed_entry(Space, Aim, Box), Others, OtherEntries),
    tries_per_relaxation(Tries),
    limit(Tries, maplist(input_entry(Arithmetic, Space, Aim, Box, Slots), Inputs, InputEntries)),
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
    axis(Space, Index, col(Name), nominal(text(Listed), Named, _)),
    Listed \= [_|_],
    \+ memberchk(col(Name)-_, Slots),
    memberchk(Name=Category, Case),
    listed_categories(text(Listed), Categories),
    \+ memberchk(Category, Categories),
    \+ memberchk(Category, Named).

% An entry is [Name=Value], or [] for a missing value.
aimed_entry(Space, Aim, Box, Index, Entry) :-
    narrow_to_aimed_cell(Aim, Box, Index),
    (   arg(Index, Box, 1)
    ->  Entry = []
    ;   once(input_entry(floats, Space, Aim, Box, [], Index, Entry))
    ).

input_entry(Arithmetic, Space, Aim, Box, Slots, Index, Entry) :-
    axis(Space, Index, col(Name), Scale),
    arg(1, Scale, Type),
    ignore(memberchk(col(Name)-Slot, Slots)),
    (   is_settled(Space, Box, Index)
    ->  add_settled(Space, Box, Index, Entry, [])
    ;   Slot == missing
    ->  Entry = []
    ;   (   nonvar(Slot),
            Scale = ordered(_, _)
        ->  slot_piece(Arithmetic, Slot, Piece)
        ;   piece(Space, Aim, Box, Index, Piece)
        ),
        (   Piece == missing
        ->  var(Slot),
            Entry = []
        ;   aimed_sample(Aim, Name, Type, Piece, Slot, Value),
            fills(Arithmetic, Value, Slot),
            plain_value(Value, Plain),
            \+ is_gap_code(Space, Index, Plain),
            Entry = [Name=Plain]
        )
    ).

slot_piece(reals, known(Value), Piece) :-
    (   nonvar(Value)
    ->  Piece = in([Value])
    ;   constrained_piece(Value, Piece)
    ).
slot_piece(floats, known(Value), interval(Least, Most)) :-
    constrained_piece(Value, interval(Lower, Upper)),
    float_bound(Lower, -1, Least),
    float_bound(Upper, 1, Most).

% A bound that only keeps a number from overflowing is no place to start sampling from.
float_bound(Bound, Outwards, Rounded) :-
    (   Bound = closed(Exact),
        Outwards*Exact < 10^300
    ->  nearest_float(Exact, Float),
        Rounded = closed(Float)
    ;   Rounded = none
    ).

fills(Arithmetic, Value, Slot) :-
    (   var(Slot)
    ->  true
    ;   Arithmetic == floats,
        rational(Value)
    ->  nearest_float(Value, Float),
        float_rational(Float, Exact),
        Slot = known(Exact)
    ;   exact_slot(Arithmetic, Value, Filled),
        Slot = Filled
    ).

aimed_sample(aim(_, Case, Cap), Name, Type, Piece, Slot, Value) :-
    (   nonvar(Slot),
        Slot = known(Key),
        atom(Key)
    ->  Near = key(Key)
    ;   memberchk(Name=Near, Case)
    ->  true
    ;   Near = none
    ),
    (   real_piece(Piece, Real),
        sample(Type, Real, Near, Value),
        once(( Cap == none ; is_ordinary(Type, Value) ))
    ;   Cap == none,
        infinity_in(Piece, Value)
    ).

infinity_in(interval(Lower, Upper), Infinity) :-
    (   Infinity is inf,
        memberchk(Upper, [none, closed(Infinity)])
    ;   Infinity is -inf,
        memberchk(Lower, [none, closed(Infinity)])
    ).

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

relaxation_doubt(relaxation(_, _, _, Slots), Reason) :-
    (   member(Operand-_, Slots),
        Operand \= col(_)
    ->  Reason = knowledge
    ;   Reason = arithmetic
    ).
