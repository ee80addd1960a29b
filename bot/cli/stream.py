"""`ask --stream`: a JSON object a line in, one out."""

import json
import uuid
from collections.abc import Iterable
from typing import Any, TextIO

from pydantic import BaseModel, ConfigDict, ValidationError

from bot.cli.replies import reply_json
from qa_core import KnowledgeBase, ThreadQAError
from qa_core.dialogue.message import WordlessError
from qa_core.reply import Verdict


class Request(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str | None = None
    thread: str | None = None
    user: str | None = None
    answer_id: str | None = None
    vote: Verdict | None = None
    source: str | None = None


def answer_stream(
    knowledge: KnowledgeBase, lines: Iterable[bytes], output: TextIO, collections: list[str] | None, explain: bool
) -> None:
    knowledge.warm_up()
    for line in lines:
        try:
            response = _respond(knowledge, Request.model_validate_json(line), collections, explain)
        except ValidationError as error:
            problem = error.errors()[0]
            response = {
                "error": f"{''.join(map(str, problem['loc'])) or 'Each line is a JSON object'}: {problem['msg']}"
            }
        except WordlessError as error:
            response = {"answer_id": uuid.uuid4().hex, "kind": "none", "candidates": [], "message": str(error)}
        except ThreadQAError as error:
            response = {"error": str(error)}
        print(json.dumps(response), file=output, flush=True)


def _respond(
    knowledge: KnowledgeBase, request: Request, collections: list[str] | None, explain: bool
) -> dict[str, Any]:
    if request.question is not None and request.vote is None:
        reply = knowledge.ask(request.question, thread=request.thread, user=request.user, collections=collections)
        return reply_json(reply, explain)
    if request.vote and request.answer_id and request.user:
        knowledge.vote(request.answer_id, request.user, request.vote, source=request.source)
        return {"ok": True}
    raise ThreadQAError('A line needs either "question", or "answer_id", "user" and "vote".')
