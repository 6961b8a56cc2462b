"""Simulated instruments that write the files of a study with a known network.

They are built from how the instruments work, and share nothing with Edgewise's corrections. The
planted links are among the state markers, and are the same in every cell type.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.simulation.graphs import simulate_network
from edgewise.simulation.truth import Truth
from tests.reading.fcs_writer import write_fcs

STATES = ("pERK", "pAKT", "pS6", "pSTAT1", "pSTAT3", "pSTAT5", "pp38", "pNFkB", "pCREB", "pSYK")
TYPES = ("CD3", "CD4", "CD19", "CD14")
MARKERS = STATES + TYPES
# CD4 T, other T, B cells and monocytes: which of TYPES each carries, its share, and its size.
CARRIES = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
SHARES = (0.4, 0.25, 0.15, 0.2)
SIZES = np.array([1, 1, 0.95, 1.6])
TUBES = 2

# Each dye's laser and the peak of its emission, in nm.
DYES = {
    "BV421": (405, 421), "BV510": (405, 510), "BV605": (405, 605), "BV650": (405, 650),
    "BV711": (405, 711), "BV786": (405, 786), "FITC": (488, 520), "PerCP-Cy5.5": (488, 690),
    "PE": (561, 578), "PE-CF594": (561, 612), "PE-Cy7": (561, 780), "APC": (640, 660),
    "Alexa Fluor 700": (640, 720), "APC-Cy7": (640, 780),
}  # fmt: skip
METALS = (
    "Nd142", "Nd143", "Nd144", "Nd146", "Sm147", "Sm149", "Eu151", "Eu153", "Gd158", "Gd160",
    "Ho165", "Er170", "Yb171", "Yb172",
)  # fmt: skip
BEAD_METALS = ("Ce140", "Eu151", "Eu153", "Ho165", "Lu175")
FULL_SCALE = 262_143


@dataclass
class Biology:
    """The cells that every tube of one study is drawn from."""

    faults: Collection[str]
    rng: np.random.Generator
    truth: Truth
    levels: Array
    """(types, markers) the logarithm of each median, against the marker's usual level."""

    @classmethod
    def draw(cls, faults: Collection[str], seed: int) -> "Biology":
        rng = np.random.default_rng(seed)
        truth = simulate_network("random", len(STATES), rng, strengths=(0.2, 0.45))
        levels = np.hstack([rng.normal(0, 0.6, (len(SHARES), len(STATES))), 4.5 * (CARRIES - 0.8)])
        return cls(faults, rng, truth, levels if "cell types" in faults else 0 * levels)

    def cells(self, count: int) -> tuple[Array, Array]:
        """Amounts of each marker about 1, and each cell's size about 1."""
        rng = self.rng
        kind = rng.choice(len(SHARES), count, p=SHARES)
        spread = [0.6 * self.truth.draw(count, rng), rng.normal(0, 0.35, (count, len(TYPES)))]
        amounts = np.exp(self.levels[kind] + np.hstack(spread))
        size = rng.lognormal(0, 0.25 if "size" in self.faults else 0.12, count)
        if "size" in self.faults:
            amounts *= size[:, None] ** np.linspace(0.8, 1.6, len(MARKERS))
        return amounts, size * (SIZES[kind] if "cell types" in self.faults else 1)

    def struck(self, fault: str, share: float, count: int) -> Array:
        return self.rng.random(count) < share * (fault in self.faults)

    def events(self, count: int) -> pd.DataFrame:
        """What passes the detector: cells, dead cells, pairs of cells and fragments."""
        rng = self.rng
        amounts, size = self.cells(count)
        dead = self.struck("dead cells", 0.2, count)
        # Dead cells shrink, and bind every antibody.
        amounts[dead] += rng.lognormal(0.5, 0.7, (dead.sum(), 1))
        size[dead] *= 0.8
        events = pd.DataFrame(amounts, columns=MARKERS).assign(
            size=size, nuclei=1.0, stain=rng.lognormal(0, 0.45, count) * np.where(dead, 60, 1)
        )
        second = events.sample(frac=1, random_state=rng).to_numpy()
        second = second * self.struck("doublets", 0.12, count)[:, None]
        widest = np.maximum(size, second[:, len(MARKERS)])
        events = (events + second).assign(widest=widest)
        fragment = self.struck("debris", 0.12, count)
        events.loc[fragment] *= rng.lognormal(-2.2, 0.55, (fragment.sum(), 1))
        return events

    def flow_rate(self, count: int) -> tuple[Array, Array]:
        """Each event's time in seconds and the signal's gain, which falls during a clog."""
        place = np.arange(count) / count
        clogged = (abs(place - self.rng.uniform(0.3, 0.7)) < 0.06) * ("unsteady" in self.faults)
        waits = self.rng.exponential(np.where(clogged, 0.02, 0.004))
        return waits.cumsum(), np.where(clogged, 0.35, 1)

    def strengths(self) -> dict[frozenset[str], float]:
        pairs = map(frozenset, combinations(STATES, 2))
        return dict(zip(pairs, self.truth.partial_correlations, strict=True))


def _dye_spillover(rng: np.random.Generator) -> Array:
    """Emission has a long red tail, and another laser excites a dye only a little."""
    laser, peak = np.array(list(DYES.values())).T
    shift = peak - peak[:, None]
    tail = np.exp(-np.abs(shift) / np.where(shift > 0, 55, 22))
    matrix = tail * np.where(laser == laser[:, None], 0.7, 0.15) * rng.uniform(0.5, 1, tail.shape)
    np.fill_diagonal(matrix, 1)
    return matrix.round(4)


def flow_cytometer(biology: Biology, folder: Path, count: int) -> None:
    rng, faults = biology.rng, biology.faults
    order = rng.permutation(len(MARKERS))
    markers, dyes = [MARKERS[each] for each in order], [f"{dye}-A" for dye in DYES]
    brightness = np.exp(rng.uniform(np.log(1200), np.log(6000), len(dyes)))
    spills = any(fault.startswith("spillover") for fault in faults)
    matrix = _dye_spillover(rng) if spills else np.eye(len(dyes))
    channels = ["Time", "FSC-A", "FSC-H", "SSC-A", "BUV496-A", *dyes]

    def measure(events: pd.DataFrame, light: Array) -> Array:
        time, gain = biology.flow_rate(len(events))
        light = light @ matrix * gain[:, None]
        # Photons are counted, and the electronics add their own noise.
        light += rng.normal(0, np.sqrt(30**2 + 1.5 * light))
        if "spillover, compensated" in faults:
            light = light @ np.linalg.inv(matrix)
        blur = rng.lognormal(0, 0.15 if "size" in faults else 0.03, len(events))
        area, height = (60_000 * events[name] * blur for name in ("size", "widest"))
        height = 0.85 * height * rng.lognormal(0, 0.03, len(events))
        side = 25_000 * events["size"] * rng.lognormal(0, 0.25, len(events))
        stain = 200 * events["stain"] + rng.normal(0, 30, len(events))
        return np.column_stack([100 * time, area, height, side, stain, light]).clip(max=FULL_SCALE)

    def write(name: str, values: Array, labelled: bool = True) -> None:
        stated = {"spillover", "spillover, compensated"} & set(faults)
        write_fcs(
            folder / f"{name}.fcs",
            values,
            channels,
            markers=["", "", "", "", "Live Dead", *markers] if labelled else None,
            spillover=(dyes, matrix) if stated else None,
            instrument="LSRFortessa",
        )

    for tube in range(TUBES):
        events = biology.events(count)
        light = events[markers].to_numpy() * brightness
        # Clumps of antibody carry a few dyes off the scale together.
        clump = biology.struck("saturation", 0.04, count)
        light[clump, :4] += rng.lognormal(np.log(2 * FULL_SCALE), 0.4, (clump.sum(), 1))
        values = measure(events, light)
        write(f"tube_{tube + 1}", values)
        if "parent and child" in faults:
            bright = light[:, order.argsort()[:2]] / brightness[order.argsort()[:2]]
            write(f"tube_{tube + 1}_responders", values[np.log(bright).sum(axis=1) > 0])
    if "spillover, controls" in faults:
        for number, stained in enumerate(np.eye(len(dyes) + 1, len(dyes))):
            events = biology.events(2000)
            bound = rng.lognormal(np.log(30_000), 0.3, 2000) * (rng.random(2000) < 0.5)
            write(f"Sample_{number + 20}", measure(events, np.outer(bound, stained)), False)


def _metal_spillover(rng: np.random.Generator) -> Array:
    """Into the next mass either way, the oxide 16 above, and the same metal's other isotopes."""
    element = np.array([metal[:2] for metal in METALS])
    mass = np.array([int(metal[2:]) for metal in METALS])
    shift = mass - mass[:, None]
    most = 0.03 * (shift == 1) + 0.004 * (shift == -1) + 0.025 * (shift == 16)
    most = most + 0.012 * (element == element[:, None])
    matrix = most * rng.uniform(0.3, 1, most.shape)
    np.fill_diagonal(matrix, 1)
    return matrix


def mass_cytometer(biology: Biology, folder: Path, count: int) -> None:
    rng, faults = biology.rng, biology.faults
    markers = list(rng.permutation(MARKERS))
    least, most = (1, 8) if "few counts" in faults else (25, 400)
    ions = np.exp(rng.uniform(np.log(least), np.log(most), len(markers)))
    ions[np.isin(markers, TYPES)] = 100
    matrix = _metal_spillover(rng) if "spillover" in faults else np.eye(len(METALS))
    metals = ["Ce140", "Lu175", "Ir191", "Ir193", "Pt195", *METALS]
    for tube in range(TUBES):
        events = biology.events(count)
        time, gain = biology.flow_rate(count)
        # DNA follows the cell's size, loosely.
        dna = events["nuclei"] * (events["size"] / events["nuclei"]) ** 0.7
        dna = dna * rng.lognormal(0, 0.1, count)
        expected = np.column_stack(
            [
                np.full((count, 2), 0.05),
                np.outer(dna, [300, 520]),
                3 * events["stain"],
                events[markers].to_numpy() * ions @ matrix,
            ]
        )
        bead = biology.struck("beads", 0.05, count)
        # Four beads in five pass alone; the rest arrive with a cell.
        expected[bead & (rng.random(count) < 0.8)] *= 0.002
        load = bead * rng.lognormal(np.log(1500), 0.15, count)
        expected += np.outer(load, np.isin(metals, BEAD_METALS))
        counts = rng.poisson(expected * gain[:, None]) - rng.random(expected.shape)
        length = (rng.normal(18, 2.5, count) * events["nuclei"].clip(lower=0.5) ** 0.7).round()
        write_fcs(
            folder / f"tube_{tube + 1}.fcs",
            np.column_stack([1000 * time, length, counts]),
            ["Time", "Event_length", *(f"{metal}Di" for metal in metals)],
            markers=["", "", "", "", "DNA1", "DNA2", "Cisplatin", *markers],
            instrument="DVSSCIENCES-CYTOF-6.7.1014",
        )


def sequencer(biology: Biology, folder: Path, count: int) -> None:
    """Antibodies read by their barcodes."""
    rng, faults = biology.rng, biology.faults
    least, most = (1, 8) if "few counts" in faults else (30, 500)
    reads = np.exp(rng.uniform(np.log(least), np.log(most), len(MARKERS)))
    reads[len(STATES) :] = 150
    amounts, _ = biology.cells(TUBES * count)
    depth = rng.lognormal(0, 0.6 * ("depth" in faults), (len(amounts), 1))
    counts = pd.DataFrame(rng.poisson(amounts * reads * depth), columns=MARKERS)
    counts.to_csv(folder / "counts.csv", index=False)


INSTRUMENTS: dict[str, Callable[[Biology, Path, int], None]] = {
    "flow": flow_cytometer,
    "mass": mass_cytometer,
    "sequenced": sequencer,
}


def acquire(
    instrument: str, faults: Collection[str], folder: Path, seed: int, count: int = 10_000
) -> dict[frozenset[str], float]:
    """Write a study of `count` events a tube, and give the true partial correlations."""
    biology = Biology.draw(faults, seed)
    INSTRUMENTS[instrument](biology, folder, count)
    return biology.strengths()
