:- module(symrules_floats,
          [ float_rational/2,           % +Number, -Rational
            nearest_float/2,            % +Rational, -Float
            overflow_limit/1,           % -Rational
            rounding_error/3,           % +Operation, -Relative, -Absolute
            float_interval/2,           % +Interval, -Closed
            rounds_into/2               % +Interval, -Results
          ]).

/** <module> IEEE 754 doubles as exact rationals

An infinity stands as 2^1024, the first step past the largest float, so that it compares as it
should. Intervals are as in mask_piece/3.
*/

infinity(Rational) :-
    Rational is 1 << 1024.

largest_float(Rational) :-
    Rational is (1 << 1024) - (1 << 971).

%!  overflow_limit(-Rational) is det.
%
%   An exact result of this size or more rounds to an infinity.

overflow_limit(Rational) :-
    Rational is (1 << 1024) - (1 << 970).

%!  rounding_error(+Operation, -Relative, -Absolute) is det.
%
%   Rounding moves a result by at most Relative times its size, plus Absolute where it
%   underflows. A sum that small is exact.

rounding_error(Operation, Relative, Absolute) :-
    Relative is 1 rdiv (1 << 53),
    (   memberchk(Operation, [+, -])
    ->  Absolute = 0
    ;   Absolute is 1 rdiv (1 << 1075)
    ).

%!  float_rational(+Number, -Rational) is det.
%
%   Rational is the very value of a float, which is seldom the decimal that it prints as.

float_rational(Number, Rational) :-
    (   float(Number),
        abs(Number) =:= inf
    ->  infinity(Infinity),
        Rational is integer(sign(Number)) * Infinity
    ;   Rational is rational(Number)
    ).

%!  nearest_float(+Rational, -Float) is det.

nearest_float(Rational, Float) :-
    overflow_limit(Limit),
    (   Rational >= Limit
    ->  Float is inf
    ;   Rational =< -Limit
    ->  Float is -inf
    ;   Float is float(Rational)
    ).

% The next float up (Sign is 1) or down (-1). Fails past an infinity.
neighbour(Rational, Sign, Next) :-
    infinity(Infinity),
    largest_float(Largest),
    Sign*Rational < Infinity,
    (   Sign*Rational =:= Largest
    ->  Next is Sign*Infinity
    ;   Sign*Rational =:= -Infinity
    ->  Next is -Sign*Largest
    ;   Next is rational(nexttoward(float(Rational), float(Sign*Largest)))
    ).

%!  float_interval(+Interval, -Closed) is semidet.
%
%   Closed has the same floats as Interval, and rational bounds that are `none` or closed.

float_interval(interval(Lower, Upper), interval(Least, Most)) :-
    inner_bound(Lower, 1, Least),
    inner_bound(Upper, -1, Most).

inner_bound(none, _, none).
inner_bound(closed(Number), _, closed(Rational)) :-
    float_rational(Number, Rational).
inner_bound(open(Number), Inwards, closed(Next)) :-
    float_rational(Number, Rational),
    neighbour(Rational, Inwards, Next).

%!  rounds_into(+Interval, -Results) is semidet.
%
%   Results has the exact results that round to a float in Interval, or overflow beyond it.

rounds_into(Interval, interval(Lower, Upper)) :-
    float_interval(Interval, interval(Least, Most)),
    midpoint(Least, -1, Lower),
    midpoint(Most, 1, Upper).

% A result halfway between two floats goes to the one whose last bit is 0.
midpoint(Bound, Outwards, Midpoint) :-
    (   Bound = closed(Last),
        neighbour(Last, Outwards, Next)
    ->  Middle is (Last + Next) rdiv 2,
        (   (Last rdiv (Next - Last)) mod 2 =:= 0
        ->  Midpoint = closed(Middle)
        ;   Midpoint = open(Middle)
        )
    ;   Midpoint = none
    ).
