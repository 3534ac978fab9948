"""What the update model's reading of answers may and may not do to the other hits."""

import pytest

from tests.engine.recall.support import found, marks, recall, said

PORT = "What port does the staging server listen on?"
RESTARTED = "I restarted the staging server on port 8080 yesterday."
RUNBOOK = "Runbook: the staging server listens on port 9443 behind nginx."


def test_a_document_keeps_its_lead_over_a_message(api, scope):
    chat = said("My laptop is slow.", "The staging server keeps timing out.", RESTARTED)
    api.remember(scope, *chat, {"kind": "DOCUMENT", "text": RUNBOOK})
    assert found(api, scope, PORT)[:2] == [RUNBOOK, RESTARTED]


def test_a_quotation_keeps_its_lead_over_a_guess(api, scope):
    mail = "Got this from HR:\n> The offsite will be held at Thornbury Castle on 12 May."
    others = "I hope the offsite is in Spain.", "I booked a room at the Ibis for the offsite."
    api.remember(scope, *said("The offsite was in Leeds last year.", mail, *others))
    assert found(api, scope, "Where will the offsite be held?")[0] == mail


JOB = "I work for the Scottish Ambulance Service. My shifts start at 7pm. How do I time caffeine?"
DOSE = "I take 75mcg levothyroxine every morning, does coffee interfere?"
WALKS = "Since moving to Stirling last month we've been looking for dog walks. Ideas?"
RAISED = "Bloods came back and the GP raised my levothyroxine to 100mcg."
LEFT = "Big news, I left the ambulance service. I'm a lecturer at Stirling University now."


@pytest.mark.parametrize(
    ("query", "earlier", "later"),
    [
        ("What was my previous job?", JOB, LEFT),
        ("What was my original dose of levothyroxine?", DOSE, RAISED),
    ],
)
def test_a_past_value_must_answer_the_question(api, scope, query, earlier, later):
    api.remember(scope, *said(JOB, DOSE, WALKS, RAISED, LEFT))
    recalled = recall(api, scope, query)
    assert recalled["hits"][0]["memory"]["text"] == earlier
    assert marks(recalled) == {earlier: later}


def test_an_assistants_answer_keeps_its_lead_unless_the_question_is_about_the_user(api, scope):
    told = {"role": "assistant", "text": "The staging server listens on port 9443."}
    api.remember(scope, *said("My laptop is slow.", RESTARTED, told))
    assert found(api, scope, PORT)[0] == told["text"]
    assert found(api, scope, "On what port did I restart the staging server?")[0] == RESTARTED


def test_an_answer_in_other_words_passes_a_threshold(api, scope):
    answer = "First week at Waterstones done, and I love the staff discount."
    api.remember(scope, *said("The dishwasher is leaking again.", answer, WALKS))
    assert found(api, scope, "Who is my employer?", minRelevance=0.5) == [answer]
    assert found(api, scope, "Who is my dentist?", minRelevance=0.5) == []


def talk(day, *texts):
    return [
        {"role": "user", "text": text, "session": day, "occurredAt": f"2025-{day}T10:0{n}:00Z"}
        for n, text in enumerate(texts)
    ]


def test_repeats_of_a_value_neither_hide_its_change_nor_replace_each_other(api, scope):
    before = [
        "I'm reading Middlemarch at the moment. Who is Casaubon based on?",
        "I'm on chapter 20 of Middlemarch, the book I'm reading. Why Rome?",
        "I read Middlemarch on the train every day. Is there a light edition?",
        "The book I'm reading, Middlemarch, has so many characters. List them?",
    ]
    after = [
        "I'm reading Dune these days. What is a mentat?",
        "In Dune, the book I'm reading, who are the Fremen?",
        "I'm reading Dune in bed every night. How long is it?",
        "I'm halfway through Dune, my current book. Is the film any good?",
    ]
    api.remember(scope, *talk("01-10", *before), *talk("03-10", *after))
    recalled = recall(api, scope, "What book am I reading?")
    assert recalled["hits"][0]["memory"]["text"] in after
    marked = marks(recalled)
    assert {before[0], before[-1]} <= set(marked) <= set(before)
    assert set(marked.values()) <= set(after)


def test_outdated_values_come_latest_first(api, scope):
    rents = "My rent is 900 a month.", "The rent went up to 950.", "Rent is 1,020 from now on."
    api.remember(scope, *said(*rents))
    assert found(api, scope, "How much is my rent a month?") == list(reversed(rents))


def test_repeats_do_not_replace_each_other_in_the_session_of_the_change(api, scope):
    earlier = "My rent is 900 a month."
    later = [
        "My rent is now 950 a month.",
        "Rent of 950 a month is due tomorrow, my rent is steep.",
        "My rent is 950 a month, can I afford a car?",
        "With my rent at 950 a month, how much can I save?",
    ]
    api.remember(scope, *talk("01-10", earlier, *later))
    assert set(marks(recall(api, scope, "How much is my rent?"))) == {earlier}
