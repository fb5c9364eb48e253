:- module(symrules_constraints,
          [ load_constraints/0,
            exact_slot/2,               % +Value, -Slot
            constrain/3,                % +Subject, +Piece, +Slots
            constrained_piece/2         % +Variable, -Piece
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- autoload(library(clpq), [{}/1, inf/2, sup/2]).

/** <module> What a test on a derived subject demands of its operands

Arithmetic is read over the reals, with each float as the decimal that it prints as. A value
is a fraction with a positive denominator, so a ratio against a constant is linear once its
divisor's sign is chosen. library(clpq) delays what is not linear; a failure is therefore a
proof, and a success is not.

Slots are Operand-Slot pairs. A slot is `missing`, known(Value), or unbound while either will do.
*/

%!  load_constraints is det.
%
%   Loads library(clpq) now, so that no limit on a search cuts its loading short.

load_constraints :-
    \+ \+ { _ >= 0 }.

%!  exact_slot(+Value, -Slot) is det.
%
%   Slot holds a known Value. No real stands for an infinity, so that is left unconstrained.

exact_slot(Value, Slot) :-
    (   \+ float(Value)
    ->  Slot = known(Value)
    ;   abs(Value) < inf
    ->  Exact is rationalize(Value),
        Slot = known(Exact)
    ;   Slot = infinite
    ).

%!  constrain(+Subject, +Piece, +Slots) is nondet.
%
%   The value of Subject lies in Piece, which is `missing` or as in mask_piece/3.

constrain(Subject, _, Slots) :-
    sub_term(Part, Subject),
    (   float(Part)
    ->  exact_slot(Part, Slot)
    ;   memberchk(Part-Slot, Slots)
    ),
    Slot == infinite,
    !.
constrain(Subject, missing, Slots) :-
    !,
    undefined(Subject, Slots).
constrain(same(A, B), in(Answers), Slots) :-
    !,
    memberchk(A-known(X), Slots),
    memberchk(B-known(Y), Slots),
    member(Answer, Answers),
    (   Answer == true
    ->  X = Y
    ;   dif(X, Y)
    ).
constrain(Subject, in(Categories), Slots) :-
    memberchk(Subject-known(Category), Slots),
    member(Category, Categories).
constrain(Subject, not_in(Categories), Slots) :-
    memberchk(Subject-known(Category), Slots),
    maplist(dif(Category), Categories).
constrain(Subject, interval(Lower, Upper), Slots) :-
    fraction(Subject, Slots, Fraction),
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

fraction(Subject, Slots, Fraction) :-
    (   number(Subject)
    ->  Exact is rationalize(Subject),
        Fraction = Exact/1
    ;   memberchk(Subject-Slot, Slots)
    ->  Slot = known(Value),
        Fraction = Value/1
    ;   Subject =.. [Operation, Left, Right],
        fraction(Left, Slots, A),
        fraction(Right, Slots, B),
        combined(Operation, A, B, Fraction)
    ).

combined(+, N1/D1, N2/D2, Sum) :-
    (   D1 == D2
    ->  Sum = (N1 + N2)/D1
    ;   Sum = (N1*D2 + N2*D1)/(D1*D2)
    ).
combined(-, A, N/D, Difference) :-
    combined(+, A, (-N)/D, Difference).
combined(versus, A, B, Difference) :-
    combined(-, A, B, Difference).
combined(*, N1/D1, N2/D2, (N1*N2)/(D1*D2)).
combined(/, N1/D1, N2/D2, Quotient) :-
    (   { N2 > 0 },
        Quotient = (N1*D2)/(D1*N2)
    ;   { N2 < 0 },
        Quotient = (-(N1*D2))/(-(D1*N2))
    ).

undefined(Subject, Slots) :-
    memberchk(Subject-Slot, Slots),
    !,
    Slot = missing.
undefined(Subject, Slots) :-
    compound(Subject),
    (   arg(_, Subject, Part),
        undefined(Part, Slots)
    ;   Subject = _/Divisor,
        fraction(Divisor, Slots, N/_),
        { N = 0 }
    ).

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
