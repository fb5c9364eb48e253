:- module(symrules_witnesses,
          [ relaxation/5,               % +Arithmetic, +Space, +Preference, +Box, -Relaxation
            relaxation_case/5,          % +Space, +Preference, +Box, +Relaxation, -Case
            why_inconclusive/2          % +Relaxation, -Reason
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../runtime', [category_key/2]).
:- use_module(candidates).
:- use_module(arithmetic).
:- use_module(domains).
:- use_module(floats, [float_rational/2, nearest_float/2]).
:- use_module(operands).
:- use_module(preferences).
:- use_module(spaces).

/** <module> From a box to a case that lies in it

Any values of the columns will do, unless the box narrows a derived axis. Then a _relaxation_
states what is known of that axis, values are tried within it, and a case counts only if the
derived values, computed as classifying computes them, do lie in the box.
*/

% More tries find a case for more products and Prolog predicates, and slow each open question.
tries_per_relaxation(200).

%!  relaxation(+Arithmetic, +Space, +Preference, +Box, -Relaxation) is nondet.
%
%   Every case in Box that meets Preference satisfies one Relaxation, so failure proves that
%   there is none. Arithmetic is as in arithmetic.pl.

relaxation(Arithmetic, Space, Preference, Box, relaxation(Arithmetic, Loose, Inputs, Leaves)) :-
    derived_axes(Space, Derived),
    include(is_narrowed(Space, Box), Derived, Narrowed),
    maplist(axes_under(Space), Narrowed, InputSets),
    ord_union(InputSets, Inputs),
    maplist(stay_or_change(Space, Preference, Box), Inputs),
    foldl(add_settled(Space, Box), Inputs, Known, []),
    partition(is_settled(Space, Box), Narrowed, Settled, Loose),
    maplist(agrees(Space, Box, Known), Settled),
    maplist(axis_operand(Space), Loose, Operands),
    leaf_slots(Arithmetic, Space, Box, Known, Operands, Leaves),
    calculation_slots(Operands, Calculations),
    append(Leaves, Calculations, Slots),
    partition(is_bounded_first(Arithmetic, Space, Box), Leaves, First, Last),
    maplist(constrain_leaf(Arithmetic, Space, Preference, Box, Slots), First),
    maplist(constrain_axis(Arithmetic, Space, Preference, Box, Slots), Operands),
    include(is_in_use, Last, InUse),
    maplist(constrain_leaf(Arithmetic, Space, Preference, Box, Slots), InUse).

axis_operand(Space, Index, Operand) :-
    axis(Space, Index, Operand, _).

add_settled(Space, Box, Index, Case, Rest) :-
    axis(Space, Index, col(Name), Domain),
    arg(Index, Box, Mask),
    (   only_value(Domain, Mask, Value)
    ->  plain_value(Value, Plain),
        Case = [Name=Plain|Rest]
    ;   Case = Rest
    ).

is_settled(Space, Box, Index) :-
    \+ is_related_axis(Space, Index),
    axes_under(Space, Index, Inputs),
    forall(member(Input, Inputs),
           (   arg(Input, Box, 1)
           ;   add_settled(Space, Box, Input, [_], [])
           )).

is_related_axis(Space, Index) :-
    axis_operand(Space, Index, Operand),
    is_related(Operand).

agrees(Space, Box, Case, Index) :-
    case_cell(Space, Case, Index, Cell),
    arg(Index, Box, Mask),
    Cell /\ Mask =\= 0.

leaf_slots(Arithmetic, Space, Box, Known, Operands, Slots) :-
    findall(Leaf, ( member(Operand, Operands), operand_leaf(Operand, Leaf) ), Found),
    sort(Found, Leaves),
    maplist(leaf_slot(Arithmetic, Space, Box, Known), Leaves, Slots).

leaf_slot(Arithmetic, Space, Box, Known, Leaf, Leaf-Slot) :-
    operand_axis(Space, Leaf, Index),
    (   \+ is_settled(Space, Box, Index)
    ->  true
    ;   operand_value(Leaf, Known, Value)
    ->  exact_slot(Arithmetic, Value, Slot)
    ;   Slot = missing
    ).

% Over floats, bounding the leaves first prunes most of the rounding cases. Over the reals they
% are bounded last, so that every positive divisor is tried before any negative one.
is_bounded_first(floats, Space, Box, Leaf-_) :-
    operand_axis(Space, Leaf, Index),
    arg(Index, Box, Mask),
    Mask /\ 1 =:= 0.

is_in_use(_-Slot) :-
    nonvar(Slot).

constrain_leaf(Arithmetic, Space, Preference, Box, Slots, Leaf-_) :-
    operand_axis(Space, Leaf, Index),
    (   is_settled(Space, Box, Index)
    ->  true
    ;   constrain_to_piece(Arithmetic, Space, Preference, Box, Slots, Leaf)
    ).

constrain_axis(Arithmetic, Space, Preference, Box, Slots, Operand) :-
    (   is_opaque(Operand)
    ->  true
    ;   constrain_to_piece(Arithmetic, Space, Preference, Box, Slots, Operand)
    ).

constrain_to_piece(Arithmetic, Space, Preference, Box, Slots, Operand) :-
    operand_axis(Space, Operand, Index),
    axis(Space, Index, _, Domain),
    arg(1, Domain, Type),
    piece(Space, Preference, Box, Index, Piece),
    piece_of_keys(Piece, Type, Keys),
    constrain(Arithmetic, Operand, Keys, Slots).

% Several categories may share a key, so excluding one of those does not exclude the key.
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

% The pieces of an axis, starting with the preferred one.
piece(Space, Preference, Box, Index, Piece) :-
    axis(Space, Index, _, Domain),
    arg(Index, Box, Mask),
    preferred_cell(Preference, Box, Index, Cell),
    Upwards is Mask /\ -Cell,
    Downwards is Mask /\ (Cell - 1),
    member(Part, [Upwards, Downwards]),
    (   Part /\ 1 =:= 1,
        Piece = missing
    ;   mask_piece(Domain, Part, Piece)
    ).

%!  relaxation_case(+Space, +Preference, +Box, +Relaxation, -Case) is semidet.
%
%   Case lies in Box, whatever the related data. Only so many are tried, so failure proves nothing.

relaxation_case(Space, Preference, Box, relaxation(Arithmetic, Loose, Inputs, Slots), Case) :-
    \+ ( member(Index, Loose), is_related_axis(Space, Index) ),
    column_axes(Space, Columns),
    ord_subtract(Columns, Inputs, Others),
    maplist(preferred_entry(Space, Preference, Box), Others, OtherEntries),
    tries_per_relaxation(Tries),
    limit(Tries, maplist(input_entry(Arithmetic, Space, Preference, Box, Slots), Inputs, Chosen)),
    append(Chosen, InputCase),
    \+ invents_category(Space, Preference, Inputs, Slots, InputCase),
    maplist(agrees(Space, Box, InputCase), Loose),
    !,
    append([InputCase|OtherEntries], Entries),
    sort(Entries, Case).

% An invented category is a useless suggestion for a column that only Prolog predicates read.
invents_category(Space, preference(_, Original, _), Inputs, Slots, Case) :-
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
preferred_entry(Space, Preference, Box, Index, Entry) :-
    narrow_to_preferred_cell(Preference, Box, Index),
    (   arg(Index, Box, 1)
    ->  Entry = []
    ;   once(input_entry(floats, Space, Preference, Box, [], Index, Entry))
    ).

input_entry(Arithmetic, Space, Preference, Box, Slots, Index, Entry) :-
    axis(Space, Index, col(Name), Domain),
    arg(1, Domain, Type),
    ignore(memberchk(col(Name)-Slot, Slots)),
    (   is_settled(Space, Box, Index)
    ->  add_settled(Space, Box, Index, Entry, [])
    ;   Slot == missing
    ->  Entry = []
    ;   (   nonvar(Slot),
            Domain = ordered(_, _)
        ->  slot_piece(Arithmetic, Slot, Piece)
        ;   piece(Space, Preference, Box, Index, Piece)
        ),
        (   Piece == missing
        ->  var(Slot),
            Entry = []
        ;   preferred_candidate(Preference, Name, Type, Piece, Slot, Value),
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

% A huge bound only rules out overflow. It is dropped, or the candidates would start from it.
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

preferred_candidate(preference(_, Case, Cap), Name, Type, Piece, Slot, Value) :-
    (   nonvar(Slot),
        Slot = known(Key),
        atom(Key)
    ->  Near = key(Key)
    ;   memberchk(Name=Near, Case)
    ->  true
    ;   Near = none
    ),
    (   real_piece(Piece, Real),
        candidate(Type, Real, Near, Value),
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

%!  why_inconclusive(+Relaxation, -Reason) is det.
%
%   Reason, `related`, `knowledge` or `arithmetic`, is why a feasible Relaxation may have no case.

why_inconclusive(relaxation(_, _, _, Slots), Reason) :-
    (   member(Leaf-_, Slots),
        is_related(Leaf)
    ->  Reason = related
    ;   member(Leaf-_, Slots),
        is_predicate(Leaf)
    ->  Reason = knowledge
    ;   Reason = arithmetic
    ).
