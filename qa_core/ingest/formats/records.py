"""Our own JSON Lines: an FAQ entry, a document or a group of synonyms on each line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from qa_core.content import Document, FaqEntry, Prompt, Section
from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import (
    ID_CHARACTERS,
    Contents,
    Names,
    ReadOptions,
    Skip,
    SourceFile,
    clean,
    id_for,
    one_line,
)
from qa_core.ingest.formats.text import text_blocks
from qa_core.ingest.links import Address

CLIENT_FILTER = "A client filter limits who may see it. Clear that, and import it into a restricted collection."
TEMPLATE = "Its answer is a template with blanks or conditions. Write it out in full."


def _cleaned(value: Any) -> Any:
    return clean(value) if isinstance(value, str) else value


def _filled(value: Any) -> Any:
    if not (value.strip() if isinstance(value, str) else value):
        raise ValueError("it is empty")
    return value


Text = Annotated[str, BeforeValidator(_cleaned)]
Terms = Annotated[
    list[Text],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    AfterValidator(lambda terms: list(dict.fromkeys(filter(None, map(one_line, terms))))),
]


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Text = Field("", max_length=ID_CHARACTERS)
    link: Text | None = Field(None, validation_alias=AliasChoices("link", "url"))


class EntryRecord(Record):
    questions: Annotated[Terms, AfterValidator(_filled)] = Field(validation_alias=AliasChoices("questions", "question"))
    answer: Annotated[Text, AfterValidator(_filled)]
    page: Text | None = None
    prompts: list[Prompt] = []
    context_only: bool = False
    always_person: bool = False
    owner: Text | None = None
    review_by: date | None = None
    collection: Text | None = None

    def add_to(self, contents: Contents, key: str, link: str | None) -> None:
        fields = self.model_dump(include={"answer", "page", "context_only", "always_person", "owner", "review_by"})
        prompts = tuple(Prompt(clean(label), clean(target)) for label, target in self.prompts)
        contents.entries.append(FaqEntry(key, tuple(self.questions), link=link, prompts=prompts, **fields))
        if self.collection:
            contents.collections[key] = self.collection


class DocumentRecord(Record):
    title: Text = ""
    text: Text
    keywords: Terms = []

    def add_to(self, contents: Contents, key: str, link: str | None) -> None:
        title, blocks = self.title.strip(), text_blocks(self.text)
        if len(blocks) > 1 and blocks[0].text == title:
            del blocks[0]
        if blocks:
            contents.documents.append(Document(key, title, (Section((), tuple(blocks), link),), tuple(self.keywords)))


class SynonymRecord(BaseModel):
    synonyms: Terms = Field(min_length=2)


def read(file: SourceFile, options: ReadOptions) -> Contents:
    return read_records(_lines(file.text()), Address(file.name, options.base_url))


def read_records(records: Iterable[tuple[str, Any]], address: Address) -> Contents:
    """Each record comes with its place in the file. Readers of other FAQ formats translate theirs to these."""
    contents = Contents()
    found: list[EntryRecord | DocumentRecord] = []
    places: dict[tuple[type, str], str] = {}
    for place, fields in records:
        try:
            record = _parse(fields)
            if isinstance(record, SynonymRecord):
                contents.synonyms.append(record.synonyms)
            elif record.id and (earlier := places.get((type(record), record.id))):
                raise ThreadQAError(f"The id {record.id!r} is already used on {earlier}. Give each its own.")
            else:
                places[type(record), record.id] = place
                found.append(record)
        except ThreadQAError as error:
            contents.skips.append(Skip(address.name, str(error), place))
            contents.spared |= _identity(fields)
    ids = Names(*(record.id for record in found))
    for record in found:
        name = record.questions[0] if isinstance(record, EntryRecord) else record.title or record.text[:200]
        record.add_to(contents, record.id or ids.unique(id_for(name)), record.link and address.resolve(record.link))
    return contents


def without_dead_prompts(contents: Contents) -> Contents:
    """Other products' buttons may also start forms and scripts."""
    ids = {entry.id for entry in contents.entries}
    contents.entries = [
        replace(entry, prompts=tuple(prompt for prompt in entry.prompts if prompt.entry in ids))
        for entry in contents.entries
    ]
    return contents


def _parse(fields: Any) -> EntryRecord | DocumentRecord | SynonymRecord:
    given = {name: value for name, value in fields.items() if value is not None} if isinstance(fields, dict) else {}
    try:
        if given.keys() & {"questions", "question", "answer"}:
            return EntryRecord.model_validate(given)
        if "text" in given:
            return DocumentRecord.model_validate(given)
        if "synonyms" in given:
            return SynonymRecord.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][0]
        if problem["type"] in ("missing", "value_error"):
            raise ThreadQAError(f"It has no {str(name).removesuffix('s')}. Fill that in or delete it.") from None
        shown = f"{name} {problem['input']!r:.60}"
        raise ThreadQAError(f"Its {shown} is not valid: {problem['msg']}. Correct it.") from None
    raise ThreadQAError('It is neither an entry, with "questions" and "answer", nor a document, with "text".')


def _identity(fields: Any) -> set[str]:
    match fields:
        case {"id": str(key) | int(key)} if key != "":
            return {str(key)}
        case {"questions": [str(question), *_]} | {"questions": str(question)} | {"question": str(question)}:
            return {one_line(question)}
    return set()


def _lines(text: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"line {number}", json.loads(line, strict=False)
            except json.JSONDecodeError as error:
                cause = f"Line {number} is not JSON: {error.msg} (column {error.colno})"
                raise ThreadQAError(f"{cause}. Put one whole object on each line.") from None
