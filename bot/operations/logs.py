"""One record a line, with no secrets and, by default, nothing that people wrote."""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime

from sqlalchemy.exc import OperationalError

from bot.operations.settings import OperationSettings

OUR_PACKAGES = ("bot", "qa_core")

_SECRETS = re.compile(
    r"\b(?:xox[a-z]|xapp)[-.][\w.-]+"  # Slack's tokens
    r"|(?<=://)[^\s/@]*:[^\s/]*(?=@)"  # a URL's user and password
    r"|(?:(?<=[?&]ticket=)|(?<=[?&]password=))[^\s&'\"]+"
    r"|(?<=//hooks\.slack\.com/)[^\s'\"]+"  # a response URL lets anyone post
)
# Libraries say what happened first, and put the payload after one of these.
_DETAILS = re.compile(r"\s*[:({\[\"'\n].*", re.DOTALL)


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool, with_text: bool) -> None:
        super().__init__()
        self._as_json, self._with_text = as_json, with_text

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if not self._with_text and record.name.partition(".")[0] not in OUR_PACKAGES:
            message = _DETAILS.sub("", message)
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": message,
        }
        if record.exc_info and (error := record.exc_info[1]):
            fields["error"] = self._describe(error)
        fields = {name: _SECRETS.sub("[secret]", value) for name, value in fields.items()}
        return json.dumps(fields) if self._as_json else " ".join(fields.values())

    def _describe(self, error: BaseException) -> str:
        if self._with_text:
            return "".join(traceback.format_exception(error))
        # An error's own words may quote a question, unless they come from the system or the database's state.
        cause = ""
        if isinstance(error, OperationalError):
            cause = str(error.orig).partition("\n")[0]
        elif isinstance(error, OSError):
            cause = error.strerror or ""
        return f"{type(error).__name__}({cause})\n" + "".join(traceback.format_tb(error.__traceback__))


def configure_logging() -> None:
    """Send our log records, and libraries' warnings and errors, to standard error."""
    settings = OperationSettings()
    as_json = settings.log_format == "json" if settings.log_format else not sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=as_json, with_text=settings.log_text))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(level)
