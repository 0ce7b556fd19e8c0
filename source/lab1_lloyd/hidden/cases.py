"""More cases for each concern of checks.py, under the same name. Only marking runs them."""

import numpy as np

from kmeans_course.hidden import solutions
from kmeans_lib.checks import FIRST_FAILURE, Check, chebyshev, close, euclidean, manhattan, points

import inputs
from checks_common import INTEGERS, RNG, as_integers, newly
from checks_kmeans import empties_late


def distance_euclidean_values(c: Check) -> None:
    right = solutions().distance_euclidean
    for case in inputs.pairs():
        c.call(*case).gives(right(*case))


def distance_euclidean_inputs(c: Check) -> None:
    as_integers(c, inputs.pixel_pair())


def distance_manhattan_values(c: Check) -> None:
    right = solutions().distance_manhattan
    for case in inputs.pairs():
        c.call(*case).gives(right(*case))


def distance_manhattan_inputs(c: Check) -> None:
    as_integers(c, inputs.pixel_pair())


def iteration_one_step(c: Check) -> None:
    right = solutions().iteration_one
    for case in *inputs.clouds(), *inputs.ZERO_MEANS:
        c.call(*case, euclidean).gives(right(*case, euclidean))


def iteration_one_empty(c: Check) -> None:
    right = solutions().iteration_one
    for case in inputs.with_empty_clusters():
        c.call(*case, euclidean).gives(right(*case, euclidean))


def iteration_one_ties(c: Check) -> None:
    right = solutions().iteration_one
    for case in inputs.with_one_tie():
        # Reversing the means sends the tied point the other way.
        c.call(*case, manhattan).gives(
            right(*case, manhattan), right(case[0], case[1][::-1], manhattan)[::-1]
        )
    # Equal means leave one cluster empty, which is another concern.
    if close(c.call(points(0), points(0, 9), euclidean).value, [[0], [9]]):
        c.call(points(5), points(1, 1), euclidean).gives(
            [[5], [1]],
            [[1], [5]],
            mistakes=newly(
                "This fails only when two centres are equal. Are clusters kept apart by number?"
            ),
        )


def iteration_one_distance(c: Check) -> None:
    right = solutions().iteration_one
    for case in inputs.with_distances(inputs.clouds()):
        c.call(*case).gives(right(*case))


def iteration_one_inputs(c: Check) -> None:
    as_integers(c, (*inputs.pixels(), euclidean))


def hasconverged_moves(c: Check) -> None:
    right = solutions().hasconverged
    for case in inputs.moves(small=0.09, large=0.33):
        c.call(*case, 0.1).gives(right(*case, 0.1))


def hasconverged_epsilon(c: Check) -> None:
    right = solutions().hasconverged
    for case in inputs.moves_near_a_limit():
        c.call(*case).gives(
            right(*case),
            mistakes=newly(
                "This fails for a move very near to epsilon. Do you round, or allow extra slack?"
            ),
        )


def hasconverged_inputs(c: Check) -> None:
    as_integers(c, *((*case, 3) for case in inputs.whole_moves()))


def iteration_many_history(c: Check) -> None:
    right = solutions().iteration_many
    for case in inputs.with_distances([*inputs.clouds(), *inputs.with_empty_clusters()]):
        c.call(*case, 50, 0.1).gives(right(*case, 50, 0.1))


def iteration_many_maxiter(c: Check) -> None:
    right = solutions().iteration_many
    for limit in 2, 6:
        c.call(*inputs.slow_run(), euclidean, limit, 0.1).gives(
            right(*inputs.slow_run(), euclidean, limit, 0.1)
        )


def iteration_many_epsilon(c: Check) -> None:
    right = solutions().iteration_many
    for case in (
        (*inputs.slow_run(), euclidean, 50, 0.8),
        (*inputs.slow_run(0.01), euclidean, 50, 0),
        (points((3, 4)), points((0, 0)), chebyshev, 9, 4.5),
    ):
        c.call(*case).gives(right(*case))


def iteration_many_inputs(c: Check) -> None:
    as_integers(c, (*inputs.pixels(), euclidean, 50))


def performance_SSE_sum(c: Check) -> None:
    right = solutions().performance_SSE
    for case in inputs.clouds():
        c.call(*case, euclidean).gives(right(*case, euclidean))


def performance_SSE_distance(c: Check) -> None:
    right = solutions().performance_SSE
    for case in inputs.with_distances(inputs.clouds()):
        c.call(*case).gives(right(*case))


def performance_SSE_edges(c: Check) -> None:
    right = solutions().performance_SSE
    for case in *inputs.with_empty_clusters(), *inputs.with_one_tie():
        c.call(*case, euclidean).gives(right(*case, euclidean))


def performance_SSE_inputs(c: Check) -> None:
    as_integers(c, (*inputs.pixels(), euclidean))


def initialization_kmeansplusplus_chances(c: Check) -> None:
    c.repeat(200, inputs.one_far_point(), euclidean, 2, RNG).follows(
        {True: 0.7, False: 0.3},
        lambda got: np.min(got) < 0,
        mistakes=newly(
            "A far point is chosen too often or too seldom. "
            "Is each centre a single draw, "
            "with the distance squared exactly once as its weight?"
        ),
    )
    for case in inputs.SEEDINGS:
        c.repeat(150, *case, RNG).follows(inputs.seeding_chances(*case), inputs.unordered)


def initialization_kmeansplusplus_repeats(c: Check) -> None:
    for times, case in inputs.REPEATED_SEEDINGS:
        c.repeat(times, *case, RNG).follows(inputs.seeding_chances(*case), inputs.unordered)


def initialization_kmeansplusplus_distance(c: Check) -> None:
    c.repeat(30, inputs.THREE_FLOORS, inputs.mostly_height, 3, RNG).each(
        lambda got: sorted(z for x, y, z in got) == [0, 1, 2], "one centre at each height"
    )


def initialization_kmeansplusplus_inputs(c: Check) -> None:
    X, _ = inputs.pixels()
    thrice = np.vstack([X] * 3)  # A row that is drawn again is another concern.
    for dtype in float, *INTEGERS:
        c.call(X.astype(dtype), euclidean, 3, RNG).satisfies(
            inputs.rows_of(thrice, 3), "three of the rows"
        ).keeps_arguments()


def kmeans_init_sample(c: Check) -> None:
    for case, _ in inputs.clouds():
        for count in 1, min(len(case), 7):
            c.call(case, count, "sample", RNG).satisfies(
                inputs.rows_of(case, count), "different rows of X"
            )


def kmeans_init_box(c: Check) -> None:
    for case, _ in *inputs.clouds(), (points((1, 7, -2), (4, 7, -9)), None):
        c.repeat(5, case, 2, "range", RNG).each(inputs.in_box_of(case, 2), "two centres in the box")


def kmeans_init_uniform(c: Check) -> None:
    c.call(inputs.LOPSIDED, len(inputs.LOPSIDED), "range", RNG).satisfies(
        inputs.fills_box_of(inputs.LOPSIDED), "centres spread evenly over the box"
    )


def kmeans_init_inputs(c: Check) -> None:
    X, _ = inputs.pixels()
    for dtype in float, *INTEGERS:
        c.call(X[:, :1].astype(dtype), 4, "range", RNG).satisfies(
            inputs.in_box_of(X[:, :1], 4), "four centres in the box"
        ).keeps_arguments()
        c.call(X.astype(dtype), 1, "sample", RNG).satisfies(
            inputs.rows_of(X, 1), "a row of X"
        ).keeps_arguments()


def compute_distance_l1(c: Check) -> None:
    right = solutions().compute_distance
    for case in inputs.pairs():
        c.call(*case, "L1").gives(right(*case, "L1"))


def compute_distance_l2(c: Check) -> None:
    right = solutions().compute_distance
    for case in inputs.pairs():
        c.call(*case, "L2").gives(right(*case, "L2"))


def compute_distance_linf(c: Check) -> None:
    right = solutions().compute_distance
    for case in inputs.pairs():
        c.call(*case, "LInf").gives(right(*case, "LInf"))


def compute_distance_inputs(c: Check) -> None:
    as_integers(c, *inputs.with_metrics([inputs.pixel_pair()]))


def distance_to_centroids_table(c: Check) -> None:
    right = solutions().distance_to_centroids
    for case in inputs.clouds(fewest=2):
        c.call(*case, "L2").gives(right(*case, "L2"))


def distance_to_centroids_metrics(c: Check) -> None:
    right = solutions().distance_to_centroids
    for case in inputs.with_metrics(inputs.clouds(fewest=2), ("L1", "LInf")):
        c.call(*case).gives(right(*case))


def distance_to_centroids_edges(c: Check) -> None:
    right = solutions().distance_to_centroids
    for case in inputs.clouds():
        c.call(*case, "L2").gives(right(*case, "L2"))
        c.call(case[0], case[0], "L2").gives(
            right(case[0], case[0], "L2"),
            mistakes={
                "A point's distance to itself is NaN. "
                "Can rounding make the number under your root negative?": lambda got: np.isnan(
                    np.diag(got)
                ).any()
            },
        )


def distance_to_centroids_speed(c: Check) -> None:
    right = solutions().distance_to_centroids
    for X, centres, question in inputs.crowds():
        c.call(X, centres, "L2").gives(right(X, centres, "L2"), mistakes=newly(question))


def distance_to_centroids_inputs(c: Check) -> None:
    X, centres = inputs.pixels()
    as_integers(c, *inputs.with_metrics([(X, centres)]), (X, centres + 0.5, "L2"))


def assign_clusters_nearest(c: Check) -> None:
    right = solutions().assign_clusters
    for case in inputs.tables(tied=False):
        c.call(case).gives(right(case))


def assign_clusters_ties(c: Check) -> None:
    right = solutions().assign_clusters
    for case in inputs.tables(tied=True):
        c.call(case).gives(right(case))


def assign_clusters_speed(c: Check) -> None:
    for X, centres, question in inputs.crowds():
        table = solutions().distance_to_centroids(X, centres, "L2")
        c.call(table).gives(table.argmin(axis=1), mistakes=newly(question))


def assign_clusters_inputs(c: Check) -> None:
    as_integers(c, (inputs.pixels()[0],))


def check_convergence_counter(c: Check) -> None:
    right = solutions().check_convergence
    for case in inputs.counters():
        c.call(*case).gives(right(*case))


def check_convergence_tolerance(c: Check) -> None:
    right = solutions().check_convergence
    for *case, limit in (
        *inputs.moves_near_a_limit(),
        *((*pair, 0.1) for pair in inputs.moves(0.09, 0.33)),
    ):
        c.call(*case, 5, 0, 100, 10, limit).gives(right(*case, 5, 0, 100, 10, limit))


def check_convergence_limits(c: Check) -> None:
    right = solutions().check_convergence
    for case in inputs.limits():
        c.call(*case).gives(
            right(*case),
            mistakes=newly(
                "This fails only for other limits. Do you use the ones that you are given?"
            ),
        )


def check_convergence_inputs(c: Check) -> None:
    as_integers(c, *((*case, 5, 0, 100, 10, 3) for case in inputs.whole_moves()))


def kmeans_run(c: Check) -> None:
    for case in *inputs.clouds(), *inputs.ZERO_MEANS:
        c.call(case[0], len(case[1]), case[1], "L2", 100, RNG).satisfies(
            inputs.ends_as_run(*case), "the end of the run from this start"
        )


def kmeans_metric(c: Check) -> None:
    for *case, metric in inputs.with_metrics(inputs.clouds(), ("L1", "LInf")):
        c.call(case[0], len(case[1]), case[1], metric, 100, RNG).satisfies(
            inputs.ends_as_run(*case, metric), "the end of the run under this metric"
        )


def kmeans_ties(c: Check) -> None:
    X, start = points((0, 0), (0, 1), (0, -1), (4, 0), (8, 0)), points((0, 0), (8, 0))
    c.call(X, 2, start, "L2", 100, RNG).satisfies(
        inputs.ends_as_run(X, start), "a run in which the tied point joins the smaller cluster"
    )


def kmeans_start(c: Check) -> None:
    for case in inputs.clouds():
        c.call(case[0], len(case[1]), init=case[1]).satisfies(
            inputs.ends_as_run(*case), "the end of an L2 run from this start"
        )
    # Of two clusters neither can empty, so no draw brings restarts into this concern.
    c.repeat(3, inputs.ISLANDS, 2).each(
        inputs.is_run(inputs.ISLANDS, inputs.rows_of(inputs.ISLANDS, 2)),
        "a run from two of the rows",
    )


def kmeans_stopping(c: Check) -> None:
    for limit in 5, 14:
        c.call(inputs.slow_run()[0], 4, inputs.slow_run()[1], "L2", limit, RNG).satisfies(
            inputs.ends_as_run(*inputs.slow_run(), max_iter=limit), "a run that ends near max_iter"
        )
    # At this scale the eleventh step is stable and the twelfth is not.
    case = inputs.slow_run(3.5e-4)
    c.call(case[0], 4, case[1], "L2", 100, RNG).satisfies(
        inputs.ends_as_run(*case),
        "a run that outlasts a pause",
        mistakes=newly(
            "A run that pauses and then moves on was stopped at the pause. "
            "Do you count only stable iterations in a row?"
        ),
    )
    c.call(inputs.slow_run()[0], 4, inputs.slow_run()[1]).satisfies(
        inputs.ends_as_run(*inputs.slow_run()), "a run that settles within the default max_iter"
    ).satisfies(
        lambda got: 15 <= got[3] <= 35,
        "roughly the number of iterations",
        mistakes=newly(
            "n_iter is far from the number of iterations. Do you return the count for this run?"
        ),
    )


def kmeans_restart(c: Check) -> None:
    case = inputs.clouds()[-1]
    c.call(case[0], len(case[1]), case[1], "L2", 100, RNG).satisfies(
        inputs.ends_as_run(*case), "an ordinary run"
    )
    # A wrong metric is another concern, so restart under L1 only if L1 works.
    usual = c.call(case[0], len(case[1]), case[1], "L1", 100, RNG).value
    metric = "L1" if usual and inputs.ends_as_run(*case, "L1")(usual) else "L2"
    for case in inputs.with_empty_clusters():
        c.call(case[0], len(case[1]), case[1], metric, 100, RNG).satisfies(
            inputs.is_run(case[0], inputs.rows_of(case[0], len(case[1])), metric),
            "a whole run from a new sample",
            mistakes=newly(
                "After a restart, the result is not the run that its initial_centroids give. "
                "Can any cluster's emptying cause a restart, "
                "and does the new run keep the metric?"
            ),
        )
    case = empties_late()
    c.repeat(3, case[0], len(case[1]), case[1], "L2", 9, RNG).each(
        inputs.is_run(case[0], inputs.rows_of(case[0], len(case[1])), max_iter=9),
        "a whole run from a new sample",
        mistakes=newly(
            "After a late restart the new run is not given its max_iter iterations. "
            "Do the counters go back to 0, and does the limit stay?"
        ),
    )
    c.repeat(40, inputs.NARROW_BOX, 2, "range", "L2", 2, RNG).each(
        inputs.is_run(inputs.NARROW_BOX, inputs.in_box_of(inputs.NARROW_BOX, 2), max_iter=2),
        "a run from a range start",
        mistakes={
            "Restarts go wrong when init is 'range'. Do you allow 100 restarts? "
            "Is each new start drawn by the same init, and returned?": FIRST_FAILURE,
        },
    )


def kmeans_give_up(c: Check) -> None:
    c.call(inputs.ISLANDS, 3, inputs.ISLANDS[:3], "L2", 100, RNG).satisfies(
        inputs.ends_as_run(inputs.ISLANDS, inputs.ISLANDS[:3]), "an ordinary run"
    )


def kmeans_speed(c: Check) -> None:
    for X, start, question in inputs.crowds():
        c.call(X, len(start), start, "L2", 100, RNG).satisfies(
            inputs.ends_as_run(X, start),
            "the end of the run from this start",
            mistakes=newly(question),
        )


def kmeans_inputs(c: Check) -> None:
    X, start = inputs.pixels()
    as_integers(c, (X, 3, start, "L2", 100, RNG))
    c.call(X, 1, "sample", "L2", 1, RNG).keeps_arguments()
