from edgewise.views.causal import pathway
from edgewise.views.declarations import NoQuestion, View

VIEWS = (View("pathway", NoQuestion, pathway.Pathway, pathway.pathway, pathway.offline),)
