"""What Edgewise tells users about their data and their results."""

from typing import Literal

from edgewise.core.schema import Schema

Level = Literal["error", "warning", "info"]


class Note(Schema):
    level: Level = "info"
    text: str
