"""The list of models. Each is the `MODEL` of the module of its name, imported when asked for."""

from importlib import import_module
from typing import Any

from edgewise.core.errors import InputError
from edgewise.models.model import Model
from edgewise.study.prepared import ExpressionMatrix, Prepared

MODEL_NAMES = (
    "sparse",
    "dense",
    "neighbourhood",
    "horseshoe",
    "student",
    "cholesky",
    "glasso",
    "hub-glasso",
    "scale-free-glasso",
    "hill-climb",
    "nodewise",
    "causal",
    "compare",
)


def get_model(name: str) -> Model[Any]:
    if name not in MODEL_NAMES:
        raise InputError(f'There is no model "{name}". Choose one of: {", ".join(MODEL_NAMES)}.')
    return import_module(f"edgewise.models.{name.replace('-', '_')}").MODEL


def all_models() -> list[Model[Any]]:
    return [get_model(name) for name in MODEL_NAMES]


def default_model(prepared: Prepared) -> Model[Any]:
    sparse = get_model("sparse")
    wide = isinstance(prepared, ExpressionMatrix) or len(prepared.markers) > sparse.max_markers
    return get_model("nodewise") if wide else sparse
