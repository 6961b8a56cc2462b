"""The base of everything that crosses an interface as JSON."""

from pydantic import BaseModel, ConfigDict


class Schema(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        # Most commands use few schemas, and building them all slows start-up.
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )
