"""What Edgewise tells users about their data and their results."""

from typing import Literal

from edgewise.core.schema import Schema


class Note(Schema):
    level: Literal["info", "warning"] = "info"
    text: str
