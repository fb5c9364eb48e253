concept(southern).

south('Biscoe').

southern(Case) :-
    value(Case, island, Island),
    south(Island).
