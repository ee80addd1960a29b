"""One try at a job, and what each kind of failure leads to."""

import logging
import time
import traceback
from collections.abc import Callable

from slack_sdk.errors import SlackApiError
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from bot.slack.client import refusal
from bot.slack.delivery.claims import Outcome
from bot.slack.delivery.jobs import Job, RetryLater, Unavailable
from bot.slack.delivery.outbox import Outbox
from bot.slack.text.blocks import notice
from qa_core.errors import ThreadQAError

log = logging.getLogger(__name__)

MOST_STRIKES = 4
OUTAGE_SECONDS = 30 * 60  # after this, an answer comes too late to help
FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 20
APOLOGY = "Sorry, something went wrong on my side and I could not deal with this. Please try again or ask a person."

_OUTAGES = (Unavailable, OperationalError, InterfaceError, PoolTimeoutError)


def attempt(job: Job, handle: Callable[[Job], None], outbox: Outbox) -> Outcome:
    giving_up = job.strikes >= MOST_STRIKES
    try:
        try:
            if giving_up:
                log.error("Setting %s aside: it keeps failing", job.key)
                raise ThreadQAError(APOLOGY)
            handle(job)
        except ThreadQAError as error:
            _tell(job, str(error), outbox)
        return Outcome(job)
    except RetryLater as wait:
        return Outcome(job, wait.seconds, pause_channel=True)
    except Exception as error:
        log.warning("%s failed: %s", job.key, describe(error))
        if not isinstance(error, _OUTAGES):
            job.strikes += 1
        elif time.time() - job.queued_at > OUTAGE_SECONDS and job.attempts >= MOST_STRIKES:
            job.strikes = max(job.strikes, MOST_STRIKES) + giving_up
        job.attempts += 1
        if job.strikes >= 2 * MOST_STRIKES or (giving_up and isinstance(error, SlackApiError)):
            return Outcome(job)
        return Outcome(job, min(FIRST_RETRY_SECONDS * 2 ** min(job.attempts - 1, 10), LONGEST_RETRY_SECONDS))


def describe(error: BaseException) -> str:
    """For the log, so without the error's own words, which may quote a question."""
    if isinstance(error, SlackApiError):
        return f"Slack said {refusal(error)}"
    if isinstance(error, Unavailable | RetryLater):
        return str(error)
    if isinstance(error, OperationalError):
        return f"the database said {str(error.orig).splitlines()[0]}"
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    return f"{type(error).__name__} at " + " > ".join(f"{frame.name}:{frame.lineno}" for frame in frames)


def _tell(job: Job, words: str, outbox: Outbox) -> None:
    """Where the job came from, as nearly as its payload says."""
    content = notice(words)
    if job.payload.get("unprompted"):
        return
    if response_url := job.payload.get("response_url"):
        outbox.respond(response_url, content)
    elif job.channel and "reply_under" in job.payload:
        outbox.post(job, job.channel, content, job.payload["reply_under"])
    elif job.channel and job.user:
        outbox.whisper(job.channel, job.user, content)
    elif job.user:
        outbox.post(job, outbox.direct_channel(job.user), content, part="problem")
