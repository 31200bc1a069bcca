"""Whether two expressions are equal, by whichever of evaluation and proof can say."""

from sympy import Expr

from probalg import semantics
from probalg.model.assumptions import Assumptions
from probalg.tactics.prove import is_provable, proof
from probalg.tactics.sanity import check_defined


def decided(left: Expr, right: Expr, assumptions: Assumptions) -> bool | None:
    """Under statements, evaluation can only refute, so True needs a proof."""
    if not assumptions.is_graphical and not assumptions.template:
        for side in (left, right):
            check_defined(side, assumptions)
        # A search for a counterexample that is not there takes longer than most proofs.
        if is_provable(left, right, assumptions, thorough=False):
            return True
    if (holds := semantics.equal(left, right, assumptions)) is not None:
        return holds
    if assumptions.template:
        return True if proof(left, right, assumptions) else None
    return is_provable(left, right, assumptions, thorough=True) or None
