:- module(symrules_runtime,
          [ classify/2,                 % +Case, ?Class
            classify/3,                 % +Case, ?Class, ?Rule
            value/3,                    % +Case, ?Column, ?Value
            known_value/2,              % +Given, ?Value
            calculate/2,                % +Expression, -Value
            number_member/2             % +Number, +Numbers
          ]).

/** <module> What a rule list needs in order to run

A model is a list of clauses for fires/3, with its bans as never/2:

    fires(minor, Case, high) :-
        value(Case, age, Age),
        Age < 18.
    fires(otherwise, _, low).

The predicates below are copied into each model's module and each exported
file, so they keep to what GNU Prolog has too.
*/

:- dynamic
    fires/3,
    never/2.

%!  classify(+Case, ?Class) is semidet.
%!  classify(+Case, ?Class, ?Rule) is semidet.
%
%   Rule is the first rule that fires on Case, and gives Class. Binding
%   Class or Rule never lets a later rule past an earlier one.

classify(Case, Class) :-
    classify(Case, Class, _).

classify(Case, Class, Rule) :-
    fires(First, Case, Outcome),
    !,
    (   never(Case, Outcome)
    ->  throw(error(permission_error(give, banned_class, Outcome), _))
    ;   Rule = First,
        Class = Outcome
    ).

%!  value(+Case, ?Column, ?Value) is nondet.
%
%   Case, a list of Column=Value, has a known Value for Column. This is
%   semidet if Column is given.

value(Case, _, _) :-
    var(Case),
    throw(error(instantiation_error, value/3)).
value(Case, Column, Value) :-
    (   var(Column)
    ->  member(Column=Given, Case)
    ;   memberchk(Column=Given, Case)
    ),
    known_value(Given, Value).

%!  known_value(+Given, ?Value) is semidet.
%
%   Value is Given as rules test it: a date in days, a string as an atom.
%   Fails on a variable and on NaN, which are missing.

known_value(Given, Value) :-
    nonvar(Given),
    (   number(Given)
    ->  Given =:= Given,
        Value = Given
    ;   Given = date(Year, Month, Day)
    ->  epoch_days(Year, Month, Day, Value)
    ;   atomic(Given),
        \+ atom(Given)
    ->  atom_concat(Given, '', Atom),
        Value = Atom
    ;   Value = Given
    ).

%!  epoch_days(+Year, +Month, +Day, ?Days) is semidet.
%
%   Days since 1970. Years start in March here, to put leap days last.

epoch_days(Year, Month, Day, Days) :-
    Years is Year - (14 - Month) // 12,
    Months is (Month + 9) mod 12,
    LeapDays is Years // 4 - Years // 100 + Years // 400,
    Days is 365 * Years + LeapDays + (153 * Months + 2) // 5 + Day - 719469.

%!  calculate(+Expression, -Value) is semidet.
%
%   As is/2, but a division by zero or an overflow gives a missing value.

calculate(Expression, Value) :-
    catch(Result is Expression, error(evaluation_error(_), _), fail),
    abs(Result) =< 1.7976931348623157e308,
    Value = Result.

%!  number_member(+Number, +Numbers) is semidet.
%
%   As memberchk/2, but 1 equals 1.0.

number_member(Number, Numbers) :-
    member(Other, Numbers),
    Number =:= Other,
    !.
