:- module(symrules_candidates,
          [ candidate/4,                % +Type, +Piece, +Near, -Value
            halfway/4                   % +Type, +From, +To, -Number
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(operands, [listed_categories/2, with_key/3]).

/** <module> Values that a person would pick from a set

Round numbers come before long ones, and declared categories before invented ones.
*/

%!  candidate(+Type, +Piece, +Near, -Value) is nondet.
%
%   Value lies in Piece (see mask_piece/3). Numbers are exact, and start from the point of
%   Piece that is closest to the number Near; if Near is `none`, from one of its ends. A text
%   that is not listed starts from Key, if Near is key(Key).

candidate(_, in(Categories), _, Category) :-
    member(Category, Categories).
candidate(Type, not_in(Excluded), Near, Category) :-
    listed_categories(Type, Listed),
    (   member(Category, Listed),
        \+ memberchk(Category, Excluded)
    ;   invented(Type, Near, Category),
        append(Excluded, Listed, Taken),
        with_key(Taken, Category, [])
    ).
candidate(Type, interval(Lower, Upper), Near, Number) :-
    anchor(Lower, Upper, Near, Anchor),
    round_number(Type, Anchor, Near, Round),
    catch(Float is float(Round), error(evaluation_error(_), _), fail),
    Number is rationalize(Float),
    exceeds(Lower, Number, 1),
    exceeds(Upper, Number, -1).

invented(boolean, _, Category) :-
    member(Category, [false, true]).
invented(text(_), Near, Category) :-
    (   Near = key(Category)
    ;   Category = other
    ;   between(2, 100, Count),
        atom_concat('other ', Count, Category)
    ).

anchor(Lower, Upper, Near, Anchor) :-
    (   is_finite(Near)
    ->  Exact is rationalize(Near),
        (   \+ exceeds(Lower, Exact, 1)
        ->  arg(1, Lower, Point)
        ;   \+ exceeds(Upper, Exact, -1)
        ->  arg(1, Upper, Point)
        ;   Point = Exact
        )
    ;   member(Bound, [Lower, Upper]),
        Bound \== none
    ->  arg(1, Bound, Point)
    ;   Point = 1
    ),
    Anchor is rationalize(Point).

is_finite(Near) :-
    number(Near),
    abs(Near) < inf.

exceeds(none, _, _).
exceeds(open(Bound), Number, Sign) :-
    Sign*Number > Sign*rationalize(Bound).
exceeds(closed(Bound), Number, Sign) :-
    Sign*Number >= Sign*rationalize(Bound).

% First come growing steps in the coarsest unit; then more decimal places, for narrow intervals.
round_number(Type, Anchor, Near, Number) :-
    coarsest_places(Type, Anchor, Near, Coarsest),
    (   Places = Coarsest,
        growing(0, Steps)
    ;   significant_places(Anchor, Near, First),
        between(0, 15, More),
        Places is First + More,
        member(Steps, [0, 1])
    ),
    grain(Places, Grain),
    member(Sign, [1, -1]),
    Sign + Steps =\= -1,
    Number is (round(Anchor rdiv Grain) + Sign*Steps) * Grain.
round_number(_, Anchor, _, Anchor).

grain(Places, Grain) :-
    Grain is 10^max(0, -Places) rdiv 10^max(0, Places).

coarsest_places(number, Anchor, Near, Places) :-
    is_finite(Near),
    !,
    significant_places(Anchor, Near, Places).
coarsest_places(_, _, _, 0).

% Three significant digits, and all of the whole part where a float can hold it.
significant_places(Anchor, Near, Places) :-
    (   member(Size, [Anchor, Near]),
        is_finite(Size),
        Size =\= 0
    ->  Digits is floor(log10(abs(Size))),
        Places is max(2 - Digits, min(0, 14 - Digits))
    ;   Places = 2
    ).

% 0, 1, 2, 3, 4, 6, 9, 13, ...
growing(Steps, Steps).
growing(Steps, Later) :-
    Steps < 10^9,
    Next is Steps + max(1, Steps >> 1),
    growing(Next, Later).

%!  halfway(+Type, +From, +To, -Number) is semidet.
%
%   Number is a round one about the middle of From and To. Fails if they are too close for that.

halfway(Type, From, To, Number) :-
    Middle is (rationalize(From) + rationalize(To)) rdiv 2,
    Size is max(1.0e-9, max(abs(From), abs(To))),
    coarsest_places(Type, Size, Size, Places),
    grain(Places, Grain),
    Number is round(Middle rdiv Grain) * Grain,
    float(Number) > min(From, To),
    float(Number) < max(From, To).
