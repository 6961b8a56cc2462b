"""What the routes of one running server share."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy.orm import Session

from edgewise.service.api.metrics import Metrics
from edgewise.service.api.readers import Readers
from edgewise.service.api.results import Results
from edgewise.service.jobs.broker import Doorbell
from edgewise.service.settings import Settings
from edgewise.service.store.database import Database
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.people import digest


@dataclass
class Service:
    settings: Settings
    database: Database
    doorbell: Doorbell
    first_key: str | None
    closing: Callable[[], bool]

    def __post_init__(self) -> None:
        self.folder = DataFolder(self.settings.data_dir)
        self.readers = Readers(self.settings)
        self.results = Results(self.folder, self.readers)
        self.metrics = Metrics(self.database, self.settings.data_dir)

    @property
    def lab_key(self) -> str | None:
        """None on loopback, where there is no login. A restore may replace the key's file."""
        if self.first_key and self.settings.lab_key is None:
            with suppress(OSError):
                return self.folder.lab_key.read_text().strip() or self.first_key
        return self.first_key

    @property
    def key_digest(self) -> str:
        return digest(self.lab_key or "")


async def _service(request: Request) -> Service:
    return request.app.state.service


ServiceDep = Annotated[Service, Depends(_service)]


async def _session(service: ServiceDep) -> AsyncIterator[Session]:
    with service.database() as session:
        yield session


SessionDep = Annotated[Session, Depends(_session, scope="function")]
