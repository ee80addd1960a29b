"""Copies of one answer run as one candidate. As rivals, they would split its chance and take several places."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from qa_core.ranking.hit import Hit, joiner
from qa_core.search.query import Target
from qa_core.search.snapshot import Snapshot


def without_copies(hits: Sequence[Hit], snapshot: Snapshot, excluded: Collection[Target]) -> list[Hit]:
    """The copies of what is `excluded` go too."""
    groups: dict[Hashable, list[Hit]] = defaultdict(list)
    for hit in hits:
        groups[_wording(hit.target, snapshot)].append(hit)
    for target in excluded:
        groups.pop(_wording(target, snapshot), None)
    return [_joined(copies) if len(copies) > 1 else copies[0] for copies in groups.values()]


def _wording(target: Target, snapshot: Snapshot) -> Hashable:
    """Without a document's title, which is often its file's name."""
    if target.kind == "passage":
        passage = snapshot.documents[target.id].indexed.passage
        return passage.headings, passage.blocks
    if not (stored := snapshot.faq.entries.get(target.id)):
        return None
    entry = stored.entry
    link = None if entry.page else entry.link  # an entry found in a page links to that page
    return entry.questions[0].casefold(), entry.answer, link, entry.prompts, entry.always_person


def _joined(copies: Sequence[Hit]) -> Hit:
    """It is shown as the copy that fits the question best, or else as the oldest."""
    shown = max(copies, key=lambda hit: (round(hit.features["cosine"], 3), -hit.target.id))
    features = {
        name: float(joiner(name).reduce([hit.features[name] for hit in copies if name in hit.features]))
        for name in dict.fromkeys(name for hit in copies for name in hit.features)
    }
    return replace(shown, features=features, likes=sum(hit.likes for hit in copies))
