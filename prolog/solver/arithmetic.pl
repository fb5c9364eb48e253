:- module(symrules_arithmetic,
          [ load_constraints/0,
            exact_slot/3,               % +Arithmetic, +Value, -Slot
            calculation_slots/2,        % +Operands, -Slots
            constrain/4,                % +Arithmetic, +Operand, +Piece, +Slots
            constrained_piece/2         % +Variable, -Piece
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- autoload(library(clpq), [{}/1, inf/2, sup/2]).
:- use_module('../runtime', [category_key/2]).
:- use_module(domains, [real_piece/2]).
:- use_module(floats).
:- use_module(operands, [is_calculation/1]).

/** <module> What a test on a derived operand demands of its leaves

A number is a fraction with a positive denominator, so a ratio against a constant is linear once
its divisor's sign is chosen. library(clpq) delays what is not linear; a failure is therefore a
proof, and a success is not. There are two kinds of Arithmetic:

  - `reals` is exact, with each float as the decimal that it prints as. It leads to the cases
    that a person would think of, but a row may refute its proofs.
  - `floats` admits all that classifying can compute: each step may round, underflow or overflow,
    and a cell may be infinite. Its proofs hold for every row.

Slots are Leaf-Slot pairs. A slot is `missing`, known(Value), or unbound while either will do.
The Value of a text is its key. Each calculation has a slot too, so that it rounds alike wherever
it occurs.
*/

%!  load_constraints is det.
%
%   Loads library(clpq) now, so that no limit on a search cuts its loading short.

load_constraints :-
    \+ \+ { _ >= 0 }.

%!  exact_slot(+Arithmetic, +Value, -Slot) is det.
%
%   Slot holds a known Value. No real stands for an infinity, so that is left unconstrained.

exact_slot(Arithmetic, Value, Slot) :-
    (   \+ number(Value)
    ->  category_key(Value, Key),
        Slot = known(Key)
    ;   Arithmetic == floats
    ->  float_rational(Value, Exact),
        Slot = known(Exact)
    ;   abs(Value) < inf
    ->  Exact is rationalize(Value),
        Slot = known(Exact)
    ;   Slot = infinite
    ).

%!  calculation_slots(+Operands:list, -Slots:list) is det.

calculation_slots(Operands, Slots) :-
    findall(Key, ( sub_term(Part, Operands), is_calculation(Part), commuted(Part, Key) ), Found),
    sort(Found, Keys),
    pairs_keys(Slots, Keys).

calculation_slot(Operand, Slots, Slot) :-
    commuted(Operand, Key),
    memberchk(Key-Slot, Slots).

% Floats do not associate, but they do commute.
commuted(Operand, Key) :-
    (   is_calculation(Operand)
    ->  Operand =.. [Operation|Parts],
        maplist(commuted, Parts, Keys),
        (   memberchk(Operation, [+, *])
        ->  msort(Keys, Ordered)
        ;   Ordered = Keys
        ),
        Key =.. [Operation|Ordered]
    ;   Key = Operand
    ).

%!  constrain(+Arithmetic, +Operand, +Piece, +Slots) is nondet.
%
%   The value of Operand lies in Piece, which is `missing` or as in mask_piece/3.

constrain(reals, Operand, _, Slots) :-
    sub_term(Part, Operand),
    (   float(Part)
    ->  exact_slot(reals, Part, Slot)
    ;   memberchk(Part-Slot, Slots)
    ),
    Slot == infinite,
    !.
constrain(Arithmetic, Operand, missing, Slots) :-
    !,
    undefined(Arithmetic, Operand, Slots).
constrain(_, same(A, B), in(Answers), Slots) :-
    !,
    memberchk(A-known(X), Slots),
    memberchk(B-known(Y), Slots),
    member(Answer, Answers),
    (   Answer == true
    ->  X = Y
    ;   dif(X, Y)
    ).
constrain(_, Operand, in(Keys), Slots) :-
    memberchk(Operand-known(Key), Slots),
    member(Key, Keys).
constrain(_, Operand, not_in(Keys), Slots) :-
    memberchk(Operand-known(Key), Slots),
    maplist(dif(Key), Keys).
constrain(Arithmetic, Operand, interval(Lower, Upper), Slots) :-
    (   Arithmetic == reals
    ->  real_piece(interval(Lower, Upper), Interval)
    ;   is_calculation(Operand)
    ->  rounds_into(interval(Lower, Upper), Interval)
    ;   float_interval(interval(Lower, Upper), Interval)
    ),
    unrounded(Arithmetic, Operand, Slots, Fraction),
    within(Interval, Fraction).

within(interval(Lower, Upper), Fraction) :-
    above(Lower, Fraction),
    below(Upper, Fraction).

above(none, _).
above(open(Bound), N/D) :-
    Exact is rationalize(Bound),
    { N > Exact*D }.
above(closed(Bound), N/D) :-
    Exact is rationalize(Bound),
    { N >= Exact*D }.

below(none, _).
below(open(Bound), N/D) :-
    Exact is rationalize(Bound),
    { N < Exact*D }.
below(closed(Bound), N/D) :-
    Exact is rationalize(Bound),
    { N =< Exact*D }.

% The value of an operand, before its last step is rounded.
unrounded(Arithmetic, Operand, Slots, Fraction) :-
    (   number(Operand)
    ->  exact_slot(Arithmetic, Operand, known(Exact)),
        Fraction = Exact/1
    ;   Operand = versus(Left, Right)
    ->  rounded(Arithmetic, Left, Slots, A),
        rounded(Arithmetic, Right, Slots, B),
        combined(-, A, B, Fraction)
    ;   is_calculation(Operand)
    ->  calculation_slot(Operand, Slots, Slot),
        (   var(Slot)
        ->  result(Arithmetic, Operand, Slots, Fraction),
            fits(Arithmetic, Fraction)
        ;   true
        ),
        Slot = result(Fraction, _)
    ;   memberchk(Operand-Slot, Slots),
        Slot = known(Value),
        Fraction = Value/1
    ).

rounded(Arithmetic, Operand, Slots, Fraction) :-
    unrounded(Arithmetic, Operand, Slots, Exact),
    (   Arithmetic == floats,
        is_calculation(Operand),
        \+ is_doubling(Operand)
    ->  calculation_slot(Operand, Slots, result(_, Fraction)),
        (   var(Fraction)
        ->  functor(Operand, Operation, _),
            rounding(Operation, Exact, Fraction)
        ;   true
        )
    ;   Fraction = Exact
    ).

% To multiply by 1, 2, 4 and so on, or by their negatives, is exact.
is_doubling(Left*Right) :-
    member(Factor, [Left, Right]),
    integer(Factor),
    popcount(abs(Factor)) =:= 1.

rounding(Operation, N/D, Rounded/D) :-
    rounding_error(Operation, Relative, Absolute),
    (   { N >= 0, Rounded >= 0 },
        Error = Relative*N + Absolute*D
    ;   { N < 0, Rounded =< 0 },
        Error = Absolute*D - Relative*N
    ),
    { Rounded >= N - Error, Rounded =< N + Error },
    keeps_order(N/D, Rounded/D).

% Rounding keeps order, so the bounds of a result round to bounds of the float.
keeps_order(N/D, Rounded) :-
    (   ground(D)
    ->  { Exact*D = N },
        constrained_piece(Exact, interval(Lower, Upper)),
        maplist(rounded_bound, [Lower, Upper], [Least, Most]),
        within(interval(Least, Most), Rounded)
    ;   true
    ).

rounded_bound(none, none).
rounded_bound(closed(Exact), closed(Rounded)) :-
    nearest_float(Exact, Float),
    float_rational(Float, Rounded).

% An infinite operand gives a finite result only as a divisor.
result(Arithmetic, Operand, Slots, Fraction) :-
    Operand =.. [Operation, Left, Right],
    rounded(Arithmetic, Left, Slots, A),
    fits(Arithmetic, A),
    rounded(Arithmetic, Right, Slots, B),
    (   fits(Arithmetic, B),
        combined(Operation, A, B, Fraction)
    ;   Operation == (/),
        overflows(Arithmetic, B),
        Fraction = 0/1
    ).

fits(reals, _).
fits(floats, N/D) :-
    overflow_limit(Limit),
    { N < Limit*D, N > -Limit*D }.

overflows(floats, N/D) :-
    overflow_limit(Limit),
    (   { N >= Limit*D }
    ;   { N =< -Limit*D }
    ).

combined(+, N1/D1, N2/D2, Sum) :-
    (   D1 == D2
    ->  Sum = (N1 + N2)/D1
    ;   Sum = (N1*D2 + N2*D1)/(D1*D2)
    ).
combined(-, A, N/D, Difference) :-
    combined(+, A, (-N)/D, Difference).
combined(*, N1/D1, N2/D2, (N1*N2)/(D1*D2)).
combined(/, N1/D1, N2/D2, Quotient) :-
    (   { N2 > 0 },
        Quotient = (N1*D2)/(D1*N2)
    ;   { N2 < 0 },
        Quotient = (-(N1*D2))/(-(D1*N2))
    ).

undefined(Arithmetic, Operand, Slots) :-
    (   is_calculation(Operand)
    ->  calculation_slot(Operand, Slots, Slot),
        (   var(Slot)
        ->  cause_of_gap(Arithmetic, Operand, Slots)
        ;   true
        ),
        Slot = missing
    ;   memberchk(Operand-Slot, Slots)
    ->  Slot = missing
    ;   compound(Operand),
        arg(_, Operand, Part),
        undefined(Arithmetic, Part, Slots)
    ).

cause_of_gap(Arithmetic, Calculation, Slots) :-
    arg(_, Calculation, Part),
    undefined(Arithmetic, Part, Slots).
cause_of_gap(Arithmetic, _/Divisor, Slots) :-
    rounded(Arithmetic, Divisor, Slots, N/_),
    { N = 0 }.
cause_of_gap(floats, Calculation, Slots) :-
    arg(Position, Calculation, Part),
    \+ is_calculation(Part),
    \+ Position-Calculation = 2-(_/_),
    unrounded(floats, Part, Slots, Fraction),
    overflows(floats, Fraction).
cause_of_gap(floats, Calculation, Slots) :-
    result(floats, Calculation, Slots, Fraction),
    overflows(floats, Fraction).

%!  constrained_piece(+Variable, -Piece) is det.
%
%   Piece is the least closed interval around the numbers that Variable may still take.

constrained_piece(Variable, interval(Lower, Upper)) :-
    (   inf(Variable, Least)
    ->  Lower = closed(Least)
    ;   Lower = none
    ),
    (   sup(Variable, Most)
    ->  Upper = closed(Most)
    ;   Upper = none
    ).
