"""What staff do about an account, a team or a bot: suspending, barring, renaming and erasing."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.errors import InputError
from arena.messages import Message
from arena.service.accounts.logins import new_reset_token
from arena.service.moderation import accounts, renaming
from arena.service.moderation.bars import bar_bot
from arena.service.moderation.erasure import erase_account, erase_students
from arena_dashboard.context import address, contest, store
from arena_dashboard.errors import is_confirmed, require_tick, shown_on_the_form
from arena_dashboard.links import bot_url
from arena_dashboard.pages.confirming import confirmation_page
from arena_dashboard.pages.members import members_page
from arena_dashboard.pages.profiles import bot
from arena_dashboard.repeated_forms import previews
from arena_dashboard.security import page_account

blueprint = APIBlueprint("moderation", __name__, enable_openapi=False)


@blueprint.before_request
@login_required
def only_accounts() -> None:
    pass


@blueprint.get("/accounts/<name>")
def account(name: str) -> str:
    return _account_page(name)


@blueprint.post("/accounts/<name>")
def change_account(name: str) -> ResponseReturnValue:
    form, actor = request.form, page_account()
    with shown_on_the_form():
        match form.get("action"):
            case "appoint" | "dismiss":
                accounts.set_organiser(store(), actor, name, form["action"] == "appoint")
            case "suspend":
                accounts.suspend(store(), actor, name, form.get("reason", ""))
            case "reinstate":
                accounts.reinstate(store(), actor, name)
            case "rename":
                name = renaming.rename_account(
                    store(), actor, name, form.get("new_name", ""), lead_on="lead_on" in form
                )
            case "erase":
                require_tick()
                return render_template("erased.html", erasure=erase_account(store(), actor, name))
            case _:
                raise InputError("the form names no action")
        flash(gettext("Done."))
        # An organiser who has stepped down can no longer see this page.
        stepped_down = form["action"] == "dismiss" and name == actor.name
        return redirect(url_for("front.home") if stepped_down else url_for("moderation.account", name=name))
    return _account_page(name)


@blueprint.post("/organiser/accounts/<name>/reset")
def reset_link(name: str) -> str:
    link = address() + url_for("accounts.reset", token=new_reset_token(store(), page_account(), name))
    explanation = gettext(
        "The logins and tokens of %(name)s are revoked. This link sets a new password once, within a day.", name=name
    )
    return _account_page(name, secret=(explanation, link))


@blueprint.post("/contests/<contest>/teams")
def rename_team() -> ResponseReturnValue:
    form = request.form
    with shown_on_the_form():
        old, new = form.get("old_name", ""), form.get("new_name", "")
        new = renaming.rename_team(store(), page_account(), old, new, contest(), lead_on="lead_on" in form)
        flash(gettext("The team is now called %(name)s.", name=new))
        return redirect(url_for("members.members"))
    return members_page()


@blueprint.post("/contests/<contest>/erase-students")
@previews(lambda: not is_confirmed())
def erase_all() -> ResponseReturnValue:
    with shown_on_the_form():
        report = erase_students(store(), page_account(), contest(), dry_run=not is_confirmed())
        if is_confirmed():
            return render_template("erased.html", erasure=report)
        news = [
            Message("Their marks and their teams' code go too, so export the marks first. It cannot be undone."),
            Message("These accounts are erased: {accounts}", accounts=", ".join(report.erased) or "—"),
        ]
        if kept := ", ".join(report.kept):
            news.append(
                Message("These keep their accounts, and lose only what is in this contest: {accounts}", accounts=kept)
            )
        return confirmation_page(Message("Erase all the students?"), [], url_for("members.members"), news)
    return members_page()


@blueprint.post("/contests/<contest>/hide-accounts")
def hide_accounts() -> ResponseReturnValue:
    renaming.hide_accounts(store(), page_account(), contest())
    flash(gettext("Done."))
    return redirect(url_for("members.members"))


@blueprint.post("/bots/<owner>/<name>/staff")
def change_bot(owner: str, name: str) -> ResponseReturnValue:
    form, full_name = request.form, f"{owner}/{name}"
    with shown_on_the_form():
        if "new_name" in form:
            lead_on = "lead_on" in form
            full_name = renaming.rename_bot(
                store(), page_account(), full_name, form["new_name"], contest(), lead_on=lead_on
            )
        else:
            bar_bot(store(), page_account(), full_name, None if "unbar" in form else form.get("reason", ""), contest())
        flash(gettext("Done."))
        return redirect(bot_url(full_name))
    return bot(owner, name)


def _account_page(name: str, secret: tuple[str, str] | None = None) -> str:
    return render_template(
        "staff_account.html", account=accounts.account_info(store(), page_account(), name), secret=secret
    )
