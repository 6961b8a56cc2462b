"""The names in a result that could be a person's, and the same result under other names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, Literal

import numpy as np

from edgewise.core.messages import Note
from edgewise.reading.table import number_repeats
from edgewise.results.changes import Compared, Part
from edgewise.results.kinds import Difference, Perturbations
from edgewise.results.network import Network
from edgewise.results.populations import PopulationFit
from edgewise.study.prepared import CellSummary, Population, Sample

Kind = Literal["sample", "donor", "batch", "specimen", "condition", "population"]
Names = dict[Kind, dict[str, str]]
"""Of each kind, a name and what takes its place."""

LEVEL_OPTIONS = ("between", "control", "order")


def names_in(network: Network) -> dict[Kind, list[str]]:
    """Values of a design column count as conditions where the fit compares by it."""
    samples, estimate = network.prepared.samples, network.estimate
    found: dict[Kind, list[str | None]] = {
        "condition": [sample.condition for sample in samples],
        "population": [sample.population for sample in samples],
        "donor": [sample.donor for sample in samples],
        "batch": [sample.batch for sample in samples],
        "specimen": [sample.specimen for sample in samples],
        "sample": [sample.origin or sample.name for sample in samples],
    }
    if isinstance(estimate, Difference):
        columns = compared_columns(network)
        found["condition"] += [s.design.get(column) for column in columns for s in samples]
        known = {s.population for s in samples} | {*found["donor"], *found["batch"]}
        groups = (name for each in estimate.comparisons for name in each.groups)
        found["condition"] += [name for name in groups if name not in known]
    return {kind: list(dict.fromkeys(filter(None, names))) for kind, names in found.items()}


def compared_columns(network: Network) -> tuple[str, ...]:
    if not isinstance(network.estimate, Difference):
        return ()
    return network.estimate.factor, network.options.get("across") or ""


def compared_names(network: Network) -> set[str]:
    if not isinstance(network.estimate, Difference):
        return set()
    return {name for each in network.estimate.comparisons for name in each.levels + each.groups}


def levels_among(network: Network, names: Names) -> dict[str, str]:
    """Those that sentences and options use: conditions, populations, and whatever is compared."""
    compared = compared_names(network)
    levels = {a: b for a, b in names.get("population", {}).items() if a != b}
    levels |= names.get("condition", {})
    for kind in ("batch", "donor"):
        levels = {a: b for a, b in names.get(kind, {}).items() if a in compared} | levels
    return {old: new for old, new in levels.items() if old != new}


def rewording(words: Mapping[str, str], quoted: Mapping[str, str]) -> Callable[[str], str]:
    """A number of one or two digits is left, since sentences count things too."""
    swaps = {old: new for old, new in words.items() if not re.fullmatch(r"\d\d?|\d*\.\d+", old)}
    swaps |= {f"“{old}”": f"“{new}”" for old, new in quoted.items()}
    if not swaps:
        return str
    longest_first = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?<!\d[.,])({longest_first})(?!\w)")
    return lambda text: pattern.sub(lambda found: swaps[found[1]], text)


def renamed(network: Network, wanted: Names) -> Network:
    """Names that differed still differ, so no number changes.

    A sentence that names a sample or a donor must put the name in “quotes”.
    """
    if not any(wanted.values()):
        return network
    names: Names = {}
    for kind, own in names_in(network).items():
        distinct = number_repeats(wanted.get(kind, {}).get(name, name) for name in own)
        names[kind] = dict(zip(own, distinct, strict=True))
    levels = levels_among(network, names)
    replicates = names["batch"] | names["sample"] | names["specimen"] | names["donor"]
    reword = rewording(levels, replicates)
    types = {old: new for old, new in names["population"].items() if old != new}
    samples = _renamed_samples(network.prepared.samples, names)
    by_name = {a.name: b.name for a, b in zip(network.prepared.samples, samples, strict=True)}

    def level(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(level, value))
        return levels.get(value, value)

    def changed(item: Any) -> Any:
        if isinstance(item, Note):
            return item.model_copy(update={"text": reword(item.text)})
        if isinstance(item, tuple):
            return tuple(map(changed, item))
        if isinstance(item, Compared):
            return replace(item, levels=level(item.levels), groups=level(item.groups))
        if isinstance(item, Part):
            rows = tuple((replicates.get(name, name), at, group) for name, at, group in item.rows)
            return replace(item, rows=rows, population=types.get(item.population, item.population))
        if isinstance(item, Perturbations):
            return replace(
                item,
                conditions=level(item.conditions),
                control=level(item.control),
                named_targets=tuple((level(name), marker) for name, marker in item.named_targets),
            )
        if not is_dataclass(item) or isinstance(item, type):
            return item
        own = {field.name: changed(getattr(item, field.name)) for field in fields(item)}
        own |= {name: reword(own[name]) for name in ("method", "design") if name in own}
        if "population" in own:
            own["population"] = types.get(own["population"], own["population"])
        if isinstance(item, Population | PopulationFit):
            own["name"] = types.get(item.name, item.name)
        if types and own.get("strength_in") is not None:
            own["strength_in"] = np.array([types.get(name, name) for name in own["strength_in"]])
        if isinstance(item, Difference):
            own["samples"] = tuple(by_name[name] for name in item.samples)
        return replace(item, **own)

    options = {k: level(v) if k in LEVEL_OPTIONS else v for k, v in network.options.items()}
    if "targets" in options:
        options["targets"] = [(level(name), marker) for name, marker in options["targets"]]
    prepared = network.prepared
    if isinstance(prepared, CellSummary):
        found, doubts = changed((prepared.populations, prepared.doubts))
        prepared = replace(prepared, populations=found, doubts=doubts)
    stated = [*level(prepared.stated_conditions), *wanted.get("condition", {}).values()]
    return replace(
        network,
        options=options,
        prepared=replace(
            prepared,
            samples=samples,
            steps=tuple(map(rewording(types, {}), prepared.steps)),
            notes=changed(prepared.notes),
            shareable_notes=changed(prepared.shareable_notes),
            stated_conditions=tuple(stated),
        ),
        estimate=changed(network.estimate),
        populations=changed(network.populations),
    )


def _renamed_samples(samples: tuple[Sample, ...], names: Names) -> tuple[Sample, ...]:
    def one(sample: Sample) -> Sample:
        old = sample.origin or sample.name
        tube = names["sample"][old]
        labels: dict[str, Any] = {
            kind: names[kind].get(getattr(sample, kind)) for kind in names if kind != "sample"
        }
        part = (labels["population"] or "") * (sample.name != old)
        unchanged = (tube, labels["population"]) == (old, sample.population)
        return replace(
            sample,
            name=sample.name if unchanged else f"{tube} {part}".strip(),
            origin=sample.origin and tube,
            design={key: names["condition"].get(own, own) for key, own in sample.design.items()},
            **labels,
        )

    changed = [one(sample) for sample in samples]
    distinct = number_repeats(sample.name for sample in changed)
    return tuple(replace(own, name=name) for own, name in zip(changed, distinct, strict=True))
