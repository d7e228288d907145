"""What requests about one's own account may hold."""

from pydantic import Field

from arena.service.requests import RequestModel


class NewAccount(RequestModel):
    name: str
    password: str
    invite: str = ""


class PasswordReset(RequestModel):
    name: str = Field(description="The account's name or address.")


class NewLogin(RequestModel):
    name: str
    password: str
    label: str = ""
    upload_only: bool = Field(default=False, description="Limits the token to uploading, and reading verdicts.")
