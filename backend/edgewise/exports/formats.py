"""The files that a network can be taken away as."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from edgewise.core.errors import InputError
from edgewise.exports.cytoscape import write_cx2, write_graphml
from edgewise.exports.display import Display
from edgewise.exports.draws import write_draws
from edgewise.exports.figure.printing import write_pdf, write_png
from edgewise.exports.figure.svg import write_svg
from edgewise.exports.methods import write_methods, write_recipe
from edgewise.exports.report import write_report
from edgewise.exports.spreadsheets import write_csv, write_xlsx
from edgewise.results.network import Network
from edgewise.results.sharing import Naming, is_shared, shared, shared_level

MAIN_FIT = "main"
FIGURES = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Format:
    extension: str
    """Without the dot."""
    media_type: str
    writer: Callable[[Network, Display], bytes]
    whole: bool = False
    """Whether it holds every population, whichever is on screen."""

    def write(self, network: Network, display: Display) -> bytes:
        if not (self.whole or is_shared(network)):
            # A table's columns are named after what the owner compared.
            naming = Naming(show_names=display.show_names)
            network = shared(network, naming, keep_compared=self.extension not in FIGURES)
            panels = [shared_level(network, name) for name in display.panel_names]
            places = {
                f"[{shared_level(network, name[1:-1])}]" if name == f"[{name[1:-1]}]" else name: at
                for name, at in display.positions.items()
            }
            chosen = {"population": display.population, "comparison": display.comparison}
            words = {key: own and shared_level(network, own) for key, own in chosen.items()}
            display = display.model_copy(
                update={"panel_names": panels, "positions": places} | words
            )
        shown = network.within(display.population)
        return self.writer(network if self.whole else shown, display)


def _write_own_report(network: Network, display: Display) -> bytes:
    return write_report({MAIN_FIT: network}, display)


XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    each.extension: each
    for each in (
        Format("csv", "text/csv", write_csv),
        Format("xlsx", XLSX_TYPE, write_xlsx),
        Format("svg", "image/svg+xml", write_svg),
        Format("pdf", "application/pdf", write_pdf),
        Format("png", "image/png", write_png),
        Format("graphml", "application/graphml+xml", write_graphml),
        Format("cx2", "application/json", write_cx2),
        Format("nc", "application/x-netcdf", write_draws),
        Format("txt", "text/plain", write_methods),
        Format("json", "application/json", write_recipe, whole=True),
        Format("html", "text/html", _write_own_report, whole=True),
    )
}


def format_of(path: Path) -> Format:
    extension = path.suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        known = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"{path.name}: the extension picks the format. Use one of {known}.")
    return FORMATS[extension]
