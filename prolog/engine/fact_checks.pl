/* What an exported file needs to read facts as people wrote them. It is copied like joins.pl.

symrules_relation(Name/Arity, Least, Matched) asks for at least Least clauses,
and lists the arguments that rules match as keys. symrules_constant/1 gives
the values that rules name. */

:- dynamic symrules_checked/1, symrules_spelling/2, symrules_constant/1.

%!  symrules_check_facts is det.
%
%   Throw unless each relation is there and each key has one spelling. The
%   facts are looked through again only if they have changed.

symrules_check_facts :-
    findall(Version,
            ( symrules_relation(Relation, Least, _), symrules_version(Relation, Least, Version) ),
            Versions),
    (   symrules_checked(Versions)
    ->  true
    ;   with_mutex(symrules_facts, symrules_note_spellings(Versions))
    ).

symrules_version(Name/Arity, Least, Version) :-
    functor(Head, Name, Arity),
    (   current_predicate(Name/Arity),
        \+ predicate_property(Head, built_in),
        predicate_property(Head, number_of_clauses(Count)),
        Count >= Least
    ->  predicate_property(Head, last_modified_generation(Version))
    ;   Hint = 'load its facts after this file, or export the model with --related',
        throw(error(existence_error(relation, Name/Arity), context(_, Hint)))
    ).

symrules_note_spellings(Versions) :-
    symrules_checked(Versions),
    !.
symrules_note_spellings(Versions) :-
    retractall(symrules_checked(_)),
    retractall(symrules_spelling(_, _)),
    forall(symrules_constant(Constant), symrules_note_spelling(Constant)),
    forall(( symrules_relation(Name/Arity, _, Matched),
             functor(Head, Name, Arity),
             member(Position, Matched),
             call(Head),
             arg(Position, Head, Cell)
           ),
           symrules_note_spelling(Cell)),
    assertz(symrules_checked(Versions)).

symrules_note_spelling(Cell) :-
    (   ( \+ symrules_known(Cell) ; symrules_spelling(_, Cell) )
    ->  true
    ;   (   compound(Cell)
        ->  format(atom(Text), '~q', [Cell]),
            forall(symrules_part(Cell, Part), symrules_note_spelling(Part))
        ;   format(atom(Text), '~w', [Cell])
        ),
        symrules_category_key(Text, Key),
        (   symrules_spelling(Key, Other)
        ->  Hint = 'these are one key to symrules; spell them alike, or export with --related',
            throw(error(domain_error(one_spelling, [Other, Cell]), context(_, Hint)))
        ;   assertz(symrules_spelling(Key, Cell))
        )
    ).

symrules_part(Term, Part) :-
    (   is_list(Term)
    ->  member(Part, Term)
    ;   arg(_, Term, Part)
    ).

%!  symrules_days(?Cell, ?Days) is semidet.
%
%   Days is the date in Cell, once that is bound: '2024-03-01', date(2024, 3, 1) or a number.

symrules_days(Cell, Days) :-
    freeze(Cell, symrules_cell_days(Cell, Days)).

symrules_cell_days(Cell, Days) :-
    (   ( atom(Cell) ; string(Cell) )
    ->  (   split_string(Cell, "-T :", "", Parts),
            maplist(number_string, [Year, Month, Day|Time], Parts),
            append(Time, [0, 0, 0], [Hour, Minute, Second|_])
        ->  known_value(date(Year, Month, Day), Whole),
            Milliseconds is round(((Hour * 60 + Minute) * 60 + Second) * 1000),
            Exact is (Whole * 86400000 + Milliseconds) / 86400000
        ;   throw(error(type_error(date, Cell), _))
        )
    ;   known_value(Cell, Exact)
    ),
    symrules_as_in_row(Exact, Days).
