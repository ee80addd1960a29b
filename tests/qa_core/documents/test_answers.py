import pytest

from qa_core.content import Block, Document, Section


def page(key, title, *paragraphs):
    return Document(key, title, (Section((), tuple(Block("paragraph", text) for text in paragraphs)),))


def test_an_answer_is_a_quote_with_its_span_and_source(company):
    reply = company.ask("What is the monthly limit on a company credit card?")
    best = reply.candidates[0]
    assert reply.kind == "answer"
    assert best.span == "$4,000" == best.text[best.span_start :][:6]
    assert "The card has a monthly limit of $4,000." in best.text
    assert (best.source, best.title, best.section) == ("expenses.md", "Expenses", "Company cards")
    assert best.link.startswith("https://handbook.example.com/expenses")
    assert best.link.endswith("#company-cards")


def test_a_table_row_comes_with_its_headers(company):
    best = company.ask("Who approves an expense claim over $2,500?").candidates[0]
    assert "Amount of the claim: Over $2,500; Approver: The Finance Director" in best.text


def test_a_yes_or_no_question_marks_a_whole_sentence(company):
    best = company.ask("Does unspent learning budget roll over?").candidates[0]
    assert best.span == "Unspent learning budget does not roll over to the next year."


@pytest.mark.parametrize("opening", ["Hi all! ", "Good morning team. I spilled coffee on my desk today, what a week. "])
def test_a_greeting_and_background_do_not_change_the_answer(company, opening):
    question = "What is the monthly limit on a company credit card?"
    plain, chatty = company.ask(question), company.ask(f"{opening}{question} Thanks!")
    assert (chatty.kind, chatty.candidates[0].span) == (plain.kind, plain.candidates[0].span) == ("answer", "$4,000")


def test_a_text_with_no_full_stop_is_read(kb, add_knowledge):
    add_knowledge(kb, documents=[page("pay", "Pay", "Payroll is run by Finance")])
    reply = kb.ask("Who runs payroll?")
    assert (reply.kind, reply.candidates[0].span) == ("answer", "Finance")


def test_an_answer_deep_in_a_long_paragraph_is_found(kb, add_knowledge):
    filler = " ".join(f"Room {number} on the second floor has a whiteboard and six chairs." for number in range(60))
    add_knowledge(kb, documents=[page("office", "Office", f"{filler} The bicycle shed code is 4417. {filler}")])
    best = kb.ask("What is the code for the bicycle shed?").candidates[0]
    assert best.span == "4417"
    assert len(best.text) <= 500


@pytest.mark.parametrize(("second", "conflict"), [("30", True), ("25", False)])
def test_two_sources_are_both_shown_only_if_they_disagree(kb, add_knowledge, second, conflict):
    old = page("old", "Staff handbook", "Employees get 25 days of annual leave a year.")
    new = page("new", "Leave policy", f"Every employee gets {second} days of annual leave each year.")
    add_knowledge(kb, documents=[old, new, page("wifi", "Office", "The guest network needs no password.")])
    reply = kb.ask("How many days of annual leave do employees get?")
    assert {candidate.source for candidate in reply.candidates[:2]} == {"old", "new"}
    assert reply.conflict is conflict
    assert conflict or reply.kind == "answer"
