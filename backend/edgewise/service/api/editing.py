"""An edit from the set-up page, or a recipe file, as a change to the saved set-up."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from edgewise import workflow
from edgewise.core.errors import InputError
from edgewise.service.api.descriptions import describe_files
from edgewise.service.api.revising import Draft
from edgewise.service.api.schemas import Edit, Setup
from edgewise.service.store.file_names import renames
from edgewise.service.store.folder import StoredFile
from edgewise.service.store.litter import CLEARED
from edgewise.service.store.merging import ContestedError, merge
from edgewise.service.store.tables import Json
from edgewise.study.recipe import Recipe, saved_request

RECIPE_BYTES = 10**7


def setup_of(draft: Draft) -> Setup:
    return Setup(recipe=draft.recipe, suggested=draft.suggested, files=describe_files(draft.files))


def edited(saved: Draft, edit: Edit, on_disk: dict[str, Path]) -> Draft:
    """`on_disk` holds, by id, the files that were taken out too."""
    renamed = renames(saved.files)

    def parts(setup: Setup) -> Json:
        recipe = setup.recipe.with_files_renamed(renamed)
        return {
            "recipe": recipe.model_dump(mode="json", exclude_none=True),
            "model": setup.suggested,
            "files": {f.id: f.model_dump(include={"name", "kind", "without"}) for f in setup.files},
        }

    before, after, present = map(parts, (edit.before, edit.after, setup_of(saved)))
    # One model's options mean nothing to another.
    both = before["model"] not in (after["model"], present["model"])
    if both and after["model"].get("model") != present["model"].get("model"):
        raise ContestedError(("model",))
    merged = merge(before, after, present)
    try:
        recipe = Recipe(**merged["recipe"])
    except ValidationError as error:
        raise ContestedError(("recipe", *map(str, error.errors()[0]["loc"]))) from None
    stored = {file.id: file for file in saved.files}
    files = [
        _file(file_id, entry, stored.get(file_id), on_disk.get(file_id))
        for file_id, entry in (merged.get("files") or {}).items()
    ]
    return Draft(files, recipe, merged.get("model") or {})


def _file(file_id: str, entry: Json, stored: StoredFile | None, path: Path | None) -> StoredFile:
    if "name" not in entry:
        raise ContestedError(("files",))
    if stored:
        return stored.model_copy(update={"without": entry["without"]})
    if path is None:
        raise InputError(CLEARED)
    return StoredFile(id=file_id, upload=path.parent.name, size=path.stat().st_size, **entry)


def recipe_in(path: Path, name: str, insist: bool) -> tuple[Recipe, Json] | None:
    """The recipe and the model with its options, if that is what this file holds."""
    saved: Any = None
    if (insist or name.lower().endswith(".json")) and path.stat().st_size <= RECIPE_BYTES:
        try:
            saved = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            saved = None
    keys = saved.keys() if isinstance(saved, dict) else set()
    flat = bool(keys) and keys <= workflow.request_schema().model_fields.keys()
    if not (flat or "recipe" in keys) or not isinstance(saved.get("recipe", {}), dict):
        if insist:
            raise InputError(f"{name} is not a recipe. Choose a file made with “Save recipe”.")
        return None
    try:
        request = workflow.parse_request(saved_request(saved) if "recipe" in saved else saved)
    except (InputError, TypeError) as error:
        raise InputError(f"The recipe {name} cannot be used. {error}") from None
    return request.recipe, ({"model": request.model} if request.model else {}) | request.options
