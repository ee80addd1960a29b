"""A Rasa project: the examples of each intent, with the response that it leads to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, one_line
from qa_core.ingest.formats.records import TEMPLATE, read_records, without_dead_prompts
from qa_core.ingest.links import Address

_RASA_FILE = re.compile(r"^(?:nlu|responses|rules):", re.MULTILINE)
_ANNOTATION = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\{[^\[\]]*\}\])")


def read(*files: SourceFile, options: ReadOptions) -> Contents:
    projects = [(file.name, _load(file)) for file in files]
    responses = {name: texts for _, data in projects for name, texts in (data.get("responses") or {}).items()}
    blocks = [(name, block) for name, data in projects for block in data.get("nlu") or ()]
    if not blocks:
        return Contents()
    if not responses:
        raise ThreadQAError("It has Rasa intents but no responses. Import the folder that also holds domain.yml.")
    ruled = dict(pair for _, data in projects for pair in _ruled_actions(data.get("rules") or []))
    examples: dict[str, list[str]] = defaultdict(list)
    found: list[tuple[str, dict[str, Any]]] = []
    origins, skips = {}, []
    for name, block in blocks:
        if "intent" in block:
            examples[block["intent"]] += _examples(block)
            origins[block["intent"]] = name
        elif "synonym" in block:
            found.append((f"synonym {block['synonym']}", {"synonyms": [block["synonym"], *_examples(block)]}))
    for intent, questions in examples.items():
        place, variants = f"intent {intent}", responses.get(f"utter_{intent}") or responses.get(ruled.get(intent)) or []
        response = next((variant for variant in variants if variant.get("text") and "condition" not in variant), None)
        if response is None:
            skips.append(Skip(origins[intent], "It has no fixed text response.", place, failed=False))
        elif re.search(r"\{\w+\}", response["text"]):
            skips.append(Skip(origins[intent], TEMPLATE, place))
        else:
            prompts = [(button["title"], button.get("payload", "")[1:]) for button in response.get("buttons", ())]
            answer = "\n\n".join(filter(None, (response["text"].strip(), response.get("image"))))
            found.append((place, {"id": intent, "questions": questions, "answer": answer, "prompts": prompts}))
    contents = read_records(found, Address(blocks[0][0]))
    contents.skips += skips
    return without_dead_prompts(contents)


def _load(file: SourceFile) -> dict[str, Any]:
    if not _RASA_FILE.search(text := file.text()):
        return {}
    try:
        return yaml.load(text, yaml.BaseLoader)  # which leaves "yes" and "10:30" as text
    except yaml.YAMLError as error:
        raise ThreadQAError(f"{file.name} is not valid YAML: {one_line(str(error))}. Correct it.") from None


def _examples(block: dict[str, Any]) -> list[str]:
    examples = block.get("examples") or []
    if isinstance(examples, str):
        lines = [line.strip().removeprefix("- ") for line in examples.split("\n")]
    else:
        lines = [example["text"] if isinstance(example, dict) else example for example in examples]
    return [_ANNOTATION.sub(r"\1", line) for line in lines]


def _ruled_actions(rules: list[Any]) -> Iterator[tuple[str, str]]:
    for rule in rules:
        if isinstance(rule, dict) and "condition" not in rule:
            for step, following in pairwise(rule.get("steps", [])[:2]):
                if "intent" in step and "action" in following:
                    yield step["intent"], following["action"]
