:- module(symrules_guards,
          [ guard_knowledge/3,          % +Module, +Trust, +Clauses
            guarded_query/4,            % +Module, +Trust, +Goal, -Guarded
            check_early/2,              % +Module, +Clause
            refuse_dict_access/1,       % +Term
            is_test/1,                  % +Goal
            unguarded/2                 % +Guarded, -Goal
          ]).

/** <module> Putting checks into a user's code

Vetting knows which predicates are called, but not the terms that they will
be given. So a call whose answer could vary gets a check on those terms:

    X is E      becomes     ( number(E) -> true ; check(expression(E)) ), X is E

And, trusted or not, an answer that the well-founded semantics leaves
undefined is an error, where Prolog would just succeed.
*/

:- use_module(checks).
:- use_module(models, [add_clause/2]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4, foldl/4]).
:- use_module(library(lists), [member/2, append/3]).
:- use_module(library(occurs), [sub_term/2, sub_var/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(terms), [mapsubterms/3]).

%!  guard_knowledge(+Module, +Trust, +Clauses) is det.
%
%   Put checks into Clauses, which are Predicate-Clause pairs of Module. All
%   must be there by now, since any may hide a predicate of a library.

guard_knowledge(Module, Trust, Clauses) :-
    keysort(Clauses, Sorted),
    group_pairs_by_key(Sorted, Predicates),
    (   member(_-Clause, Clauses),
        rule_body(Clause, Body, _, _),
        sub_term(Goal, Body),
        callable(Goal),
        functor(Goal, Name, _, _),
        delays(Delaying),
        functor(Delaying, Name, _)
    ->  settle_tables,
        Delays = true
    ;   Delays = false
    ),
    maplist(guard_predicate(context(Module, Trust, Delays)), Predicates).

guard_predicate(Context, Name/Arity-Clauses) :-
    maplist(guarded_clause(Context), Clauses, Guarded),
    (   Guarded == Clauses
    ->  true
    ;   Context = context(Module, _, _),
        functor(Head, Name, Arity),
        retractall(Module:Head),
        maplist(add_clause(Module), Guarded)
    ).

guarded_clause(Context, Clause, Guarded) :-
    (   rule_body(Clause, Body, Guarded, NewBody)
    ->  guarded(Context, 0, Body, NewBody)
    ;   Guarded = Clause
    ).

rule_body((Head :- Body), Body, (Head :- New), New).
rule_body((Head => Body), Body, (Head => New), New).
rule_body(?=>(Head, Body), Body, ?=>(Head, New), New).

%!  guarded_query(+Module, +Trust, +Goal, -Guarded) is det.

guarded_query(Module, Trust, Goal, Guarded) :-
    refuse_dict_access(Goal),
    guarded(context(Module, Trust, false), 0, Goal, Guarded).

%   guarded(+Context, +Mode, +Argument, -Guarded) is det.
%
%   Argument has the Mode of a meta_predicate declaration: 0 for a goal.
%   Context is context(Module, Trust, Delays), with Delays true for knowledge
%   that can be undefined.

guarded(_, _, Term, Term) :-
    \+ callable(Term),
    !.
guarded(context(_, Trust, Delays), Mode, Module:Term, Module:Guarded) :-
    atom(Module),
    !,
    guarded(context(Module, Trust, Delays), Mode, Term, Guarded).
guarded(Context, ^, Term, Guarded) :-
    !,
    (   Term = Variable^Goal
    ->  Guarded = Variable^Inner,
        guarded(Context, ^, Goal, Inner)
    ;   guarded(Context, 0, Term, Guarded)
    ).
guarded(Context, //, Body, Guarded) :-
    !,
    (   Body = {Goal}
    ->  Guarded = {Inner},
        guarded(Context, 0, Goal, Inner)
    ;   Body =.. [Control|Parts],
        memberchk(Control, [',', ;, '|', ->, *->, \+])
    ->  maplist(guarded(Context, //), Parts, Inner),
        Guarded =.. [Control|Inner]
    ;   guarded(Context, 2, Body, Guarded)
    ).
guarded(Context, Count, Closure, Guarded) :-
    integer(Count),
    length(Extra, Count),
    extended(Closure, Extra, Goal),
    Context = context(Module, _, _),
    \+ is_own(Module, Goal),
    !,
    with_guarded_arguments(Context, Goal, Whole),
    (   Count == 0
    ->  with_check(Context, Whole, Guarded)
    ;   once(shortened(Whole, Count, Inner)),
        with_closure_check(Context, Goal, Inner, Guarded)
    ).
guarded(_, _, Term, Term).

is_own(Module, Goal) :-
    predicate_property(Module:Goal, implementation_module(Module)),
    module_property(Module, class(temporary)),
    functor(Goal, Name, Arity, _),
    \+ memberchk(Name/Arity, [calculate/2, epoch_days/4, known_value/2, number_member/2]).

shortened(Goal, Count, Closure) :-
    Goal =.. All,
    length(Extra, Count),
    append(Parts, Extra, All),
    Closure =.. Parts.

with_guarded_arguments(Context, Goal, Guarded) :-
    Context = context(Module, _, _),
    (   compound(Goal),
        compound_name_arguments(Goal, Name, Arguments),
        argument_modes(Module, Goal, Modes)
    ->  maplist(guarded(Context), Modes, Arguments, Inner),
        compound_name_arguments(Whole, Name, Inner),
        with_template_check(Context, Whole, Checked),
        with_definite_goals(Context, Checked, Guarded)
    ;   Guarded = Goal
    ).

% The body of a lambda is called with the arguments that its parameters leave over.
argument_modes(_, Lambda, [?, Surplus|Modes]) :-
    Lambda =.. [>>, Left, _|Arguments],
    !,
    (   nonvar(Left),
        ( Left = _/Parameters -> true ; Parameters = Left ),
        is_list(Parameters)
    ->  length(Parameters, Taken),
        length(Arguments, Given),
        Surplus is max(0, Given - Taken)
    ;   Surplus = 0
    ),
    findall(?, member(_, Arguments), Modes).
argument_modes(Module, Goal, Modes) :-
    predicate_property(Module:Goal, meta_predicate(Declaration)),
    Declaration =.. [_|Modes].

with_template_check(context(_, Trust, _), Goal, Guarded) :-
    Goal =.. [Name, Template|Arguments],
    (   Trust \== true,
        aggregation(Name),
        Template \== count
    ->  once(append(Before, [Inner, Result], Arguments)),
        test(template(Template), Test),
        followed(Inner, Test, Checked),
        append(Before, [Checked, Result], New),
        Guarded =.. [Name, Template|New]
    ;   Guarded = Goal
    ).

followed(Goal, Test, Both) :-
    (   nonvar(Goal),
        Goal = Variable^Inner
    ->  Both = Variable^Rest,
        followed(Inner, Test, Rest)
    ;   Both = (Goal, Test)
    ).

% These would take an undefined answer for a true one, and leave no trace of that.
with_definite_goals(context(Module, _, Delays), Goal, Guarded) :-
    (   Delays == true,
        Goal =.. [Name|Arguments],
        two_valued(Name, Modes),
        maplist(made_definite(Module), Modes, Arguments, Inner)
    ->  Guarded =.. [Name|Inner]
    ;   Guarded = Goal
    ).

two_valued(\+, [0]).
two_valued(not, [0]).
two_valued(->, [0, ?]).
two_valued(forall, [0, 0]).
two_valued(Name, [?, 0, ?]) :-
    member(Name, [aggregate, aggregate_all, bagof, findall, setof]).

made_definite(_, ?, Term, Term).
made_definite(Module, 0, Goal, Definite) :-
    (   nonvar(Goal),
        Goal = Variable^Inner
    ->  Definite = Variable^Rest,
        made_definite(Module, 0, Inner, Rest)
    ;   Definite = symrules_checks:definite(Module:Goal)
    ).

with_check(context(Module, Trust, _), Goal, Guarded) :-
    (   delays(Goal)
    ->  Guarded = symrules_checks:settled(Module:Goal)
    ;   Trust \== true,
        needs(Goal, Check),
        \+ ( ground(Check), catch(check(Check), format(_, _), fail) )
    ->  test(Check, Test),
        Guarded = (Test, Goal)
    ;   Guarded = Goal
    ).

with_closure_check(context(Module, Trust, _), Goal, Closure, Guarded) :-
    (   Trust \== true,
        needs(Goal, _)
    ->  Guarded = symrules_checks:checked(Module:Closure)
    ;   Guarded = Closure
    ).

% Nearly always the variables hold numbers, and testing for that costs no call.
test(Check, Test) :-
    (   ( Check = expression(_) ; Check = template(_) ),
        catch(check(Check), format(_, _), fail),
        term_variables(Check, [First|Others])
    ->  foldl(and_number, Others, number(First), Numbers),
        Test = ( Numbers -> true ; symrules_checks:check(Check) )
    ;   Test = symrules_checks:check(Check)
    ).

and_number(Variable, Tests, (number(Variable), Tests)).

%!  unguarded(+Guarded, -Goal) is det.
%
%   Goal is Guarded as its author wrote it.

unguarded(Guarded, Goal) :-
    mapsubterms(without_check, Guarded, Goal).

without_check((Test, Goal), Plain), is_test(Test) =>
    unguarded(Goal, Plain).
without_check((Goal, Test), Plain), is_test(Test) =>
    unguarded(Goal, Plain).
without_check(symrules_checks:Wrapper, Plain), arg(1, Wrapper, _:Goal) =>
    unguarded(Goal, Plain).
without_check(_, _) =>
    fail.

%!  is_test(+Goal) is semidet.
%
%   Goal was put in here, and is not the user's.

is_test(( _ -> true ; symrules_checks:check(_) )) => true.
is_test(symrules_checks:check(_)) => true.
is_test(_) => fail.

%!  check_early(+Module, +Clause) is det.
%
%   Throw now if the text of Clause shows that a check cannot pass.

check_early(Module, Clause) :-
    \+ \+ ( guarded_clause(context(Module, false, false), Clause, Guarded),
            rule_body(Clause, Body, _, _),
            term_singletons(Clause, Unbound),
            apply_equations(Body),
            term_variables(Clause, Variables),
            maplist(assume_bound(Unbound), Variables),
            forall(( acyclic_term(Guarded),
                     sub_term(Test, Guarded),
                     is_test(Test)
                   ),
                   Test)
          ).

apply_equations(Body) :-
    (   subsumes_term((_, _), Body)
    ->  Body = (First, Second),
        apply_equations(First),
        apply_equations(Second)
    ;   subsumes_term(_ = _, Body)
    ->  ignore(Body)
    ;   true
    ).

assume_bound(Unbound, Variable) :-
    (   sub_var(Variable, Unbound)
    ->  true
    ;   Variable = unknown
    ).

%!  refuse_dict_access(+Term) is det.
%
%   Only Prolog's compiler gives Dict.key a meaning, and clauses bypass it.

refuse_dict_access(Term) :-
    (   sub_term(Part, Term),
        compound(Part),
        compound_name_arity(Part, '.', 2)
    ->  throw(format("the dot notation for dicts is not supported; write \c
                      get_dict(Key, Dict, Value), or a space after a full stop", []))
    ;   true
    ).
