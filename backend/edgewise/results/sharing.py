"""A result as other people get it. Links, reports and exports are made from nothing else."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args, get_origin
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, Field

from edgewise.core.messages import Note
from edgewise.core.phrases import counted
from edgewise.core.schema import Schema
from edgewise.results.kinds import AnyEstimate, Difference
from edgewise.results.names import (
    Kind,
    Names,
    compared_columns,
    compared_names,
    levels_among,
    names_in,
    renamed,
    rewording,
)
from edgewise.results.network import Network, OwnNetwork
from edgewise.results.reference import find_names
from edgewise.study.detect.file_names import is_surely_donor, stem
from edgewise.study.factors import design_columns, is_common_condition, words_of
from edgewise.study.prepared import Prepared, Sample
from edgewise.study.recipe import FileLabels, Recipe

REFERENCE = "known network"
ANYBODY = {"patient", "donor", "subject", "mouse", "sample", "cell", "cells", "table"}
NAMED_IN_VIEW = ("condition", "comparison", "population")
"""The parts of the page's address that hold names."""


class Naming(Schema):
    show_names: bool = False
    chosen: Names = Field({}, description="What the owner wants readers to see, in either case")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SharedNetwork(Network):
    renamed_levels: dict[str, str]


def _whole(network: Network) -> Network:
    return network.whole if isinstance(network, OwnNetwork) else network


def is_shared(network: Network) -> bool:
    return isinstance(_whole(network), SharedNetwork)


def shared_level(network: Network, name: str) -> str:
    """What a shared network calls one of its owner's conditions, populations or comparisons."""
    whole = _whole(network)
    if not isinstance(whole, SharedNetwork):
        return name
    levels = whole.renamed_levels
    compared = whole.estimate.comparisons if isinstance(whole.estimate, Difference) else ()
    reworded = rewording(levels, {})(name)
    return reworded if any(one.name == reworded for one in compared) else levels.get(name, name)


def neutral_names(network: Network) -> Names:
    found = names_in(network)
    names: Names = {
        kind: {name: f"{kind.capitalize()} {at}" for at, name in enumerate(own, 1)}
        for kind, own in found.items()
    }
    # A tumour's cells are often labelled by their patient.
    personal = _own_words(found["donor"])
    types = names["population"].items()
    return names | {
        "condition": _neutral_conditions(network.prepared, found["condition"], personal),
        "population": {name: label for name, label in types if personal & _own_words([name])},
    }


def _neutral_conditions(
    prepared: Prepared, conditions: list[str], personal: set[str]
) -> dict[str, str]:
    """One that was guessed from a file's name may be a patient, unless donors share it.

    Common words stay: Smith_LPS becomes "Group 1 LPS".
    """
    donors: dict[str | None, set[str]] = defaultdict(set)
    for sample in prepared.samples:
        donors[sample.condition] |= {sample.donor} if sample.donor else set()
    labels: dict[str, str] = {}
    groups: dict[str, int] = {}
    for name in conditions:
        guessed = name in donors and name not in prepared.stated_conditions
        in_doubt = guessed and sum(map(is_surely_donor, donors[name])) < 2
        if is_common_condition(name) or not (in_doubt or personal & _own_words([name])):
            continue
        words = words_of(name)
        # A bare number may be part of a date of birth.
        common = [word for word in words if is_common_condition(word) and not word.isdigit()]
        rest = " ".join(word for word in words if word not in common)
        number = groups.setdefault(rest, len(groups) + 1)
        kept = " ".join(filter(None, common))
        labels[name] = f"Group {number} {kept}" if kept else f"Condition {number}"
    return labels


def _own_words(names: Iterable[str | None]) -> set[str]:
    """Those that could tell who somebody is."""
    words = (word for name in names for word in re.findall(r"[^\W_]{3,}", name or ""))
    return {word.casefold() for word in words if not is_common_condition(word)} - ANYBODY


def names_left_as_they_are(network: Network) -> dict[str, list[str]]:
    prepared, recipe = network.prepared, network.prepared.recipe
    designs = (column for sample in prepared.samples for column in sample.design)
    return {
        "Gates": [recipe.gate] if recipe.gate and not _gate_names_somebody(prepared) else [],
        "Columns": [*designs, *recipe.where, *recipe.ranges, *getattr(prepared, "covariates", ())],
        f"{prepared.node_noun.capitalize()}s": list(prepared.markers),
    }


def shared(network: Network, naming: Naming, *, keep_compared: bool = False) -> Network:
    """Without the owner's notes or recipe, and under neutral names unless `naming` has others."""
    if isinstance(network, OwnNetwork):
        whole = shared(network.whole, naming, keep_compared=keep_compared)
        return whole.within(shared_level(whole, network.name))
    if isinstance(network, SharedNetwork):
        return network
    names = {} if naming.show_names else neutral_names(network)
    if keep_compared:
        kept = compared_names(network)
        names = {kind: {a: b for a, b in names[kind].items() if a not in kept} for kind in names}
    for kind, chosen in naming.chosen.items():
        names[kind] = names.get(kind, {}) | chosen
    prepared = network.prepared
    public = replace(
        prepared,
        samples=_without_other_columns(network),
        notes=_notes(prepared),
        steps=_steps(network, names, naming.show_names),
        recipe=Recipe(**plain_settings(Recipe, dict(prepared.recipe))),
        shareable_notes=(),
        stated_conditions=(),
    )
    reference = network.match.in_use(REFERENCE) if network.match else None
    network = _without_other_regulators(network)
    result = renamed(replace(network, prepared=public, reference=reference), names)
    parts = {field.name: getattr(result, field.name) for field in fields(Network)}
    return SharedNetwork(**parts, renamed_levels=levels_among(network, names))


def _without_other_columns(network: Network) -> tuple[Sample, ...]:
    """A column of the sample sheet that the fit only held fixed may be a date of birth."""
    shown = {design_columns(network.prepared.samples)[0], *compared_columns(network)}
    return tuple(
        replace(sample, design={key: own for key, own in sample.design.items() if key in shown})
        for sample in network.prepared.samples
    )


def _without_other_regulators(network: Network) -> Network:
    """A line of their file that is no gene could be anything."""
    listed = network.options.get("regulators")
    if not listed:
        return network

    def counted_only(estimate: AnyEstimate) -> AnyEstimate:
        texts = (re.sub("(?s)(not among the genes): .*", r"\1.", n.text) for n in estimate.notes)
        notes = zip(estimate.notes, texts, strict=True)
        return replace(estimate, notes=tuple(n.model_copy(update={"text": t}) for n, t in notes))

    genes = [network.markers[at] for at in find_names(listed, network.markers) if at >= 0]
    return replace(
        network,
        options=network.options | {"regulators": genes},
        estimate=counted_only(network.estimate),
        populations=tuple(
            replace(own, estimate=counted_only(own.estimate)) for own in network.populations
        ),
    )


def _notes(prepared: Prepared) -> tuple[Note, ...]:
    kept = prepared.shareable_notes
    if others := sum(note.level == "warning" and note not in kept for note in prepared.notes):
        text = f"The study's owner also has {counted(others, 'warning')} about its files."
        return (*kept, Note(text=text))
    return kept


def _steps(network: Network, names: Names, show_names: bool) -> tuple[str, ...]:
    """A filter quotes its values, which may be donors or samples."""
    samples, steps = network.prepared.samples, network.prepared.steps
    if not show_names and _gate_names_somebody(network.prepared):
        gate = f"the gate “{network.prepared.recipe.gate}”"
        steps = tuple(step.replace(gate, "a gate of the supplied workspace") for step in steps)
    known = {s.condition for s in samples} | {s.population for s in samples}
    known -= {*names.get("condition", {})}
    for column, values in network.prepared.recipe.where.items():
        plain = all(v in known or v in ("0", "1") or is_common_condition(v) for v in values)
        if not (plain or show_names):
            clause = f"{column} was {' or '.join(values)}"
            unnamed = f"{column} was among {counted(len(values), 'chosen value')}"
            steps = tuple(step.replace(clause, unnamed) for step in steps)
    return steps


def _gate_names_somebody(prepared: Prepared) -> bool:
    names = (name for own in prepared.samples for name in (own.donor, own.origin or own.name))
    return bool(_own_words([prepared.recipe.gate]) & _own_words(names))


def plain_settings(schema: type[BaseModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """The numbers, switches and fixed choices: any other setting can hold a name."""

    def choices(annotation: Any) -> list[Any]:
        own = get_args(annotation)
        return [*own] if get_origin(annotation) is Literal else [c for a in own for c in choices(a)]

    return {
        name: value
        for name, value in values.items()
        if name in schema.model_fields
        and (
            isinstance(value, int | float) or value in choices(schema.model_fields[name].annotation)
        )
    }


def shared_view(network: Network, view: str) -> str:
    """The page's query string in a shared network's names, and without any that it has lost."""
    parts = parse_qsl(view.removeprefix("?"), keep_blank_values=True)
    if not (isinstance(network, SharedNetwork) and any(key in NAMED_IN_VIEW for key, _ in parts)):
        return view
    present = {sample.condition for sample in network.prepared.samples} | {*network.own_networks}
    if isinstance(network.estimate, Difference):
        present |= {each.name for each in network.estimate.comparisons}
    reword = rewording(network.renamed_levels, {})
    parts = [(key, reword(own) if key in NAMED_IN_VIEW else own) for key, own in parts]
    return urlencode([(k, own) for k, own in parts if k not in NAMED_IN_VIEW or own in present])


def renames_since(network: Network, sheet: Mapping[str, FileLabels]) -> Names:
    """What the sample sheet calls these samples and their labels now.

    An edit that would regroup the samples is no renaming, and needs a new fit.
    """
    then, samples = network.prepared.recipe.sheet, network.prepared.samples
    rows = {(file in then and then[file].sample) or stem(file): row for file, row in sheet.items()}
    names: Names = {}
    kinds: tuple[Kind, ...] = ("sample", "donor", "batch", "condition")
    for kind in kinds:
        now = defaultdict(set)
        for sample in samples:
            tube = sample.origin or sample.name
            if old := tube if kind == "sample" else getattr(sample, kind):
                now[old].add(getattr(rows.get(tube), kind, None) or old)
        if len(now) == len(set().union(*now.values())) == sum(map(len, now.values())):
            names[kind] = {old: new for old, (new,) in now.items() if new != old}
    return names
