"""What a comparison says about itself: its design, its limits and its methods paragraph."""

from edgewise.core.messages import Note
from edgewise.models.compare.contrast import Contrast
from edgewise.stats.mixed.hierarchy import TAIL_DEGREES_OF_FREEDOM
from edgewise.stats.mixed.mixtures import SCALES
from edgewise.study.prepared import Prepared

FEW_DONORS = 3


def unit_of(prepared: Prepared, contrast: Contrast) -> str:
    """The word for one replicate."""
    named = contrast.replicates == "donors" and any(sample.donor for sample in prepared.samples)
    return "donor" if named else "sample"


def describe_design(contrast: Contrast, unit: str) -> str:
    first, second = contrast.groups
    if contrast.replicates == "cells":
        return f"One sample of {first} against one of {second}, compared on their cells."
    own = contrast.replicates_in(0), contrast.replicates_in(1)
    sizes = (
        f"{len(own[0])} {unit}{'s' * (len(own[0]) > 1)} in {first} and {len(own[1])} in {second}"
    )
    design = {
        "paired": f"Paired design: {len(own[0])} {unit}s, each in both {first} and {second}",
        "partly paired": f"Partly paired design: {sizes}, {len(own[0] & own[1])} of them in both",
        "unpaired": f"Unpaired design: {sizes}",
    }[contrast.pairing]
    batches = len(contrast.batches)
    return design + (f", with a term for the {batches} batches." if batches > 1 else ".")


def limits_of(contrast: Contrast, unit: str) -> list[Note]:
    if contrast.replicates == "cells":
        text = (
            f"With one sample a {contrast.factor}, the result describes these two samples only: "
            "cells are not replicates, and another pair of samples could differ as much by chance. "
            "Add donors to draw a general conclusion."
        )
    elif contrast.replicates == "samples":
        text = (
            f"With one donor a {contrast.factor}, samples serve as the replicates, and the result "
            "describes these samples' donors only. Add donors to draw a general conclusion."
        )
    elif min(len(contrast.replicates_in(group)) for group in (0, 1)) < FEW_DONORS:
        text = (
            f"With fewer than {FEW_DONORS} {unit}s on a side, a pair's variation between them "
            "is judged mostly from the other pairs. Treat the changes as leads to confirm."
        )
    else:
        return []
    return [Note(level="warning", text=text)]


def describe_method(contrast: Contrast, unit: str, sigma: float, delta: float) -> str:
    first, second = contrast.groups
    model = (
        "Differences in Fisher's z were referred to their sampling error, allowing for heavy "
        "tails. Cells are not replicates, so the result describes these two samples only."
        if contrast.replicates == "cells"
        else f"Each {unit}'s partial correlations, as Fisher's z with its sampling error, entered "
        f"a Bayesian linear mixed model with {unit}s as the replicates. The standard deviation "
        f"between {unit}s was shared across pairs through a log-Student-t distribution "
        f"({TAIL_DEGREES_OF_FREEDOM} degrees of freedom; learned median {sigma:.3f}) and "
        "integrated numerically."
    )
    return (
        f"Partial correlations were compared between the {contrast.factor}s {first} and {second}. "
        f"{describe_design(contrast, unit)} {model} Differences ({second} minus {first}) and their "
        "90% intervals are given without shrinkage. The probability that a difference exceeds "
        f"{delta:g} in size allows for the number of pairs through a prior learned from all of "
        f"them: a point mass at zero and normals with standard deviations from {SCALES[0]:g} to "
        f"{SCALES[-1]:g} (after Stephens 2017)."
    )
