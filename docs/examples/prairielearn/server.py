from probalg import Question

MODEL = "B -> A <- E; A -> J; A -> M"
QUESTION = Question("P(B | J, M)", MODEL, using="tables", credit={"missing-normalizer": 0.5})


def generate(data):
    data["params"].update(model=MODEL, prompt=QUESTION.prompt)
    data["correct_answers"]["formula"] = QUESTION.answer


def parse(data):
    """A format error costs no attempt, which also suits an answer that needs a person."""
    answer = data["raw_submitted_answers"].get("answer")
    result = QUESTION.grade(answer)
    if result.status in ("invalid", "undecided"):
        # A format error is shown as HTML, so the student's own text goes through the template.
        data["format_errors"]["answer"] = "This answer was not marked."
        data["feedback"]["answer"] = result.feedback


def grade(data):
    result = QUESTION.grade(data["raw_submitted_answers"]["answer"])
    data["partial_scores"]["answer"] = {"score": result.score, "weight": 1}
    data["score"] = result.score
    data["feedback"]["answer"] = result.feedback
