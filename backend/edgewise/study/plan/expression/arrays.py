"""Labels, filters and averages the arrays of an expression matrix."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.study.checks import Findings, check
from edgewise.study.detect.file_names import skips
from edgewise.study.detect.headers import fold
from edgewise.study.detect.sample_sheet import SheetIndex
from edgewise.study.detect.vocabulary import label_role
from edgewise.study.plan.expression.matrix import Expression
from edgewise.study.plan.selection import matching_levels
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study

_REPLICATE_NUMBER = re.compile(r"(?:[ _.-]+(?:r|rep|replicate)?|rep)[ _.-]*\d+$", re.I)


def with_sheet(study: Study, matrix: Expression) -> Findings[Expression]:
    if study.reading.samples is None:
        return matrix
    sheet, arrays = SheetIndex(study.reading.samples), matrix.arrays
    rows = [sheet.row(names) for names in zip(arrays["array"], arrays["file"], strict=True)]
    if unlisted := [name for name, row in zip(arrays["array"], rows, strict=True) if row is None]:
        yield check(
            "unlisted-sample", "warning", f"{sheet.name} has no row for {listing(unlisted, 3)}."
        )
    listed = pd.DataFrame([row or {} for row in rows], index=arrays.index)
    new = listed.drop(columns=arrays.columns, errors="ignore").fillna("")
    return replace(matrix, arrays=pd.concat([arrays, new], axis=1))


def filtered(matrix: Expression, recipe: Recipe) -> Findings[Expression]:
    arrays = matrix.arrays
    kept = np.array([not skips(recipe, name) for name in arrays["array"]], bool)
    for name, values in recipe.where.items():
        without = recipe.changed(where={k: v for k, v in recipe.where.items() if k != name})
        role = label_role(name)
        key = next((key for key in (fold(name), role and role[0]) if key in arrays), None)
        if key is None:
            text = (
                f"The samples have no label “{name}”. Choose among {listing(arrays.columns, 30)}."
            )
            yield check("unknown-column", "error", text, remedies={f"Forget {name}": without})
        else:
            wanted = yield from matching_levels(name, values, arrays[key], without)
            kept &= arrays[key].isin(wanted)
    return matrix.rows(np.asarray(kept))


def replicate_groups(arrays: pd.DataFrame) -> Array:
    """(arrays,) numbers shared by arrays of one condition, or of one name but for a number."""
    stems = arrays["array"].str.replace(_REPLICATE_NUMBER, "", regex=True)
    keys = arrays.filter(["file", "batch", "project", "condition"])
    if 1 < stems.nunique() < len(stems):
        keys = keys.assign(stem=stems)
    else:
        conditions = arrays.get("condition", pd.Series("", arrays.index))
        keys = keys.assign(alone=arrays["array"].where(conditions == "", ""))
    return keys.groupby(list(keys), sort=False).ngroup().to_numpy()


def averaged(matrix: Expression, groups: Array) -> Expression:
    values = pd.DataFrame(matrix.values).groupby(groups).mean().to_numpy()
    firsts = np.unique(groups, return_index=True)[1]
    return replace(matrix, values=values, arrays=matrix.arrays.iloc[firsts])
