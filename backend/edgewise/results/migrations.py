"""Rewrites of a stored result's JSON and arrays, each from one format to the next."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from edgewise.results.changes import EVERY_CELL
from edgewise.study.recipe import from_format_1

Json = dict[str, Any]
Arrays = dict[str, Any]
"""In the JSON, an array is its key here."""


def _to_format_2(network: Json, arrays: Arrays) -> None:
    network["estimate"] = _typed_estimate(network["estimate"], arrays)
    prepared, estimate = network["prepared"], network["estimate"]
    prepared["recipe"] = from_format_1(prepared["recipe"])
    for sample in prepared["samples"]:
        sample["degrees_of_freedom"] = sample["freedom"]
    prepared["kind"] = "expression" if prepared["expression"] else "cells"
    _mark_what_is_shareable(prepared, estimate)
    if prepared["kind"] == "cells":
        _without_sample_steps(prepared)
    if estimate["kind"] == "difference":
        compared = (s for s in prepared["samples"] if s[estimate["factor"]] in estimate["groups"])
        estimate["samples"] = [sample["name"] for sample in compared]
        estimate["comparisons"] = [
            {"levels": estimate["groups"]} | {key: estimate[key] for key in ("replicates", "unit")}
        ]
        rows = [[*row, 0] for row in estimate["rows"]]
        part = {"comparison": 0, "population": EVERY_CELL, "rows": rows}
        estimate["parts"] = [part | {key: estimate[key] for key in ("row_z", "row_variance")}]


def _mark_what_is_shareable(prepared: Json, estimate: Json) -> None:
    """Format 1 kept no kinds of note, so they are known by their first words."""
    harmless = re.compile(
        r"There are (few cells|fewer cells than markers): |Larger cells have"
        r"|The [\d,]+ samples (were pooled|are replicates)|Most cells are at or below zero"
    )
    prepared["shareable_notes"] = [n for n in prepared["notes"] if harmless.match(n["text"])]
    if any(" from 1 file and " in step for step in prepared["steps"]):
        prepared["stated_conditions"] = [
            s["condition"] for s in prepared["samples"] if s["condition"]
        ]
    prepared["steps"] = [
        re.sub(r"(?s)(removed with the matrix) in .*", r"\1 that was supplied.", step)
        for step in prepared["steps"]
    ]
    for note in estimate["notes"]:
        if note["text"].startswith("Left out, because only one side has that"):
            start, _, names = note["text"].removesuffix(".").partition(": ")
            note["text"] = f"{start}: “{names.replace(', ', '”, “')}”."
        for name in estimate.get("groups", []):
            replicate, found, rest = note["text"].partition(f" in {name} is left out: ")
            if found:
                note["text"] = f"“{replicate}”{found}{rest}"


def _without_sample_steps(prepared: Json) -> None:
    """Format 1 stored sentences that now follow from the samples, and not what each one needed."""
    if any("Gaussian copula" in step for step in prepared["steps"]):
        floor = max(prepared["floor_shares"], default=0)
        made = ["copula", "wild values"] + ["floors"] * (floor > 0) + ["damping"] * (floor > 0.75)
        for sample in prepared["samples"]:
            sample["corrections"] = made
    derived = (
        "The analysis used",
        "Markers were centred",
        "Within each sample, corr",
        "Samples were",
    )
    prepared["steps"] = [
        re.sub(r"^This set aside (.*)\.", r"The whole study had \1 set aside as outliers.", step)
        for step in prepared["steps"]
        if not step.startswith(derived)
    ]


def _typed_estimate(old: Json, arrays: Arrays) -> Json:
    """Format 1 kept every kind in one record, with three bags. What no type asks for is ignored."""
    details = old["details"]
    new = old | old["columns"] | old["arrays"] | details

    def added(values: Any) -> str:
        key = f"migrated{len(arrays)}"
        arrays[key] = np.asarray(values)
        return key

    if old["measure"] == "difference":
        sides = {
            name: added([arrays[new[f"{name}_{side}"]] for side in "ab"])
            for name in ("strength", "probability")
        }
        sides |= {name: new[f"group_{name}"] for name in ("inclusion", "sizes")}
        return new | {"kind": "difference", "sides": sides | {"interval": new["group_intervals"]}}
    if old["posterior"]:
        if "donors" in new:
            count = int(arrays[new["donors"]][0])
            new["donors"] = {"unit": new["unit"], "count": count, "seen": new["donors_seen"]}
        if "order_difference" in new:
            new["reversed_order"] = {
                "probability": new["probability_reversed"],
                "strength": new["partial_correlation_reversed"],
                "difference": new["order_difference"],
            }
        return new | {"kind": "posterior"}
    if "linked" in new:
        perturbations = details | old["arrays"]
        return new | {
            "kind": "graph-posterior",
            "arrows": old["selected"],
            "perturbations": perturbations,
        }
    if old["probability"]:
        return new | {"kind": "inclusion"}
    if "penalty" in details:
        path = old["path"] or {
            "penalties": added([details["penalty"]]),
            "chosen": 0,
            "strengths": added(arrays[old["strength"]][None].astype(np.float32)),
        }
        return new | path | {"kind": "penalty-path"}
    return new | {"kind": "directed-graph" if old["directed"] else "moral-graph"}


MIGRATIONS: tuple[Callable[[Json, Arrays], None], ...] = (_to_format_2,)
"""The first starts from format 1."""
