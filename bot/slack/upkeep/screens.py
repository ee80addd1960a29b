"""The queued half of every interaction: check the right, do the work, show the result."""

import json
from collections.abc import Callable
from dataclasses import replace

from slack_sdk.errors import SlackApiError

from bot.slack.client import refusal
from bot.slack.delivery.jobs import Job, RetryLater, Unavailable
from bot.slack.services import Services
from bot.slack.text import blocks
from bot.slack.upkeep import routes
from bot.slack.upkeep.editors import Editors
from bot.slack.upkeep.home import Page, home_view
from bot.slack.upkeep.views import View, modal, notice, notice_of, with_notice
from bot.slack.upkeep.visits import Visit
from qa_core.curation.collections import ensure_some_collection
from qa_core.curation.curator import Curator
from qa_core.errors import ThreadQAError

HOME, MODAL, _LATE = "upkeep_home", "upkeep_modal", "upkeep_late"
_LOOKS_FOR_MODAL = 2


class Screens:
    def __init__(self, services: Services, editors: Editors) -> None:
        self._services = services
        self._editors = editors

    def handlers(self) -> dict[str, Callable[[Job], None]]:
        return {HOME: self._home, MODAL: self._modal, _LATE: self._show_late}

    def _home(self, job: Job) -> None:
        visit, route, said = self._visit(job), job.payload.get("route"), job.payload.get("said")
        page = Page(*job.payload.get("page", ()))
        if route == "page":
            page = Page(*visit.value)
        elif route == "search":
            page = Page.of_search(visit.value)
        elif route:
            try:
                said = routes.HOME_ACTIONS[route](_permitted(visit, route))
            except ThreadQAError as error:
                said = f"⚠️ {error}"
            # A job of its own, so that a failure to show the result does not repeat the change.
            self._refresh_home(job, said)
            return
        self._services.client.views_publish(user_id=visit.user, view=home_view(visit, page, said))

    def _modal(self, job: Job) -> None:
        visit, route, sent = self._visit(job), job.payload["route"], job.payload.get("form")
        try:
            view = (routes.FORMS if sent else routes.MODALS)[route](_permitted(visit, route))
        except ThreadQAError as error:
            view = with_notice(sent, f"⚠️ {error}") if sent else modal("Sorry", notice(str(error)))
        if "page" in job.payload:
            carried = json.loads(view.get("private_metadata") or "{}")
            view["private_metadata"] = json.dumps(carried | {"page": job.payload["page"]})
        try:
            self._show(job, view)
        except (SlackApiError, RetryLater, Unavailable):
            late = {"at": job.payload["at"], "view": view}
            self._services.queue.put(replace(job, kind=_LATE, key=f"{job.key} late", payload=late))
        if "page" in job.payload and notice_of(view):
            self._refresh_home(job, None)

    def _show_late(self, job: Job) -> None:
        """Slack was busy, or had not yet taken in the acknowledgement, or the modal has been closed."""
        try:
            self._show(job, job.payload["view"])
        except SlackApiError as error:
            if refusal(error) != "not_found":
                raise
            if job.attempts < _LOOKS_FOR_MODAL:
                raise Unavailable("views.update: the modal is not there") from None
            if job.user and (outcome := notice_of(job.payload["view"])):
                outbox = self._services.outbox
                outbox.post(job, outbox.direct_channel(job.user), blocks.notice(outcome))

    def _show(self, job: Job, view: View) -> None:
        self._services.client.views_update(view=view, **job.payload["at"])

    def _refresh_home(self, job: Job, said: str | None) -> None:
        payload = {"page": job.payload.get("page", ()), "said": said}
        self._services.queue.put(
            Job(HOME, f"{job.key} home", f"{HOME} {job.user}", job.user, None, payload, urgent=True)
        )

    def _visit(self, job: Job) -> Visit:
        user = str(job.user)
        ensure_some_collection(self._services.kb.database)
        curator = Curator(self._services.kb, user, frozenset(self._services.access.for_person(user)))
        return Visit(self._services, job, curator, user in self._editors)


def _permitted(visit: Visit, route: str) -> Visit:
    if not visit.is_editor and route not in routes.FOR_EVERYONE:
        raise ThreadQAError("Only editors can do this. Ask a workspace admin to do it, or to make you an editor.")
    return visit
