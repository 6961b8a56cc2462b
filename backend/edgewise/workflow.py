"""From a study and a request to a network. Python, the command line and HTTP all come here."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, Field, ValidationError, create_model

from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.progress import Progress, silent
from edgewise.core.schema import Schema
from edgewise.core.threads import one_blas_thread
from edgewise.core.validation import grouped_numbers, in_plain_words
from edgewise.models.fitting import fit_network
from edgewise.models.model import Model, Options
from edgewise.models.registry import MODEL_NAMES, all_models, default_model, get_model
from edgewise.results.network import Network
from edgewise.study.arrange.stages import arranged
from edgewise.study.checks import raise_errors
from edgewise.study.factors import find_column
from edgewise.study.plan.cells import plan_cells
from edgewise.study.plan.samples import planned_samples
from edgewise.study.prepared import Prepared, Sample
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study
from edgewise.study.summarise.from_cells import prepare_cells
from edgewise.study.summarise.preparation import prepare
from edgewise.version import __version__

Checked = TypeVar("Checked", bound=BaseModel)
DEFAULT_MODELS = ("sparse", "nodewise")


class FitRequest(Schema):
    model: str | None = None
    """With none, the table's shape decides."""
    recipe: Recipe = Field(default_factory=Recipe)
    options: dict[str, Any] = {}
    """Those that differ from the model's defaults."""

    def cache_key(self, study_digest: str) -> str:
        """The same for any two requests that give the same network."""
        names = [self.model] if self.model else DEFAULT_MODELS
        versions = [__version__, *(get_model(name).version for name in names)]
        content = [study_digest, self.model_dump(mode="json"), versions]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def checked(schema: type[Checked], values: Mapping[str, Any], owner: str) -> Checked:
    """Validate options, and word what is wrong with them for users."""
    _refuse_unknown(values, schema.model_fields, owner)
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        if numbers := grouped_numbers(error.errors()):
            return checked(schema, {**values, **numbers}, owner)
        raise InputError(in_plain_words(error.errors(), owner, schema)) from None


def _refuse_unknown(names: Iterable[str], known: Iterable[str], owner: str) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f'Did you mean "{close[0]}"?' if close else f"It has: {', '.join(known)}."
            raise InputError(f'{owner} has no option "{name}". {hint}')


def parse_request(flat: Mapping[str, Any], recipe: Recipe | None = None) -> FitRequest:
    """Sort flat options into the recipe's and the model's.

    They overrule a whole `recipe` among them, which in turn replaces the one passed here.
    """
    options = {name: value for name, value in flat.items() if value is not None}
    name = options.pop("model", None)
    base = options.pop("recipe", recipe or {})
    base = base.model_dump(exclude_unset=True) if isinstance(base, Recipe) else base
    changes = {key: options.pop(key) for key in Recipe.model_fields if key in options}
    recipe = checked(Recipe, {**base, **changes}, "A recipe")
    model = get_model(name) if name else _default_model_taking(options)
    given = checked(model.options, options, f"The {model.name} model")
    return FitRequest(
        model=name, recipe=recipe, options=given.model_dump(mode="json", exclude_defaults=True)
    )


def _default_model_taking(options: Mapping[str, Any]) -> Model[Any]:
    for name in DEFAULT_MODELS:
        if options.keys() <= get_model(name).options.model_fields.keys():
            return get_model(name)
    for model in all_models():
        if options.keys() <= model.options.model_fields.keys():
            raise InputError(
                f"The default model does not take {', '.join(options)}. "
                f"Name a model that does, such as {model.name}."
            )
    _refuse_unknown(options, request_schema().model_fields, "A fit")
    raise InputError(f"No one model takes all of: {', '.join(options)}.")


def run_fit(
    study: Study, request: FitRequest, progress: Progress = silent, prepared: Prepared | None = None
) -> Network:
    """Give the `prepared` cells of an earlier fit with this recipe, and no cell is read again."""
    # A comparison may have added a design column to the recipe that it was asked with.
    if prepared is None or prepared.recipe.columns != request.recipe.columns:
        prepared = prepare(study, request.recipe, progress)
    given_study, study = study, arranged(study, request.recipe)
    model = get_model(request.model) if request.model else default_model(prepared)
    options = dict(request.options)
    if study.regulators and "regulators" in model.options.model_fields:
        options.setdefault("regulators", list(study.regulators))
    given = checked(model.options, options, f"The {model.name} model")
    if recipe := _with_design(prepared.samples, request.recipe, given):
        prepared = prepare(given_study, recipe, progress)
    network = fit_network(prepared, model, given, progress)
    return replace(network, reference=study.reference)


def run_parts(
    study: Study, request: FitRequest, progress: Progress, prepared: Prepared | None
) -> None:
    """As much of `run_fit` as comes in parts, for a process that only helps with them."""
    prepared = prepared or prepare(study, request.recipe, progress)
    model = get_model(request.model) if request.model else default_model(prepared)
    several = len({sample.population for sample in prepared.samples}) > 1
    if several and model.result.measure != "difference" and not model.uses_pymc:
        run_fit(study, request, progress, prepared)


def _with_design(samples: Sequence[Sample], recipe: Recipe, options: Options) -> Recipe | None:
    """The recipe that also keeps the columns which the options name, if this one does not."""
    missing = [name for name in options.design_columns() if not find_column(samples, name)]
    return recipe.with_role("design", missing) if missing else None


def state_design(study: Study, request: FitRequest) -> list[Note]:
    """What a comparison will say of its design, without summarising the cells."""
    from edgewise.models.compare import CompareOptions, contrasts_of, design_notes

    options = checked(CompareOptions, request.options, "The compare model")

    def samples_under(recipe: Recipe) -> list[Sample]:
        with one_blas_thread():
            plan, checks = plan_cells(study, recipe)
        raise_errors(checks)
        return planned_samples(plan)

    samples = samples_under(request.recipe)
    if recipe := _with_design(samples, request.recipe, options):
        samples = samples_under(recipe)
    return design_notes(contrasts_of(samples, options))


@cache
def request_schema() -> type[Schema]:
    """The flat body of a fit: the model, a whole recipe, and any recipe or model option."""
    fields: dict[str, Any] = {
        "model": (Literal[MODEL_NAMES] | None, None),
        "recipe": (Recipe | None, None),
    }
    schemas: list[type[Schema]] = [Recipe, *(model.options for model in all_models())]
    for name in dict.fromkeys(name for schema in schemas for name in schema.model_fields):
        # Models may type one option differently; `parse_request` applies the chosen one's rules.
        alike = [schema.model_fields[name] for schema in schemas if name in schema.model_fields]
        annotation: Any = None
        for field in alike:
            annotation = field.annotation | annotation
        fields[name] = (annotation, Field(None, description=alike[0].description or alike[0].title))
    return create_model("FitBody", __base__=Schema, **fields)


def warm_up(names: Collection[str] = MODEL_NAMES) -> None:
    """Compile the models' kernels, or load them from numba's cache, by fitting a tiny table."""
    cells = np.random.default_rng(0).normal(size=(240, 5)).cumsum(axis=1)
    prepared = prepare_cells(cells, sample=np.arange(240) % 2, robust=True)
    samples = tuple(replace(sample, condition=sample.name) for sample in prepared.samples)
    for model in all_models():
        ready = not any(field.is_required() for field in model.options.model_fields.values())
        if model.name in names and ready and not model.uses_pymc:
            fit_network(replace(prepared, samples=samples), model, model.options())
            if model.warm_up:
                model.warm_up()
    if any("expression" in get_model(name).suits for name in names):
        from edgewise.views.genes.overview import overview_positions

        overview_positions(3, np.array([[0, 1]]))
