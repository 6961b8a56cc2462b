from edgewise.views.comparison import batches, change, groups, overview, pooling
from edgewise.views.declarations import NoQuestion, View
from edgewise.views.evidence.edge import Pair

VIEWS = (
    View("comparison", NoQuestion, overview.Comparison, overview.comparison, overview.offline),
    View("pooling", NoQuestion, pooling.Pooling, pooling.pooling, overview.offline),
    View("change", change.ChangeQuestion, change.Change, change.change, change.offline),
    View("groups", NoQuestion, groups.Groups, groups.groups, groups.offline),
    View("batches", Pair, batches.Batches, batches.batches, batches.offline),
)
