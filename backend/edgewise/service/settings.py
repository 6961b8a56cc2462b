"""The service's settings, each an environment variable that starts with EDGEWISE_."""

import os
from pathlib import Path
from typing import Literal

import platformdirs
import psutil
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from edgewise.core.errors import InputError
from edgewise.core.limits import GIGABYTE, Limits
from edgewise.core.validation import in_plain_words


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EDGEWISE_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("edgewise"))
    database_url: SecretStr | None = None
    database_password_file: Path | None = None
    broker_url: SecretStr | None = None
    embedded_worker: bool | None = None
    """By default the API runs jobs itself unless it is given a broker."""

    lab_key: SecretStr | None = Field(None, min_length=12)
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s]+/?$")
    log_level: Literal["debug", "info", "warning", "error"] | None = None

    limits: Limits = Limits()
    storage_bytes: PositiveInt = 200 * GIGABYTE
    queued_jobs: PositiveInt = 500
    job_seconds: PositiveFloat = 24 * 3600
    job_memory_bytes: PositiveInt = Field(
        default_factory=lambda: int(0.8 * psutil.virtual_memory().total)
    )

    slots: PositiveInt = Field(default_factory=lambda: max(3, (os.cpu_count() or 1) // 2))
    quick_seconds: PositiveFloat = 10
    lease_seconds: PositiveFloat = 20
    attempts: PositiveInt = 3
    abandoned_seconds: PositiveFloat = 6 * 3600
    warm_up: bool = True


def load_settings(data_dir: Path | None = None) -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = "__".join(map(str, problem["loc"])).upper()
        # The value may be a secret.
        fault = in_plain_words([{**problem, "loc": (), "input": None}], "It")
        raise InputError(f"EDGEWISE_{name} cannot be used. {fault}") from None
    folder = Path(data_dir or settings.data_dir).expanduser().resolve()
    return settings.model_copy(update={"data_dir": folder})
