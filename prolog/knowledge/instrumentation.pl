:- module(symrules_instrumentation,
          [ instrument_knowledge/3,     % +Module, +Trust, +Clauses
            instrumented_query/4,       % +Module, +Trust, +Goal, -Checked
            check_early/2,              % +Module, +Clause
            refuse_dict_access/1,       % +Term
            is_check/1,                 % +Goal
            uninstrumented/2            % +Checked, -Goal
          ]).

/** <module> Putting checks into a user's code

purity.pl knows which predicates are called, but not the terms that they will
be given. So a call whose answer could vary gets a check on those terms:

    X is E      becomes     ( number(E) -> true ; check(expression(E)) ), X is E

And, trusted or not, an answer that the well-founded semantics leaves
undefined is an error, where Prolog would just succeed.
*/

:- use_module(library(apply), [maplist/2, maplist/3, maplist/4, foldl/4]).
:- use_module(library(lists), [member/2, append/3]).
:- use_module(library(occurs), [sub_term/2, sub_var/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../engine/models', [add_clause/2]).
:- use_module(assertions).

%!  instrument_knowledge(+Module, +Trust, +Clauses) is det.
%
%   Put checks into Clauses, which are Predicate-Clause pairs of Module. All
%   must be there by now, since any may hide a predicate of a library.

instrument_knowledge(Module, Trust, Clauses) :-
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
    maplist(instrument_predicate(context(Module, Trust, Delays)), Predicates).

instrument_predicate(Context, Name/Arity-Clauses) :-
    maplist(instrumented_clause(Context), Clauses, Checked),
    (   Checked == Clauses
    ->  true
    ;   Context = context(Module, _, _),
        functor(Head, Name, Arity),
        retractall(Module:Head),
        maplist(add_clause(Module), Checked)
    ).

instrumented_clause(Context, Clause, Checked) :-
    (   rule_body(Clause, Body, Checked, NewBody)
    ->  instrumented(Context, 0, Body, NewBody)
    ;   Checked = Clause
    ).

rule_body((Head :- Body), Body, (Head :- New), New).
rule_body((Head => Body), Body, (Head => New), New).
rule_body(?=>(Head, Body), Body, ?=>(Head, New), New).

%!  instrumented_query(+Module, +Trust, +Goal, -Checked) is det.

instrumented_query(Module, Trust, Goal, Checked) :-
    refuse_dict_access(Goal),
    instrumented(context(Module, Trust, false), 0, Goal, Checked).

%   instrumented(+Context, +Mode, +Argument, -Checked) is det.
%
%   Argument has the Mode of a meta_predicate declaration: 0 for a goal.
%   Context is context(Module, Trust, Delays), with Delays true for knowledge
%   that can be undefined.

instrumented(_, _, Term, Term) :-
    \+ callable(Term),
    !.
instrumented(context(_, Trust, Delays), Mode, Module:Term, Module:Checked) :-
    atom(Module),
    !,
    instrumented(context(Module, Trust, Delays), Mode, Term, Checked).
instrumented(Context, ^, Term, Checked) :-
    !,
    (   Term = Variable^Goal
    ->  Checked = Variable^Inner,
        instrumented(Context, ^, Goal, Inner)
    ;   instrumented(Context, 0, Term, Checked)
    ).
instrumented(Context, //, Body, Checked) :-
    !,
    (   Body = {Goal}
    ->  Checked = {Inner},
        instrumented(Context, 0, Goal, Inner)
    ;   Body =.. [Control|Parts],
        memberchk(Control, [',', ;, '|', ->, *->, \+])
    ->  maplist(instrumented(Context, //), Parts, Inner),
        Checked =.. [Control|Inner]
    ;   instrumented(Context, 2, Body, Checked)
    ).
instrumented(Context, Count, Closure, Checked) :-
    integer(Count),
    length(Extra, Count),
    extended(Closure, Extra, Goal),
    Context = context(Module, _, _),
    \+ is_own(Module, Goal),
    !,
    with_instrumented_arguments(Context, Goal, Whole),
    (   Count == 0
    ->  with_check(Context, Whole, Checked)
    ;   Whole =.. All,
        length(Added, Count),
        once(append(Parts, Added, All)),
        Inner =.. Parts,
        with_closure_check(Context, Goal, Inner, Checked)
    ).
instrumented(_, _, Term, Term).

is_own(Module, Goal) :-
    predicate_property(Module:Goal, implementation_module(Module)),
    module_property(Module, class(temporary)),
    functor(Goal, Name, Arity, _),
    \+ memberchk(Name/Arity, [calculate/2, epoch_days/4, known_value/2, number_member/2]).

with_instrumented_arguments(Context, Goal, Checked) :-
    Context = context(Module, _, _),
    (   compound(Goal),
        compound_name_arguments(Goal, Name, Arguments),
        argument_modes(Module, Goal, Modes)
    ->  maplist(instrumented(Context), Modes, Arguments, Inner),
        compound_name_arguments(Whole, Name, Inner),
        with_template_check(Context, Whole, Partial),
        with_definite_goals(Context, Partial, Checked)
    ;   Checked = Goal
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

with_template_check(context(_, Trust, _), Goal, Checked) :-
    Goal =.. [Name, Template|Arguments],
    (   Trust \== true,
        aggregation(Name),
        Template \== count
    ->  once(append(Before, [Inner, Result], Arguments)),
        test(template(Template), Test),
        followed(Inner, Test, Partial),
        append(Before, [Partial, Result], New),
        Checked =.. [Name, Template|New]
    ;   Checked = Goal
    ).

followed(Goal, Test, Both) :-
    (   nonvar(Goal),
        Goal = Variable^Inner
    ->  Both = Variable^Rest,
        followed(Inner, Test, Rest)
    ;   Both = (Goal, Test)
    ).

% Negation and findall/3 would silently treat an undefined answer as true.
with_definite_goals(context(Module, _, Delays), Goal, Checked) :-
    (   Delays == true,
        Goal =.. [Name|Arguments],
        two_valued(Name, Modes),
        maplist(made_definite(Module), Modes, Arguments, Inner)
    ->  Checked =.. [Name|Inner]
    ;   Checked = Goal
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
    ;   Definite = symrules_assertions:definite(Module:Goal)
    ).

with_check(context(Module, Trust, _), Goal, Checked) :-
    (   delays(Goal)
    ->  Checked = symrules_assertions:settled(Module:Goal)
    ;   Trust \== true,
        needs(Goal, Check),
        \+ ( ground(Check), catch(check(Check), format(_, _), fail) )
    ->  test(Check, Test),
        Checked = (Test, Goal)
    ;   Checked = Goal
    ).

with_closure_check(context(Module, Trust, _), Goal, Closure, Checked) :-
    (   Trust \== true,
        needs(Goal, _)
    ->  Checked = symrules_assertions:checked(Module:Closure)
    ;   Checked = Closure
    ).

% Nearly always the variables hold numbers, and testing for that costs no call.
test(Check, Test) :-
    (   ( Check = expression(_) ; Check = template(_) ),
        catch(check(Check), format(_, _), fail),
        term_variables(Check, [First|Others])
    ->  foldl(and_number, Others, number(First), Numbers),
        Test = ( Numbers -> true ; symrules_assertions:check(Check) )
    ;   Test = symrules_assertions:check(Check)
    ).

and_number(Variable, Tests, (number(Variable), Tests)).

%!  uninstrumented(+Checked, -Goal) is det.
%
%   Goal is Checked as its author wrote it.

uninstrumented(Checked, Goal) :-
    mapsubterms(without_check, Checked, Goal).

without_check((Test, Goal), Plain), is_check(Test) =>
    uninstrumented(Goal, Plain).
without_check((Goal, Test), Plain), is_check(Test) =>
    uninstrumented(Goal, Plain).
without_check(symrules_assertions:Wrapper, Plain), arg(1, Wrapper, _:Goal) =>
    uninstrumented(Goal, Plain).
without_check(_, _) =>
    fail.

%!  is_check(+Goal) is semidet.
%
%   Goal was put in here, and is not the user's.

is_check(( _ -> true ; symrules_assertions:check(_) )) => true.
is_check(symrules_assertions:check(_)) => true.
is_check(_) => fail.

%!  check_early(+Module, +Clause) is det.
%
%   Throw now if the text of Clause shows that a check cannot pass.

check_early(Module, Clause) :-
    \+ \+ ( instrumented_clause(context(Module, false, false), Clause, Checked),
            rule_body(Clause, Body, _, _),
            term_singletons(Clause, Unbound),
            apply_equations(Body),
            term_variables(Clause, Variables),
            maplist(assume_bound(Unbound), Variables),
            forall(( acyclic_term(Checked),
                     sub_term(Test, Checked),
                     is_check(Test)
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
