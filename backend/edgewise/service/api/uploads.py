"""Streams a multipart upload into its final folder, refusing it as soon as it passes a limit."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from anyio import to_thread
from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from edgewise.core.errors import InputError, LimitError
from edgewise.service.errors import DiskFullError
from edgewise.service.settings import Settings
from edgewise.service.store.folder import StoredFile
from edgewise.service.store.studies import in_words, no_room
from edgewise.service.store.tables import new_id

BATCH_BYTES = 2**20
RESERVE_BYTES = 2**26
"""Left free for the database, so that a full disk can still be reported and cleared."""
FILE_NAME_LENGTH = 500
NO_FILES = 'Send at least one file, as multipart form data in the field "files".'
UPLOAD_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["files"],
                    "properties": {
                        "files": {"type": "array", "items": {"type": "string", "format": "binary"}}
                    },
                }
            }
        },
    }
}


class _Receiver:
    """The parser's callbacks."""

    def __init__(self, folder: Path, settings: Settings, room: int) -> None:
        self._folder = folder
        self._settings = settings
        self._room = room
        self._headers = bytearray()
        self._name = ""
        self.file: BinaryIO | None = None
        self.files: list[StoredFile] = []
        self.complete = False

    def on_part_begin(self) -> None:
        self._headers.clear()

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end].lower()

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end]

    def on_header_end(self) -> None:
        field, found, value = bytes(self._headers).partition(b"content-disposition")
        self._headers.clear()
        name = parse_options_header(value)[1].get(b"filename") if found and not field else None
        if name and self.file is None:
            # Browsers and curl send a quotation mark so, and escape nothing else that prints.
            self._open(name.decode(errors="replace").replace("%22", '"'))

    def _open(self, name: str) -> None:
        limit = self._settings.limits.files
        if len(self.files) >= limit:
            raise LimitError(f"A study holds at most {limit:,} files. Split it into several.")
        self._name = "".join(filter(str.isprintable, name))[-FILE_NAME_LENGTH:] or "unnamed"
        self.file = (self._folder / new_id()).open("wb")

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self._room -= end - start
        if self._room < 0:
            raise no_room(self._settings.storage_bytes)
        if self.file is None:
            return
        limit = self._settings.limits.file_bytes
        if self.file.tell() + end - start > limit:
            raise LimitError(
                f"{self._name} is larger than the limit of {in_words(limit)} a file. "
                "Split it, or export fewer cells."
            )
        self.file.write(memoryview(data)[start:end])

    def on_part_end(self) -> None:
        if self.file is None:
            return
        with self.file as file:
            file.flush()
            os.fsync(file.fileno())
            path, size = Path(file.name), file.tell()
        self.files.append(
            StoredFile(id=path.name, upload=self._folder.name, name=self._name, size=size)
        )
        self.file = None

    def on_end(self) -> None:
        self.complete = True


async def receive_files(
    request: Request, folder: Path, settings: Settings, room: int
) -> list[StoredFile]:
    """`room`: the bytes that this person may still store."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind != b"multipart/form-data" or not options.get(b"boundary"):
        raise InputError(NO_FILES)
    announced = int(request.headers.get("content-length", 0))
    if announced > room:
        raise no_room(settings.storage_bytes)
    if announced + RESERVE_BYTES > shutil.disk_usage(settings.data_dir).free:
        raise DiskFullError
    folder.mkdir(parents=True)
    receiver = _Receiver(folder, settings, room)
    callbacks: Any = {name: getattr(receiver, name) for name in dir(receiver) if name[:3] == "on_"}
    try:
        parser = MultipartParser(options[b"boundary"], callbacks)
        batch = bytearray()
        async for chunk in request.stream():
            batch += chunk
            if len(batch) >= BATCH_BYTES:
                await to_thread.run_sync(parser.write, bytes(batch))
                batch.clear()
        await to_thread.run_sync(parser.write, bytes(batch))
    except FormParserError:
        raise InputError(NO_FILES) from None
    finally:
        if receiver.file:
            with suppress(OSError):
                receiver.file.close()
    if not receiver.files and receiver.file is None:
        raise InputError(NO_FILES)
    if not receiver.complete:
        raise InputError("The upload was cut short. Send it again.")
    return receiver.files
