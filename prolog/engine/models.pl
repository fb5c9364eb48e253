:- module(symrules_models,
          [ create_model/3,             % +Module, +Text, -Done
            add_clauses/3,              % +Module, +Text, -Done
            drop_model/2,               % +Module, -Done
            is_library/2,               % +Name, -Truth
            add_clause/2                % +Module, +Clause
          ]).

/** <module> A private module for each model

Clauses are read as data and asserted, never consulted.
*/

%!  create_model(+Module, +Text, -Done) is det.
%
%   Module sees the system's predicates and libraries, but not `user`.

create_model(Module, Text, true) :-
    set_module(Module:class(temporary)),
    set_module(Module:base(system)),
    add_clauses(Module, Text, true).

%!  add_clauses(+Module, +Text, -Done) is det.
%
%   Add the clauses of Text, which symrules wrote itself.

add_clauses(Module, Text, true) :-
    setup_call_cleanup(
        open_string(Text, Stream),
        read_clauses(Stream, Module),
        close(Stream)).

read_clauses(Stream, Module) :-
    repeat,
    read_term(Stream, Clause, [module(symrules_models)]),
    (   Clause == end_of_file
    ->  !
    ;   Clause = (:- Directive)
    ->  once(Module:Directive),
        fail
    ;   add_clause(Module, Clause),
        fail
    ).

%!  add_clause(+Module, +Clause) is det.
%
%   As assertz/1, but like a source file it may hide a library predicate.

add_clause(Module, Clause) :-
    catch(assertz(Module:Clause),
          error(permission_error(_, _, Predicate), _),
          ( strip_module(Predicate, _, Indicator),
            dynamic(Module:Indicator),
            assertz(Module:Clause)
          )).

%!  is_library(+Name, -Truth) is det.
%
%   Truth is 1 if Prolog or one of its libraries has a module called Name, and else 0.

is_library(Name, Truth) :-
    (   (   current_module(Name),
            module_property(Name, class(Class)),
            memberchk(Class, [system, library, development])
        ;   catch(exists_source(library(Name)), error(_, _), fail)
        )
    ->  Truth = 1
    ;   Truth = 0
    ).

%!  drop_model(+Module, -Done) is det.
%
%   The one public way to free a module, in_temporary_module/3, keeps it for a single call.

drop_model(Module, true) :-
    '$destroy_module'(Module).
