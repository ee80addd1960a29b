import io
from datetime import date

import pytest
from openpyxl import Workbook

from qa_core.content import Prompt

LONG = "Write to the help desk, which answers within a day."
CAFE = (("Où est la cantine ?",), "Au deuxième étage,\nprès de l’accueil.")


def pairs(contents):
    return [(entry.questions, entry.answer) for entry in contents.entries]


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding(read, separator, encoding):
    rows = ["Our FAQ, 2030", "", "Team~ QUESTION ~A", "", f'Office~{CAFE[0][0]}~"{CAFE[1]}"', "~~"]
    contents = read("faq.csv", "\r\n".join(rows).replace("~", separator).encode(encoding))
    assert (pairs(contents), contents.skips) == ([CAFE], [])


@pytest.mark.parametrize(
    ("encoding", "header", "question", "answer"),
    [
        ("cp1251", "Вопрос;Ответ", "Сколько дней отпуска?", "Обратитесь в отдел кадров"),
        ("cp932", "質問;回答", "休暇は何日ですか", "人事部に連絡してください"),
        ("cp1252", "Question;Answer", "Meal limit?", "Up to £40 a day"),
    ],
)
def test_other_scripts_and_code_pages(read, encoding, header, question, answer):
    assert pairs(read("faq.csv", f"{header}\n{question};{answer}\n".encode(encoding))) == [((question,), answer)]


def test_quoted_commas_stay_in_their_cells(read):
    [entry] = read("faq.csv", 'id,q,a\n1,"VPN, how?","Open Settings, then VPN"\n').entries
    assert (entry.id, entry.questions, entry.answer) == ("1", ("VPN, how?",), "Open Settings, then VPN")


def test_rows_join_by_id_or_by_a_substantial_answer(read):
    rows = ["id,question1,question2,answer", "1,VPN?,Remote?,Portal.", "1,Tunnel?,,", ",Dogs?,,Yes", ",Cats?,,Yes"]
    rows += [f',Mouse?,,"{LONG}"', f',Screen?,,"{LONG}"']
    assert pairs(read("faq.csv", "\n".join(rows))) == [
        (("VPN?", "Remote?", "Tunnel?"), "Portal."),
        (("Dogs?",), "Yes"),
        (("Cats?",), "Yes"),
        (("Mouse?", "Screen?"), LONG),
    ]


def test_faulty_rows_are_named(read):
    contents = read("faq.csv", "id,question,answer\n1,VPN?,Portal.\n1,Wifi?,Guest.\n2,Desk?,Left, then right\n3,Keys?,")
    assert pairs(contents) == [(("VPN?",), "Portal.")]
    reasons = {skip.place: skip.reason for skip in contents.skips}
    assert "another answer on row 2" in reasons["row 3"]
    assert "more cells than the header" in reasons["row 4"]
    assert "no answer" in reasons["row 5"]


def test_an_unclosed_quote_swallows_nothing(read):
    contents = read("faq.csv", 'question,answer\nVPN?,"Portal.\nWifi?,Guest.\n')
    assert contents.entries == []
    assert "Row 2" in contents.skips[0].reason


def test_unclear_columns_are_listed_and_can_be_named(read):
    table = "Topic,Ask,Say\nIT,VPN?,Portal.\n"
    assert "'Topic', 'Ask', 'Say'" in read("faq.csv", table).skips[0].reason
    assert pairs(read("faq.csv", table, question_column="ask", answer_column="3")) == [(("VPN?",), "Portal.")]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("Question,Answer (EN),Answer (DE)\nVPN?,Yes,Ja", {}, "several answer columns"),
        ("Question,Answer\nVPN?,Yes", {"answer_column": "Final"}, "not clear"),
        ("Name,Salary\nAda,100", {}, "not clear"),
    ],
)
def test_a_column_is_never_guessed(read, table, options, cause):
    contents = read("faq.csv", table, **options)
    assert contents.entries == []
    assert cause in contents.skips[0].reason


def test_two_columns_of_questions_need_no_header(read):
    assert pairs(read("faq.csv", "VPN?,Portal.\nWifi?,Guest.")) == [(("VPN?",), "Portal."), (("Wifi?",), "Guest.")]


@pytest.mark.parametrize("written", ["2030-04-25", "25/04/2030", "4/25/2030", "25 Apr 2030", "47598"])
def test_review_dates(read, written):
    assert read("faq.csv", f"q,a,Review by\nVPN?,Portal.,{written}").entries[0].review_by == date(2030, 4, 25)


def test_an_ambiguous_date_costs_only_the_date(read):
    contents = read("faq.csv", "q,a,Review by\nVPN?,Portal.,04/05/2030")
    assert contents.entries[0].review_by is None
    assert "'04/05/2030' is not a clear date" in contents.skips[0].reason


def test_html_answers_become_markdown(read):
    table = "q\ta\nVPN?\t<p>Use <a href='https://it.example'>this</a>:</p><ul><li>now</li></ul>"
    assert read("faq.tsv", table).entries[0].answer == "Use [this](https://it.example):\n\n- now"


def test_a_workbook_as_people_keep_it(read):
    book = workbook(
        HR=[
            ["HR FAQ"],
            [],
            ["ID", "Question", "Answer"],
            [1, "休暇?", "人事部に連絡してください"],
            [2, "Match?", 0.05],
        ],
        IT=[["ID", "Question", "Answer"], [1, "VPN?", "Portal."], [None, "Mouse?", LONG], [None, "Screen?"]],
        Notes=[["Who", "When"], ["Ada", "Monday"]],
        Old=[["Question", "Answer"], ["Bonus?", "Secret."]],
    )
    book["HR"]["C5"].number_format = "0%"
    book["IT"].merge_cells("C3:C4")
    book["IT"]["Z1000000"].number_format = "@"
    book["Old"].sheet_state = "hidden"
    contents = read("faq.xlsx", saved(book))
    assert pairs(contents) == [
        (("休暇?",), "人事部に連絡してください"),
        (("Match?",), "5%"),
        (("VPN?",), "Portal."),
        (("Mouse?", "Screen?"), LONG),
    ]
    assert [(skip.place, skip.failed) for skip in contents.skips] == [("sheet Notes", False), ("sheet Old", False)]


def test_an_azure_project(read, zipped):
    prompts = '[{"displayOrder":1,"qnaId":3,"displayText":"Mac"},{"DisplayOrder":0,"QnaId":2,"DisplayText":"PC"}]'
    suggested = '[{"ClusterHead":"unapproved"}]'
    rows = [
        "\ufeffQuestion\tAnswer\tSource\tMetadata\tSuggestedQuestions\tIsContextOnly\tPrompts\tQnaId",
        f"VPN?\tWhich one?\\nPick [here](#x).\thttps://it.example\t\t{suggested}\tFalse\t{prompts}\t1",
        f"Tunnel?\tWhich one?\\nPick [here](#x).\thttps://it.example\t\t[]\tFalse\t{prompts}\t1",
        'PC\t"Start" is on the left.\tEditorial\t\t[]\tTrue\t[]\t2',
    ]
    files = {
        "QnAs.tsv": "\n".join(rows),
        "Synonyms.tsv": 'Synonyms\n"pto","paid time off"\n',
        "Settings.tsv": "Key\tValue\nDefaultAnswer\tNo idea\n",
    }
    contents = read("project.zip", zipped(files))
    first, second = contents.entries
    assert pairs(contents) == [(("VPN?", "Tunnel?"), "Which one?\nPick here."), (("PC",), '"Start" is on the left.')]
    assert (first.prompts, first.link) == ((Prompt("PC", "2"), Prompt("Mac", "3")), "https://it.example")
    assert (first.context_only, second.context_only) == (False, True)
    assert (contents.synonyms, contents.skips) == ([["pto", "paid time off"]], [])


def test_a_qnabot_workbook(read):
    header = ["qid", "question1", "question2", "Answer", "markdown", "clientFilterValues"]
    rows = [header, ["VPN.1", "VPN?", "Tunnel?", "Portal.", "**Portal.**"], ["PAY.1", "Bands?", None, "A.", None, "hr"]]
    contents = read("bot.xlsx", saved(workbook(QnA=rows)))
    assert pairs(contents) == [(("VPN?", "Tunnel?"), "**Portal.**")]
    assert "client filter" in contents.skips[0].reason
