"""The arena's offer, accounts and tokens."""

from typing import Any

from apiflask import APIBlueprint

from arena.service.accounts import api_tokens, logins, registration
from arena.service.accounts.requests import NewAccount, NewLogin, PasswordReset
from arena.service.contests.reports import contest_info
from arena.service.mail import outbox
from arena.service.permissions import VISITOR
from arena.service.submissions.destination import likely_contests
from arena_dashboard.api import answers
from arena_dashboard.context import client_address, contest, rate_limits, status, store
from arena_dashboard.rate_limits import REGISTRATIONS, RESETS_BY_ADDRESS, limited
from arena_dashboard.security import api_account, bearer

blueprint = APIBlueprint("accounts_api", __name__, tag="Accounts", url_prefix="/api/v1")


@blueprint.get("/arena")
@blueprint.output(answers.ArenaStatus)
def arena() -> Any:
    """Who may register, what bots may use, and where the gateway is."""
    return answers.ArenaStatus.of(status(VISITOR), registration=registration.registration_mode(store(), VISITOR))


@blueprint.post("/accounts")
@limited(REGISTRATIONS)
@blueprint.input(NewAccount, arg_name="body")
@blueprint.output(answers.Account, 201)
def register(body: NewAccount) -> Any:
    """Register."""
    return registration.register(store(), **body.model_dump())


@blueprint.post("/login")
@blueprint.input(NewLogin, arg_name="body")
@blueprint.output(answers.NewToken, 201)
def log_in(body: NewLogin) -> Any:
    """Get an API token for a name and password."""
    with rate_limits().password_check(body.name, client_address()):
        account = logins.log_in(store(), body.name, body.password)
    token = api_tokens.new_api_token(store(), account, body.label, upload_only=body.upload_only)
    return {"name": account.name, "token": token}


@blueprint.post("/password-resets")
@limited(RESETS_BY_ADDRESS)
@blueprint.input(PasswordReset, arg_name="body")
@blueprint.output({}, 204)
def ask_for_a_reset(body: PasswordReset) -> str:
    """Have a link mailed that sets a new password. The answer is the same for an account that does not exist."""
    rate_limits().count_a_reset(body.name)
    outbox.ask_for_a_reset(store(), VISITOR, body.name)
    return ""


@blueprint.get("/account")
@blueprint.auth_required(bearer)
@blueprint.output(answers.OwnAccount)
def account() -> Any:
    """Whose token this is, and their team."""
    team = contest_info(store(), api_account(), contest()).team
    return answers.OwnAccount.of(api_account(), team=team, contests=likely_contests(store(), api_account()))


@blueprint.get("/tokens")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Tokens)
def list_tokens() -> Any:
    """Your API tokens and bot tokens."""
    return {"tokens": api_tokens.own_tokens(store(), api_account())}


@blueprint.delete("/tokens/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def revoke_token(number: int) -> str:
    """Revoke one of your tokens."""
    api_tokens.revoke_token(store(), api_account(), number)
    return ""
