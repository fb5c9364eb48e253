:- module(symrules_runtime,
          [ classify/2,                 % +Case, ?Class
            classify/3,                 % +Case, ?Class, ?Rule
            value/3,                    % +Case, ?Column, ?Value
            must_be_among/3,            % +Kind, ?Name, +Names
            nearest_name/3,             % +Name, +Names, -Nearest
            category_key/2,             % +Text, -Key
            same_text/2,                % +Text, +Other
            known_value/2,              % +Given, ?Value
            must_be_defined/2,          % +Goal, +Delays
            calculate/2,                % +Expression, -Value
            total/3,                    % +Amounts, +Base, -Sum
            number_member/2             % +Number, +Numbers
          ]).

/** <module> What a rule list needs in order to run

A model is a list of clauses for fires/3, with its bans as never/2:

    fires(minor, Case, high) :-
        value(Case, age, Age),
        Age < 18.
    fires(otherwise, _, low).

Its facts say how to check and type a case:

  - symrules_column(Column, Kind, GapCodes). Kind is `number`, `date`,
    `boolean`, `text`, `untyped` (only knowledge reads it) or `unread`.
  - symrules_category(Column, Key, Category). Key may be a number, and Category
    is twins(_) where several share it.
  - symrules_names(Kind, Names), for `class`, `rule`, and the `undeclared`
    inputs of a model that declares no columns.

The predicates below are copied into each model's module and each exported
file, so they keep to what GNU Prolog has too. In the copy, those that check
and match have the prefix `symrules_`, which leaves their names to the user.
*/

:- dynamic
    fires/3,
    never/2,
    symrules_column/3,
    symrules_category/3,
    symrules_names/2.

%!  classify(+Case, ?Class) is semidet.
%!  classify(+Case, ?Class, ?Rule) is semidet.
%
%   Rule is the first rule that fires on Case, and gives Class. Binding
%   Class or Rule never lets a later rule past an earlier one.

classify(Case, Class) :-
    classify(Case, Class, _).

classify(Case, Class, Rule) :-
    check_case(Case),
    forall(member(Column=Given, Case), checked_value(Column, Given, _, _)),
    check_name(class, Class),
    check_name(rule, Rule),
    fires(First, checked(Case), Outcome),
    !,
    (   never(checked(Case), Outcome)
    ->  throw(error(permission_error(give, banned_class, Outcome), _))
    ;   Rule = First,
        (   number(Class),
            \+ symrules_names(class, _)
        ->  Class =:= Outcome
        ;   Class = Outcome
        )
    ).

%!  value(+Case, ?Column, ?Value) is nondet.
%
%   Case, a list of Column=Value, has a known Value for Column. This is
%   semidet if Column is given. A column that seems missing may be misspelt,
%   so the case is checked before that is believed, unless classify/3 has
%   marked it as checked.

value(Case, Column, Value) :-
    (   nonvar(Case),
        Case = checked(Entries)
    ->  true
    ;   Entries = Case
    ),
    (   var(Column)
    ->  check_case(Entries),
        member(Column=Given, Entries)
    ;   is_list(Entries),
        memberchk(Column=Given, Entries)
    ->  true
    ;   Case \== Entries
    ->  fail
    ;   check_case(Case),
        check_column([], Column),
        fail
    ),
    typed_value(Column, Given, Typed),
    Value = Typed.

%!  check_case(+Case) is det.
%
%   Throw unless Case is a list of Column=Value for the model's columns.

check_case(Case) :-
    (   is_list(Case)
    ->  forall(member(Entry, Case), check_entry(Case, Entry))
    ;   ground(Case)
    ->  throw(error(type_error(list, Case), context(_, 'a case is a list of Column=Value')))
    ;   throw(error(instantiation_error, context(_, 'a case is a list of Column=Value')))
    ).

check_entry(Case, Entry) :-
    (   Entry = (Column=_),
        atom(Column)
    ->  check_column(Case, Column)
    ;   throw(error(type_error('Column=Value', Entry), _))
    ).

% A model without declarations lets other columns pass if Case has all of its own.
check_column(Case, Column) :-
    (   symrules_column(Column, _, _)
    ->  true
    ;   symrules_names(undeclared, Inputs),
        forall(member(Input, Inputs), memberchk(Input=_, Case))
    ->  true
    ;   findall(Known, symrules_column(Known, _, _), Columns),
        must_be_among(column, Column, Columns)
    ).

check_name(Kind, Name) :-
    (   var(Name)
    ->  true
    ;   symrules_names(Kind, Names)
    ->  must_be_among(Kind, Name, Names)
    ;   number(Name)
    ->  true
    ;   throw(error(type_error(number, Name), _))
    ).

%!  must_be_among(+Kind, ?Name, +Names) is det.
%
%   Throw an existence error, with the nearest name, unless Name can be one
%   of Names.

must_be_among(Kind, Name, Names) :-
    (   \+ \+ memberchk(Name, Names)
    ->  true
    ;   nearest_name(Name, Names, Nearest)
    ->  as_atom(Nearest, Text),
        atom_concat('did you mean ', Text, Start),
        atom_concat(Start, '?', Hint),
        throw(error(existence_error(Kind, Name), context(_, Hint)))
    ;   throw(error(existence_error(Kind, Name), _))
    ).

%!  nearest_name(+Name, +Names, -Nearest) is semidet.
%
%   Nearest has the largest share of letter pairs in common with Name.

nearest_name(Name, Names, Nearest) :-
    letter_pairs(Name, Pairs),
    findall(Score-Other,
            ( member(Other, Names),
              letter_pairs(Other, OtherPairs),
              findall(Pair, ( member(Pair, Pairs), memberchk(Pair, OtherPairs) ), Common),
              length(Common, Shared),
              Shared > 0,
              append(Pairs, OtherPairs, All),
              length(All, Total),
              Score is -float(Shared) / Total
            ),
            Scored),
    keysort(Scored, [_-Nearest|_]).

letter_pairs(Name, Pairs) :-
    atomic(Name),
    category_key(Name, Key),
    atom_codes(Key, Codes),
    append([start|Codes], [end], Padded),
    findall(First-Second, append(_, [First, Second|_], Padded), Pairs).

%!  typed_value(+Column, +Given, -Value) is semidet.
%
%   Value is Given as rules test it. Fails on NaN and on a code for a gap.

typed_value(Column, Given, Value) :-
    checked_value(Column, Given, Kind, Result),
    Result = known(Known),
    (   Kind == text
    ->  matched_category(Column, Known, Value)
    ;   Kind == untyped,
        atomic(Known)
    ->  matched_category(Column, Known, Text),
        (   \+ symrules_category(Column, _, Text),
            atom_codes(Text, Codes),
            catch(number_codes(Number, Codes), error(syntax_error(_), _), fail),
            number_codes(Number, Plain),
            Plain == Codes
        ->  Value = Number
        ;   Value = Text
        )
    ;   Value = Known
    ).

% Result is known(Value) or missing.
checked_value(Column, Given, Kind, Result) :-
    (   symrules_column(Column, Kind, Gaps)
    ->  true
    ;   Kind-Gaps = unread-[]
    ),
    (   \+ ground(Given)
    ->  atom_concat(Column, ' has no value: leave it out if it is missing, ', Start),
        atom_concat(Start, 'or ask possible/2 in symrules query if it is unknown', Hint),
        throw(error(instantiation_error, context(_, Hint)))
    ;   \+ ( known_value(Given, Known), \+ is_gap_code(Known, Gaps) )
    ->  Result = missing
    ;   of_kind(Kind, Given, Value)
    ->  Result = known(Value)
    ;   atom_concat('in column ', Column, Hint),
        throw(error(type_error(Kind, Given), context(_, Hint)))
    ).

is_gap_code(Value, Gaps) :-
    member(Gap, Gaps),
    (   number(Gap)
    ->  number(Value),
        Value =:= Gap
    ;   atomic(Value),
        as_atom(Value, Text),
        sub_atom(Text, _, _, _, Gap),   % case counts in a code, but padding does not
        category_key(Text, Key),
        category_key(Gap, Key)
    ).

of_kind(number, Given, Number) :-
    number(Given),
    as_in_row(Given, Number).
of_kind(date, Given, Number) :-
    known_value(Given, Days),
    of_kind(number, Days, Number).
of_kind(boolean, Given, Truth) :-
    atomic(Given),
    category_key(Given, Truth),
    memberchk(Truth, [false, true]).
of_kind(text, Text, Text) :-
    atomic(Text).
of_kind(untyped, Given, Value) :-
    known_value(Given, Value).
of_kind(unread, Given, Value) :-
    known_value(Given, Value).

% A whole number is an integer, so that 2.0 unifies with a fact about 2.
as_in_row(Given, Number) :-
    (   float(Given),
        abs(Given) =< 9007199254740992.0,
        Given =:= truncate(Given)
    ->  Number is truncate(Given)
    ;   Number = Given
    ).

%!  matched_category(+Column, +Given, -Category) is det.
%
%   Category is the model's spelling of Given, or else Given as an atom.

matched_category(Column, Given, Category) :-
    as_atom(Given, Text),
    (   symrules_category(Column, _, Text)
    ->  Category = Text
    ;   (   number(Given),
            symrules_category(Column, Key, Found),
            number(Key),
            Key =:= Given
        ;   category_key(Text, Key),
            symrules_category(Column, Key, Found)
        )
    ->  (   atom(Found)
        ->  Category = Found
        ;   Category = Text
        )
    ;   Category = Text
    ).

as_atom(Given, Atom) :-
    (   number(Given)
    ->  as_in_row(Given, Number),
        number_codes(Number, Codes)
    ;   atom_codes(Given, Codes)
    ),
    atom_codes(Text, Codes),
    Atom = Text.

%!  category_key(+Text, -Key) is det.
%
%   Key is Text in lower case, without white space, with accents apart from
%   their letters, and without the zeros that end a whole number such as 1.0.

category_key(Text, Key) :-
    as_atom(Text, Atom),
    atom_codes(Atom, Codes),
    findall(Part, ( member(Code, Codes), key_code(Code, Part) ), Parts),
    (   append(Whole, [0'., 0'0|Zeros], Parts),
        \+ ( member(Zero, Zeros), Zero =\= 0'0 ),
        ( Whole = [0'-|Digits] -> true ; Digits = Whole ),
        Digits \== [],
        forall(member(Digit, Digits), between(0'0, 0'9, Digit))
    ->  atom_codes(Found, Whole)
    ;   atom_codes(Found, Parts)
    ),
    Key = Found.

key_code(Code, Part) :-
    (   between(0'A, 0'Z, Code)
    ->  Part is Code + 32
    ;   memberchk(Code, [9, 10, 13, 32, 160])
    ->  fail
    ;   Code > 127,
        current_prolog_flag(dialect, swi),
        char_code(Character, Code),
        catch(unicode_map(Character, Folded, [casefold, decompose]), error(_, _), fail),
        downcase_atom(Folded, Lower),   % for letters newer than the tables of unicode_map/3
        atom_codes(Lower, Parts),
        \+ forall(member(Each, Parts), Each < 128)
    ->  member(Part, Parts)
    ;   Part = Code
    ).

%!  same_text(+Text, +Other) is semidet.
%
%   The two are spellings of one category.

same_text(Text, Other) :-
    category_key(Text, Key),
    category_key(Other, Key).

%!  must_be_defined(+Goal, +Delays) is det.
%
%   Throw if call_delays/2 has found Goal to be neither true nor false.

must_be_defined(Goal, Delays) :-
    (   Delays == true
    ->  true
    ;   throw(error(undefined_goal(Goal), context(_, 'it is neither true nor false under tnot')))
    ).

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
    ->  (   between(1, 12, Month),
            epoch_days(Year, Month, Day, Days),
            NextYear is Year + Month // 12,
            NextMonth is Month mod 12 + 1,
            epoch_days(NextYear, NextMonth, 1, End),
            Day >= 1,
            Days < End
        ->  Value = Days
        ;   throw(error(domain_error(date, Given), _))
        )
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

%!  total(+Amounts, +Base, -Sum) is det.
%
%   Sum is Base plus each of Amounts in order, but for any that would overflow.

total([], Sum, Sum).
total([Amount|Amounts], Base, Sum) :-
    (   calculate(Base + Amount, Next)
    ->  total(Amounts, Next, Sum)
    ;   total(Amounts, Base, Sum)
    ).

%!  number_member(+Number, +Numbers) is semidet.
%
%   As memberchk/2, but 1 equals 1.0.

number_member(Number, Numbers) :-
    member(Other, Numbers),
    Number =:= Other,
    !.
