import json

from qa_core.content import Prompt
from qa_core.ingest.reading import read_path

NOTION_ID = "0123456789abcdef" * 2


def texts(document):
    return [block.text for section in document.sections for block in section.blocks]


def test_qnabot(read):
    buttons = [{"text": "Mac", "value": "QID::VPN.2"}, {"text": "Form", "value": "start form"}]
    items = [
        {"qid": "VPN.1", "q": ["VPN?"], "a": "Plain.", "alt": {"markdown": "**Rich.**"}, "r": {"buttons": buttons}},
        {"qid": "VPN.2", "q": ["On a Mac?"], "a": "Use the app."},
        {"qid": "Hours", "type": "text", "passage": "We open at nine."},
        {"qid": "Pay", "q": ["Bands?"], "a": "A to F.", "clientFilterValues": "managers"},
        {"qid": "Hi", "q": ["Hello"], "a": "Hello {{UserInfo.GivenName}}"},
    ]
    contents = read("export.json", "\ufeff" + json.dumps({"qna": items}))
    assert [(entry.id, entry.answer, entry.prompts) for entry in contents.entries] == [
        ("VPN.1", "**Rich.**", (Prompt("Mac", "VPN.2"),)),
        ("VPN.2", "Use the app.", ()),
    ]
    assert texts(contents.documents[0]) == ["We open at nine."]
    assert [skip.place for skip in contents.skips] == ["item Pay", "item Hi"]


def test_zendesk_leaves_out_drafts_and_restricted_articles(read):
    article = {"id": 1, "title": "VPN", "body": "<p>Use the app.</p>", "html_url": "https://help.example/1"}
    articles = [article, article | {"id": 2, "draft": True}, article | {"id": 3, "user_segment_id": 9}]
    [document] = read("articles.json", json.dumps({"articles": articles})).documents
    assert (document.id, document.sections[0].link, texts(document)) == ("1", article["html_url"], ["Use the app."])


def test_rasa_joins_intents_with_responses_from_other_files(write, folder):
    nlu = write(
        "data/nlu.yml",
        """nlu:
- intent: faq/vpn
  examples: |
    - How do I get [VPN](tool) access?
    - tunnel for [Mac]{"entity": "os"}
- intent: dogs
  examples: |
    - Dogs allowed?
- intent: affirm
  examples: |
    - yes
- synonym: laptop
  examples: |
    - notebook
""",
    )
    write("data/rules.yml", "rules:\n- steps:\n  - intent: dogs\n  - action: utter_no\n")
    write("domain.yml", "responses:\n  utter_faq/vpn:\n  - text: Use the portal.\n  utter_no:\n  - text: No\n")
    write("config.yml", "pipeline: {{ not yaml")
    contents = read_path(folder)
    assert [(entry.id, entry.questions, entry.answer) for entry in contents.entries] == [
        ("faq/vpn", ("How do I get VPN access?", "tunnel for Mac"), "Use the portal."),
        ("dogs", ("Dogs allowed?",), "No"),
    ]
    assert contents.synonyms == [["laptop", "notebook"]]
    assert [(skip.place, skip.failed) for skip in contents.skips] == [("intent affirm", False)]
    assert "domain.yml" in read_path(nlu).skips[0].reason


def test_every_part_of_a_notion_export(read, zipped):
    first = {f"Leave {NOTION_ID}.md": "# Leave\n\nTake 25 days."}
    second = {f"Desks {NOTION_ID}.csv": "Name,Floor\nAda,2", f"Desks {NOTION_ID}_all.csv": "Name,Floor\nAda,2\nBo,3"}
    contents = read("notion.zip", zipped({"Export-Part-1.zip": zipped(first), "Export-Part-2.zip": zipped(second)}))
    assert [(document.title, texts(document)) for document in contents.documents] == [
        ("Leave", ["Take 25 days."]),
        ("Desks", ["Name: Ada; Floor: 2", "Name: Bo; Floor: 3"]),
    ]
    assert contents.documents[0].id == f"Leave {NOTION_ID}.md"


def test_confluence_html(read, zipped):
    page = """<title>IT : VPN</title><div id="breadcrumb-section">Home</div>
        <h1><span id="title-text">IT : VPN</span></h1>
        <div id="content"><div class="page-metadata">Created by Ada</div><div id="main-content">{}</div>{}</div>"""
    files = {
        "IT/VPN_12.html": page.format("<div class='toc-macro'>Setup</div><p>Use the app.</p>", "<h2>Attachments:</h2>"),
        "IT/index.html": page.format("<p>Key: IT</p>", "<div><h2>Available Pages:</h2></div>"),
    }
    [document] = read("space.zip", zipped(files)).documents
    assert (document.title, texts(document)) == ("VPN", ["Use the app."])


def test_confluence_xml_has_only_current_pages_that_all_may_see(read, zipped):
    def entity(kind, key, **properties):
        fields = "".join(f'<property name="{name}">{value}</property>' for name, value in properties.items())
        return f'<object class="{kind}"><id name="id">{key}</id>{fields}</object>'

    def page(key, body="<p>Hidden.</p>", **properties):
        own = entity("Page", key, **{"title": f"Page {key}", "contentStatus": "current"} | properties)
        return own + entity("BodyContent", f"9{key}", body=f"<![CDATA[{body}]]>", content=f"<id>{key}</id>")

    body = """<p>See <ac:link><ri:page ri:content-title="Laptops" /></ac:link> first.</p>
        <ac:structured-macro ac:name="code"><ac:parameter ac:name="language">sh</ac:parameter>
        <ac:plain-text-body><![CDATA[vpn <up>]] ></ac:plain-text-body></ac:structured-macro>"""
    entities = [page(1, body), page(2, originalVersion="<id>1</id>"), page(3, contentStatus="deleted"), page(4)]
    entities += [
        page(5, parent="<id>4</id>"),
        entity("ContentPermissionSet", 6, type="View", owningContent="<id>4</id>"),
    ]
    xml = f'<?xml version="1.0" encoding="UTF-8"?><hibernate-generic>{"".join(entities)}</hibernate-generic>'
    [document] = read("space.zip", zipped({"entities.xml": xml})).documents
    assert (document.title, texts(document)) == ("Page 1", ["See Laptops first.", "vpn <up>"])
