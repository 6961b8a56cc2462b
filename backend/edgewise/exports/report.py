"""The explorer and its results as one HTML file that opens offline."""

import base64
import gzip
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from pydantic_core import to_json

from edgewise.core.errors import EdgewiseError
from edgewise.exports.display import Display
from edgewise.exports.methods import fixed_text
from edgewise.models.registry import get_model
from edgewise.results.network import Network, OwnNetwork
from edgewise.results.sharing import Naming, plain_settings, shared, shared_level, shared_view
from edgewise.views.catalog import views

PLACEHOLDER = b"EDGEWISE_REPORT_DATA"
MOST_IN_FULL = 8


def write_report(
    networks: Mapping[str, Network],
    display: Display,
    analyses: Mapping[str, Mapping[str, Any]] | None = None,
    title: str | None = None,
) -> bytes:
    """`networks` and `analyses` are by fit id; the report opens on the first network."""
    template = files("edgewise") / "page" / "report.html"
    if not template.is_file():
        raise EdgewiseError("The page has not been built. Run `make page` in the checkout.")
    naming = Naming(show_names=display.show_names)
    networks = {key: shared(network, naming) for key, network in networks.items()}
    main = next(iter(networks.values()))
    names, on_screen = main.own_networks, shared_level(main, display.population or "")
    content = {
        "title": title,
        "view": shared_view(main, display.view),
        "fits": [
            {
                "id": key,
                "model": network.model,
                "title": get_model(network.model).title,
                "options": plain_settings(get_model(network.model).options, network.options),
                "recipe": network.prepared.recipe.model_dump(),
            }
            for key, network in networks.items()
        ],
        "views": {key: _answers(network) for key, network in networks.items()},
        "own_views": {name: _answers(main.within(name)) for name in _in_full(names, on_screen)},
        "analyses": analyses or {},
        "methods": {name: fixed_text(main.within(name)) for name in ["", *names]},
    }
    # Base64 has no character that HTML or a script could take for markup.
    packed = base64.b64encode(gzip.compress(to_json(content), compresslevel=3, mtime=0))
    return template.read_bytes().replace(PLACEHOLDER, packed, 1)


def _in_full(names: list[str], on_screen: str) -> list[str]:
    """Every population's network is in a report; the plots behind it, only for these."""
    return [name for at, name in enumerate(names) if at < MOST_IN_FULL or name == on_screen]


def _answers(network: Network) -> dict[str, list[dict[str, Any]]]:
    return {
        name: [
            {"question": question, "answer": view.compute(network, question)}
            for question in view.offline(network)
        ]
        for name, view in views().items()
        if not (name == "graph" and isinstance(network, OwnNetwork))
    }
