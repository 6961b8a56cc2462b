from pydantic import Field

from edgewise.analysis.cells import CheckedCells
from edgewise.core.schema import Schema
from edgewise.results.estimate import Thresholds
from edgewise.results.network import Network
from edgewise.views.declarations import View
from edgewise.views.trust.checks import TrustCheck
from edgewise.views.trust.convergence import check_convergence
from edgewise.views.trust.curvature import check_curvature
from edgewise.views.trust.noise import check_noise
from edgewise.views.trust.populations import check_populations
from edgewise.views.trust.prior import check_prior
from edgewise.views.trust.replicates import REPLICATES, models_for, usual_sizes
from edgewise.views.trust.sensitivity import SENSITIVITY
from edgewise.views.trust.shapes import check_shapes
from edgewise.views.trust.thresholds import check_threshold


class ReplicateModel(Schema):
    name: str
    title: str
    compiles: bool


class Trust(Schema):
    checks: list[TrustCheck]
    links: int = Field(description="How many are shown at these thresholds, and were checked")
    replicate_sizes: list[int] = Field(description="The replicate study's default sizes")
    replicate_models: list[ReplicateModel] = Field(description="Empty where it does not apply")
    stored_cells: int
    row_noun: str


def trust(network: Network, at: Thresholds) -> Trust:
    table = network.table(at)
    cells = CheckedCells.of(network, table.pairs[table.lines])
    mixture = check_populations(network, cells)
    checks = [
        check_convergence(network),
        _beside(mixture, check_shapes(network, cells)),
        check_curvature(network, cells),
        mixture,
        check_noise(network, cells.links),
        check_prior(network, at),
        check_threshold(network, at),
    ]
    return Trust(
        checks=[check for check in checks if check],
        links=len(cells.links),
        replicate_sizes=usual_sizes(network),
        replicate_models=[
            ReplicateModel(name=model.name, title=model.title, compiles=model.uses_pymc)
            for model in models_for(network)
        ],
        stored_cells=len(network.prepared.cells.values),
        row_noun=network.prepared.row_noun,
    )


def _beside(mixture: TrustCheck | None, shapes: TrustCheck) -> TrustCheck:
    """Two peaks can pass for a bell curve, and the finer check has the last word."""
    if not (mixture and mixture.verdict == "caution" and shapes.verdict == "good"):
        return shapes
    answer = f"Apart from the two peaks found under “{mixture.question}”, nothing is left to mend."
    return shapes.model_copy(update={"verdict": "neutral", "answer": answer})


VIEWS = (View("trust", Thresholds, Trust, trust, lambda _: [Thresholds()]),)
ANALYSES = (SENSITIVITY, REPLICATES)
