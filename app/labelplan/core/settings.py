"""Everything an operator can set, each as a `LABELPLAN_*` variable."""

import json
import re
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from labelplan.loadfiles.limits import MIB, Limits

GIB = 2**30


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="LABELPLAN_", env_ignore_empty=True)

    data_dir: Path = Path("labelplan-data")
    database_url: SecretStr | None = None
    database_password: SecretStr | None = None
    broker_password: SecretStr | None = None
    broker_url: SecretStr | None = None
    storage_url: str | None = None
    cache_bytes: PositiveInt = 20 * GIB
    api_key: SecretStr | None = Field(default=None, min_length=32)
    admin_key: SecretStr | None = Field(default=None, min_length=32)
    path_prefix: str = ""

    log_level: Literal["info", "warning", "error"] = "info"

    default_representation: str = "lsa"
    models: dict[str, str] = {}
    webhook_hosts: list[str] = []

    max_body_bytes: PositiveInt = 32 * MIB
    max_upload_bytes: PositiveInt = 20 * GIB
    max_queued_jobs: PositiveInt = 10_000
    max_requests_per_second: PositiveFloat = 5_000

    lease_seconds: PositiveFloat = 20
    max_crashes: PositiveInt = 3
    short_worker: bool = True
    stray_seconds: PositiveFloat = 120

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("broker_url")
    @classmethod
    def _with_password(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if url is None:
            return None
        if re.match(r"\w+://[^@/?#]*[/?#\[\]][^@]*@", url.get_secret_value()):
            raise ValueError("A password with signs such as / or # goes in LABELPLAN_BROKER_PASSWORD.")
        parts = urlsplit(url.get_secret_value())
        if not (password := info.data.get("broker_password")):
            return url
        login = f"{parts.username or ''}:{quote(password.get_secret_value(), safe='')}"
        return SecretStr(parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}").geturl())

    @field_validator("admin_key")
    @classmethod
    def _opens_no_tenant(cls, key: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        other = info.data.get("api_key")
        if key and other and key.get_secret_value().strip() == other.get_secret_value().strip():
            raise ValueError("It must differ from LABELPLAN_API_KEY, since it may read no document.")
        return key

    @field_validator("path_prefix")
    @classmethod
    def _is_a_path(cls, prefix: str) -> str:
        if not re.fullmatch(r"(/[\w~-][\w.~-]*)*/?", prefix, re.ASCII):
            raise ValueError("Write it as a path, such as /labelplan, with no scheme or host.")
        if prefix.strip("/") in ("v1", "console", "docs"):
            raise ValueError("The service has a path of that name. Choose another, such as /labelplan.")
        return prefix.rstrip("/")

    @field_validator("storage_url")
    @classmethod
    def _names_a_bucket(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"s3://[a-z0-9.-]+(/[\w=-][\w.=-]*)*/?", url, re.ASCII):
            raise ValueError("Write it as s3://bucket/prefix. The server's address goes in AWS_ENDPOINT_URL.")
        return url and url.rstrip("/")

    @field_validator("webhook_hosts")
    @classmethod
    def _name_hosts(cls, hosts: list[str]) -> list[str]:
        if not all(re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?", each, re.ASCII) for each in hosts):
            raise ValueError("Write each as HOST or HOST:PORT, with no scheme, path or wildcard.")
        return [each.lower() for each in hosts]

    def as_environment(self) -> dict[str, str]:
        """These are for a child process. An empty value overrides an inherited one, and counts as unset."""
        return {f"LABELPLAN_{name.upper()}": _as_text(value) for name, value in self}


def _as_text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, dict | list):
        return json.dumps(value)
    return "" if value is None else str(value)
