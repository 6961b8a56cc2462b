"""Small studies whose truth is known, and short ways to ask about them."""

import numpy as np
import pandas as pd

from edgewise.study.inspection import inspect_study
from edgewise.study.recipe import Recipe
from edgewise.study.study import open_study
from edgewise.study.summarise.preparation import prepare


def cells(count=200, markers="abcd", seed=0):
    """Standard normal markers, of which only the first two are related."""
    values = np.random.default_rng(seed).normal(size=(count, len(markers)))
    values[:, 1] = 0.6 * values[:, 0] + 0.8 * values[:, 1]
    return pd.DataFrame(values, columns=list(markers))


def saved(folder, **frames):
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in frames]


def prepared(data, attachments=None, **recipe):
    return prepare(open_study(data, attachments=attachments), Recipe(**recipe))


def inspected(data, attachments=None, **recipe):
    return inspect_study(open_study(data, attachments=attachments), Recipe(**recipe))


def check(inspection, kind):
    (found,) = [each for each in inspection.checks if each.kind == kind]
    return found


def roles(inspection):
    return {column.name: column.role for column in inspection.panel}


def partial(correlation):
    precision = np.linalg.inv(correlation)
    spread = np.sqrt(np.diag(precision))
    return np.eye(len(spread)) - precision / np.outer(spread, spread)


def strongest(result):
    return np.abs(partial(result.correlation())).max()
