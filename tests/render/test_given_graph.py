import pytest

from probalg import cpdag, derive, is_imap, orient, skeleton

CHAIN = "A -> B -> C"


@pytest.mark.parametrize("call", [cpdag, skeleton])
@pytest.mark.parametrize("detail", ["brief", "normal"])
def test_a_page_shows_the_given_graph_once_beside_the_answer(call, detail):
    assert call(CHAIN).html(detail=detail).count("<svg") == 2


def test_a_picture_has_one_title():
    assert "The given graph: A → B; B → C." in str(cpdag(CHAIN))
    assert "The candidate: A → B; C." in str(is_imap("A -> B; C", CHAIN))
    assert "The given graph:" in cpdag(CHAIN).latex()
    assert "<p>The given graph:</p>" in cpdag(CHAIN).html()


def test_an_empty_text_tells_no_arrow():
    assert orient("A -> B -- C", "") == {"A -> B", "B -> C"}


def test_a_prime_is_not_raised_twice():
    page = derive("P(A | B)", using="P(B | A), P(A)").html()
    assert "′</mo></mrow>" in page
    assert "′</mo></msup>" not in page
