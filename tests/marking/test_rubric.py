import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.course.rubric import (
    Item,
    Rubric,
    scheme_in,
    successors,
    with_scheme,
    without_scheme,
)
from kmeans_lib.errors import InputError

SCHEME = """It falls. See
- [1] Lloyd, 1982.

### Rubric:
Be kind.

* [1] Says that it
  never rises.
* [1,5] Explains $x - y$.
  - Not if only asserted.
  > Nor this.

* [−0.5] Confuses two things.
* [+1] Gives a proof.

Accept their own figures."""


def test_a_scheme_is_an_answer_items_and_advice():
    rubric = Rubric.parse(SCHEME, 5)
    assert rubric.answer == "It falls. See\n- [1] Lloyd, 1982."
    assert rubric.advice == "Be kind.\n\nAccept their own figures."
    assert rubric.items == (
        Item("Says that it never rises.", 1),
        Item("Explains $x - y$.", 1.5, note="Not if only asserted.\nNor this."),
        Item("Confuses two things.", -0.5, signed=True),
        Item("Gives a proof.", 1, signed=True),
    )


def test_a_heading_ends_the_list():
    assert (
        Rubric.parse("Rubric\n- [1] Says why.\n### END SOLUTION", 1).items[0].words == "Says why."
    )


def test_items_are_scaled_to_the_points_and_the_score_stays_within_them():
    rubric = Rubric.parse(SCHEME, 5)
    first, second, deduction, proof = (item.words for item in rubric.items)
    assert [rubric.marks(item) for item in rubric.items] == [2, 3, -1, 2]
    assert rubric.score([second, deduction]) == 2
    assert rubric.score([first, second, proof]) == 5
    assert rubric.score([deduction]) == 0


def test_deductions_alone_start_from_full_marks():
    rubric = Rubric.parse("Rubric\n- [-1] Slow.\n- [0] Neat.", 4)
    assert (rubric.score([]), rubric.score(["Slow."])) == (4, 3)


@pytest.mark.parametrize("heading", ["**Marking scheme**", "**Rubric**"])
def test_prose_stays_prose(heading):
    scheme = f"{heading}\n\n- 4 marks: the groups (2); counts (2).\n- 1: a split digit."
    assert Rubric.parse(scheme, 5) == Rubric(5, scheme)


@pytest.mark.parametrize("line, cause", [("- Clear.", "needs marks"), ("- [2] Right.", "twice")])
def test_a_slip_in_the_list_is_named(line, cause):
    with pytest.raises(InputError, match=cause):
        Rubric.parse(f"Rubric\n- [1] Right.\n{line}", 2)


def test_a_code_cell_holds_its_scheme_in_comments():
    code = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
    scheme = str(Rubric.parse(SCHEME, 5))
    cell = with_scheme(with_scheme(code, "older"), scheme)
    compile(cell, "cell", "exec")
    assert cell.endswith("    ### END MARK SCHEME\n    ### END SOLUTION")
    assert (scheme_in(cell), without_scheme(cell)) == (scheme, code)


def test_an_item_is_followed_only_where_that_is_certain():
    old = "Says that the SSE never rises.", "Right for K = 3.", "Right for K = 4.", "Neat."
    new = "Correct for K = 4.", "Right for k=3 or 4.", "Says that the SSE can never rise.", "Neat."
    assert successors(old, new) == {old[0]: new[2], "Neat.": "Neat."}
    assert successors(old[1:3], ("Right for K = 5.",)) == {}


PIECES = ["Rubric\n", "\n", "\n- ", "\n  - ", "[1] ", "[-2.5] ", "[+0] ", "[", "a", "b ", ">", " "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=20).map("".join))
def test_any_text_is_refused_or_survives_being_written_back(text):
    try:
        rubric = Rubric.parse(f"Rubric\n- [1] First.{text}", 3)
    except InputError:
        return
    assert Rubric.parse(str(rubric), 3).items == rubric.items
    assert rubric.score([item.words for item in rubric.items if item.is_expected]) == 3
