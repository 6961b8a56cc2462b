"""Finds columns that were pasted from one sample into another."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.study.checks import Findings, check
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.plan.group import Group
from edgewise.study.plan.plan import Plan

FIRST_ROWS = 30
FEWEST_DISTINCT = 12
# In standard deviations.
ROUNDING = 0.02
COMPARED_ROWS = 2_000
# In standard errors: a link that is surely there, and the most that chance gives.
SURELY_LINKED, BY_CHANCE = 8, 4


def drop_copied_samples(plan: Plan) -> Findings[Plan]:
    """Leave out a sample that repeats another, or whose pasted columns have lost their links.

    Pasted values belong to other cells, so they are independent of the sample's other markers.
    Where they are so in both samples, nothing tells the original from the copy, and the copy
    hides no link: both stay, with a warning.
    """
    groups, markers, recipe = plan.groups, plan.panel.markers, plan.recipe
    dropped: set[Group] = set()
    for (first, second), places in _shared_columns(groups, markers).items():
        if first in dropped or second in dropped:
            continue
        whole = len(places) == len(markers)
        names = "every marker" if whole else listing(markers[at].name for at in places)
        text = (
            f"The values of {names} in {second.name} are the same as in {first.name}, cell for "
            "cell: they were copied from one sample to the other."
        )
        copy = second if whole else _unlinked(first, second, markers, places)
        if copy and not recipe.keep_copies:
            dropped.add(copy)
            because = "" if whole else ", as there they are unrelated to the other markers"
            remedy = {"Keep both": recipe.changed(keep_copies=True)}
            yield check(
                "copied-sample", "warning", text, f"{copy.name} was left out{because}.", remedy
            )
            continue
        remedies = {
            f"Leave out {group.name}": recipe.changed(skip=[*recipe.skip, group.name])
            for group in (second, first)
        }
        if not whole:
            text += " In at least one of the two they belong to other cells."
            keys = [markers[at].key for at in places]
            remedies[f"Leave out {names}"] = recipe.with_role("ignore", keys)
        yield check("copied-sample", "warning", text, remedies=remedies)
    return replace(plan, groups=[group for group in groups if group not in dropped])


def _head(group: Group, markers: list[StudyColumn], rows: int) -> Array:
    positions = [column.positions[group.table] for column in markers]
    return group.table.numbers(positions, group.at(slice(0, min(rows, group.count))))


def _shared_columns(
    groups: list[Group], markers: list[StudyColumn]
) -> dict[tuple[Group, Group], list[int]]:
    owners: dict[tuple[int, bytes], Group] = {}
    shared = defaultdict(list)
    shapes: dict[bytes, tuple[Group, Array]] = {}
    for group in groups if len(groups) > 1 else ():
        head = _head(group, markers, FIRST_ROWS).clip(-1e38, 1e38).astype(np.float32)
        varied = (np.diff(np.sort(head, axis=0), axis=0) > 0).sum(axis=0) >= FEWEST_DISTINCT
        for at in np.flatnonzero(varied).tolist():
            owner = owners.setdefault((at, head[:, at].tobytes()), group)
            if owner is not group:
                shared[owner, group].append(at)
        if not varied.any():
            continue
        # An export of the same cells is rounded, but has its brightest ones in the same rows.
        shape = np.nan_to_num(head[:, varied]).argmax(axis=0).tobytes()
        owner, original = shapes.setdefault(shape, (group, head))
        if owner is not group and _alike(original, head):
            shared[owner, group] = list(range(len(markers)))
    return shared


def _alike(first: Array, second: Array) -> bool:
    if first.shape != second.shape:
        return False
    first, second = np.nan_to_num(first), np.nan_to_num(second)
    return bool((np.abs(first - second) <= ROUNDING * first.std(axis=0, dtype=float)).all())


def _unlinked(
    first: Group, second: Group, markers: list[StudyColumn], places: list[int]
) -> Group | None:
    """The sample in which the shared columns lack the links that they have in the other."""
    others = [at for at in range(len(markers)) if at not in places]
    strongest = {}
    for group in (first, second):
        values = pd.DataFrame(_head(group, markers, COMPARED_ROWS))
        links = values.rank().corr().iloc[places, others].abs().max(axis=None)
        strongest[group] = links * np.sqrt(len(values))
    copy, original = sorted(strongest, key=strongest.__getitem__)
    return copy if strongest[copy] < BY_CHANCE and strongest[original] > SURELY_LINKED else None
