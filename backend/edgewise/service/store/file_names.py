"""A file is known by its whole name in the study. Recipes use the end that tells it apart."""

from pathlib import PurePosixPath

from edgewise.core.errors import InputError
from edgewise.core.phrases import listing
from edgewise.service.store.folder import StoredFile

Names = dict[str, dict[str, str]]
"""By a stored file's id, the whole and the short name of each file in it."""


def is_named(whole: str, short: str | None) -> bool:
    return bool(short) and f"/{whole}".endswith(f"/{short}")


def with_names(
    files: list[StoredFile], names: Names, inherited: dict[str, list[str]] | None = None
) -> list[StoredFile]:
    """Each with the short names that it has had, the present one last."""

    def history(file: StoredFile, whole: str, short: str) -> list[str]:
        former = (inherited or file.names).get(whole, [])
        return [name for name in former if name != short] + [short]

    return [
        file.model_copy(
            update={
                "names": {
                    whole: history(file, whole, short)
                    for whole, short in names.get(file.id, {}).items()
                }
            }
        )
        for file in files
    ]


def renames(files: list[StoredFile]) -> dict[str, str]:
    """From the names that files no longer have to those that they have."""
    histories = [names for file in files for names in file.names.values() if names[-1]]
    present = {names[-1] for names in histories}
    return {old: names[-1] for names in histories for old in names if old and old not in present}


def members(file: StoredFile) -> list[str]:
    archives = {str(parent) for name in file.names for parent in PurePosixPath(name).parents}
    return [name for name in file.names if name != file.name and name not in archives]


def with_added(
    files: list[StoredFile], added: list[StoredFile], unreadable: list[str]
) -> list[StoredFile]:
    """A new copy of a file takes its name and its place, also in an archive."""
    holders = {name: file for file in files for name in (file.name, *members(file))}
    holders = {name: file for name, file in holders.items() if file.kind is None}
    kept, claimed = list(files), {file.name for file in added}
    for new in added:
        if new.kind:
            kept = [file for file in kept if file.kind != new.kind or file not in files] + [new]
            continue
        free = [name for name in holders if name == new.name or name not in claimed]
        if (name := _copied(new.name, free, unreadable)) is None:
            kept.append(new)
            continue
        holder, new = holders.pop(name), new.model_copy(update={"name": name})
        place = next((at for at, file in enumerate(kept) if file.id == holder.id), len(kept))
        if name != holder.name and place < len(kept):
            kept[place] = kept[place].model_copy(update={"without": [*kept[place].without, name]})
        kept.insert(place + 1, new)
        # A new archive also replaces the copies that stood in for the old one's members.
        kept = [f for f in kept if f not in files or not f"{f.name}/".startswith(f"{name}/")]
    return kept


def _copied(new: str, present: list[str], unreadable: list[str]) -> str | None:
    """Of which file this is a new copy. A namesake in another folder is another file."""
    if new in present:
        return new
    namesakes = [name for name in present if is_named(name, PurePosixPath(new).name)]
    broken = [name for name in namesakes if any(is_named(name, each) for each in unreadable)]
    meant = [name for name in namesakes if is_named(name, new)]
    found = [name for name in broken if name in meant] or meant or broken
    if len(found) > 1 and meant:
        raise InputError(
            f"{new} could be a new copy of any of {listing(found, 4)}. Drop it inside its "
            "folder, or give it another name."
        )
    return found[0] if len(found) == 1 else None
