:- module(symrules_domains,
          [ domain/3,                   % +Type, +Constants, -Domain
            whole_mask/2,               % +Domain, -Mask
            ordinary_mask/2,            % +Domain, -Mask
            test_mask/3,                % +Domain, +Test, -Mask
            value_cell/3,               % +Domain, +Value, -Cell
            mask_piece/3,               % +Domain, +Mask, -Piece
            real_piece/2,               % +Piece, -Real
            only_value/3,               % +Domain, +Mask, -Value
            nearest_cell/3              % +Mask, +Cell, -Nearest
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [numlist/3]).
:- use_module(library(ordsets), [ord_subtract/3]).

/** <module> Sets of values as bit masks

The constants that rules compare something with cut its values into cells that no test can
tell apart. A cell is one bit, and a set of values is an integer. Bit 0 is the missing value.

  | Bit           | 0       | 1        | 2    | 3            | 4  | 5        |
  | age: 18, 65   | missing | below 18 | 18   | from 18 to 65| 65 | above 65 |
  | housing: own  | missing | any other| own  |              |    |          |

Masks may be negative, so that `\Mask` is the complement on every domain.
*/

%!  domain(+Type, +Constants:list, -Domain) is det.
%
%   Type is `number`, `integer`, `date`, `boolean`, text(Categories) with all the categories
%   of the column, or text(partial(Categories)) with some of them.

domain(boolean, _, Domain) :-
    !,
    nominal_domain(boolean, [false, true], Domain).
domain(text(Declared), Constants, Domain) :-
    !,
    sort(Constants, Named),
    nominal_domain(text(Declared), Named, Domain).
domain(Type, Constants, ordered(Type, Cuts)) :-
    maplist(cut, Constants, Floats),
    sort(Floats, Sorted),
    compound_name_arguments(Cuts, cuts, Sorted).

cut(Number, Cut) :-
    (   Number =:= 0
    ->  Cut = 0.0
    ;   float(Number)
    ->  Cut = Number
    ;   Cut is float(Number)
    ).

nominal_domain(Type, Named, nominal(Type, Named, Cells)) :-
    foldl(named_cell, Named, Pairs, 4, _),
    list_to_assoc(Pairs, Cells).

named_cell(Category, Category-Cell, Cell, Next) :-
    Next is Cell << 1.

%!  whole_mask(+Domain, -Mask) is det.
%
%   Mask has every cell that holds a value, and the missing value.

whole_mask(nominal(Type, Named, _), Mask) :-
    length(Named, Count),
    (   Type == boolean
    ->  Mask = 0b1101
    ;   Mask is (1 << (Count + 2)) - 1
    ).
whole_mask(ordered(_, Cuts), Mask) :-
    compound_name_arity(Cuts, _, Count),
    (   arg(Count, Cuts, Last),
        Last =:= inf
    ->  Bits is 2*Count + 1
    ;   Bits is 2*Count + 2
    ),
    (   arg(1, Cuts, First),
        First =:= -inf
    ->  Mask is (1 << Bits) - 0b11
    ;   Mask is (1 << Bits) - 1
    ).

%!  ordinary_mask(+Domain, -Mask) is det.
%
%   Mask has the cells with an _ordinary_ value: one that is not missing, is whole in an
%   integer column, and is a listed category in a column that lists them all.

ordinary_mask(Domain, Mask) :-
    Domain = nominal(text([Category|Categories]), _, _),
    !,
    test_mask(Domain, in([Category|Categories]), Mask).
ordinary_mask(Domain, Mask) :-
    Domain = ordered(integer, _),
    !,
    whole_mask(Domain, Whole),
    Last is msb(Whole),
    numlist(1, Last, Bits),
    foldl(add_if_whole(Domain), Bits, 0, Mask).
ordinary_mask(_, -2).

add_if_whole(ordered(_, Cuts), Bit, Mask0, Mask) :-
    bounds(Cuts, Bit, Bit, Lower, Upper),
    (   lacks_integer(Lower, Upper)
    ->  Mask = Mask0
    ;   Mask is Mask0 \/ (1 << Bit)
    ).

lacks_integer(closed(Point), _) :-
    \+ ( abs(Point) < inf, Point =:= floor(Point) ).
lacks_integer(open(Low), open(High)) :-
    max(abs(Low), abs(High)) < inf,
    floor(Low) + 1 >= High.

%!  test_mask(+Domain, +Test, -Mask) is det.
%
%   Mask has the cells that pass Test, which is one of `known`, in(Values), not_in(Values),
%   <(Number), =<(Number), >(Number) and >=(Number). The missing value passes none.

test_mask(Domain, Test, Mask) :-
    passing(Test, Domain, Cells),
    Mask is Cells /\ -2.

passing(known, _, -1).
passing(in(Values), Domain, Cells) :-
    foldl(add_value(Domain), Values, 0, Cells).
passing(not_in(Values), Domain, Cells) :-
    passing(in(Values), Domain, Excluded),
    Cells is \Excluded.
passing(<(Number), Domain, Cells) :-
    value_cell(Domain, Number, Cell),
    Cells is Cell - 1.
passing(=<(Number), Domain, Cells) :-
    value_cell(Domain, Number, Cell),
    Cells is 2*Cell - 1.
passing(>(Number), Domain, Cells) :-
    value_cell(Domain, Number, Cell),
    Cells is -2*Cell.
passing(>=(Number), Domain, Cells) :-
    value_cell(Domain, Number, Cell),
    Cells is -Cell.

add_value(Domain, Value, Mask0, Mask) :-
    value_cell(Domain, Value, Cell),
    Mask is Mask0 \/ Cell.

%!  value_cell(+Domain, +Value, -Cell) is det.
%
%   Cell is the mask of the one cell that holds a known Value.

value_cell(nominal(_, _, Cells), Category, Cell) :-
    (   get_assoc(Category, Cells, Named)
    ->  Cell = Named
    ;   Cell = 0b10
    ).
value_cell(ordered(_, Cuts), Number, Cell) :-
    compound_name_arity(Cuts, _, Count),
    cut(Number, Float),
    bisect(Cuts, Float, 1, Count, Bit),
    Cell is 1 << Bit.

bisect(_, _, First, Last, Bit) :-
    First > Last,
    !,
    Bit is 2*First - 1.
bisect(Cuts, Number, First, Last, Bit) :-
    Middle is (First + Last) >> 1,
    arg(Middle, Cuts, Cut),
    (   Number < Cut
    ->  Before is Middle - 1,
        bisect(Cuts, Number, First, Before, Bit)
    ;   Number > Cut
    ->  After is Middle + 1,
        bisect(Cuts, Number, After, Last, Bit)
    ;   Bit is 2*Middle
    ).

%!  mask_piece(+Domain, +Mask, -Piece) is nondet.
%
%   The known values in Mask, which is not negative, are the union of its Pieces. A piece is
%   in(Categories), not_in(Categories), or interval(Lower, Upper) with bounds of the forms
%   `none`, open(Number) and closed(Number).

mask_piece(nominal(_, Named, Cells), Mask, Piece) :-
    Mask > 1,
    include(category_in(Cells, Mask), Named, Inside),
    (   Mask /\ 0b10 =:= 0
    ->  Piece = in(Inside)
    ;   ord_subtract(Named, Inside, Outside),
        Piece = not_in(Outside)
    ).
mask_piece(ordered(_, Cuts), Mask, interval(Lower, Upper)) :-
    Known is Mask /\ -2,
    run_of_bits(Known, First, Last),
    bounds(Cuts, First, Last, Lower, Upper).

category_in(Cells, Mask, Category) :-
    get_assoc(Category, Cells, Cell),
    Cell /\ Mask =\= 0.

run_of_bits(Mask, First, Last) :-
    Mask > 0,
    Carried is Mask + (Mask /\ -Mask),
    (   First is lsb(Mask),
        Last is lsb(Carried) - 1
    ;   Later is Mask /\ Carried,
        run_of_bits(Later, First, Last)
    ).

bounds(Cuts, First, Last, Lower, Upper) :-
    Below is First >> 1,
    Above is (Last + 1) >> 1,
    bound(Cuts, Below, First, Lower),
    bound(Cuts, Above, Last, Upper).

bound(Cuts, Index, Bit, Bound) :-
    (   arg(Index, Cuts, Cut)
    ->  (   Bit /\ 1 =:= 0
        ->  Bound = closed(Cut)
        ;   Bound = open(Cut)
        )
    ;   Bound = none
    ).

%!  real_piece(+Piece, -Real) is semidet.
%
%   Real is Piece without the infinities. Fails if nothing else is in it.

real_piece(interval(Lower, Upper), interval(RealLower, RealUpper)) :-
    !,
    real_bound(Lower, -1, RealLower),
    real_bound(Upper, 1, RealUpper).
real_piece(Piece, Piece).

real_bound(Bound, Outwards, Real) :-
    (   Bound \== none,
        arg(1, Bound, Cut),
        abs(Cut) =:= inf
    ->  sign(Cut) =:= Outwards,
        Real = none
    ;   Real = Bound
    ).

%!  only_value(+Domain, +Mask, -Value) is semidet.
%
%   Mask holds Value and nothing else.

only_value(Domain, Mask, Value) :-
    Mask > 0b10,
    popcount(Mask) =:= 1,
    (   Domain = ordered(_, Cuts)
    ->  lsb(Mask) /\ 1 =:= 0,
        Index is lsb(Mask) >> 1,
        arg(Index, Cuts, Value)
    ;   mask_piece(Domain, Mask, in([Value]))
    ).

%!  nearest_cell(+Mask, +Cell, -Nearest) is det.
%
%   Nearest is the first cell of Mask from Cell upwards, or else the last one below it.

nearest_cell(Mask, Cell, Nearest) :-
    Upwards is Mask /\ -Cell,
    (   Upwards =:= 0
    ->  Nearest is 1 << msb(Mask)
    ;   Nearest is Upwards /\ -Upwards
    ).
