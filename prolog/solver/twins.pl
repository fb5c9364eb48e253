:- module(symrules_twins,
          [ twin/3,                     % +Names, +Term, -Twin
            with_twin_columns/3,        % +Names, +Columns, -All
            twin_cases/3,               % +Names, +Both, -Cases
            replaced/4                  % +Old, +New, +Term, -Result
          ]).
:- use_module(library(apply), [exclude/3, foldl/4]).
:- use_module(library(lists), [append/3, member/2, select/4]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> Two cases that differ in some columns alone, as one case

The column twin(Name) holds the value that Name has in the second case.
*/

%!  twin(+Names:list, +Term, -Twin) is det.
%
%   Twin is an operand or a condition as it applies to the second case.

twin(Names, Term, Twin) :-
    foldl(twin_column, Names, Term, Twin).

twin_column(Name, Term, Twin) :-
    replaced(col(Name), col(twin(Name)), Term, Twin).

%!  with_twin_columns(+Names:list, +Columns:list, -All:list) is det.

with_twin_columns(Names, Columns, All) :-
    findall(Twin, ( member(Name, Names), twin_entry(Columns, Name, Twin) ), Twins),
    append(Twins, Columns, All).

twin_entry(Columns, Name, twin(Name)-Type) :-
    memberchk(Name-Type, Columns).
twin_entry(Columns, Name, gaps(twin(Name))-Codes) :-
    memberchk(gaps(Name)-Codes, Columns).

%!  twin_cases(+Names:list, +Both, -Cases:list) is det.
%
%   Cases are the first and the second case that Both stands for.

twin_cases(Names, Both, [First, Second]) :-
    exclude(is_entry(twin(_)), Both, First),
    foldl(take_twin, Names, Both, Second).

take_twin(Name, Both, Case) :-
    exclude(is_entry(Name), Both, Others),
    (   select(twin(Name)=Value, Others, Name=Value, Case)
    ->  true
    ;   Case = Others
    ).

is_entry(Pattern, Name=_) :-
    subsumes_term(Pattern, Name).

%!  replaced(+Old, +New, +Term, -Result) is det.

replaced(Old, New, Term, Result) :-
    mapsubterms(replacement(Old, New), Term, Result).

replacement(Old, New, Term, New) :-
    Term == Old.
