from edgewise.views.comparison import change, groups, overview
from edgewise.views.declarations import NoQuestion, View
from edgewise.views.evidence.edge import Pair

VIEWS = (
    View("comparison", NoQuestion, overview.Comparison, overview.comparison, overview.offline),
    View("change", Pair, change.Change, change.change, change.offline),
    View("groups", groups.GroupsQuestion, groups.Groups, groups.groups, groups.offline),
)
