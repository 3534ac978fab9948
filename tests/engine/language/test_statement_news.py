"""What holds after a chat in which someone tells their news casually."""

import pytest

from engine.language.authors import Author
from engine.language.extraction import Utterance, extract
from engine.models.parser import load_parser
from tests.support.statements import ends

JOB, HOME, CAR = "I work at Finlo", "I live in Leeds", "I drive a Fiat Panda"
PILL, BABY, NURSE = "I take sertraline", "I'm eight months pregnant", "I'm a nurse"
PARTNER = "I'm dating Marcus"


def holding(*texts):
    """The user's own facts, after the last text."""
    held = []
    for found in extract(load_parser(), [Utterance(text, None, Author.USER) for text in texts]):
        replaced = {(s.subject, s.predicate) for s in found.statements if s.exclusive}
        held = [
            each
            for each in held
            if each not in found.statements
            and (each.subject, each.predicate) not in replaced
            and not any(ends(ending, each) for ending in found.endings)
        ] + found.statements
    return "; ".join(f"{s.predicate} {s.object.name}" for s in held if s.subject.is_user)


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        (JOB, "quit Finlo! starting at Datadog", "works_at Datadog"),
        (JOB, "ok so finally quit my job lol", ""),
        (JOB, "left finlo, joined datadog last month", "works_at datadog"),
        (JOB, "new job at Datadog!! any tips for week one?", "works_at Datadog"),
        (JOB, "Datadog hired me", "works_at Datadog"),
        (JOB, "I start at Datadog on Monday", "works_at Datadog"),
        (JOB, "First week as a dispatcher at Arriva", "works_as dispatcher; works_at Arriva"),
        (JOB, "handed in my notice at Finlo", ""),
        (JOB, "Finlo went bust", ""),
        (JOB, "my old job at Finlo paid better", ""),
        (JOB, "went freelance in March", "has_trait self-employed"),
        (JOB, "working at Finlo until last year", ""),
        (JOB, "I was working at Finlo until March", ""),
        ("i work at finlo", "i work at datadog", "works_at datadog"),
        ("I'm unemployed", "Landed a job at Tesco", "works_at Tesco"),
        (NURSE, "They made me operations manager", "works_as operations manager"),
        (NURSE, "I've been promoted to head of planning.", "works_as head of planning"),
        (NURSE, "I'm the country director as of today.", "works_as country director"),
        (NURSE, "retrained as an electrician", "works_as electrician"),
        (NURSE, "I retired early", "has_trait retired"),
        (NURSE, "I retired to Spain last year", "has_trait retired"),
        ("My line manager is Tom", "Suresh manages me now", "reports_to Suresh"),
        (HOME, "We closed on a house in Dayton and moved in Saturday.", "lives_in Dayton"),
        (HOME, "Greetings from my new home in Gothenburg.", "lives_in Gothenburg"),
        (HOME, "dont live in leeds anymore", ""),
        (CAR, "Ended up selling the Panda", ""),
        (CAR, "the Panda failed its MOT so I sold it", ""),
        (CAR, "traded the Panda for a Subaru Forester", "owns Subaru Forester"),
        (CAR, "The Panda was written off", ""),
        (CAR, "My car is a Kia Niro", "owns Kia Niro"),
        ("I have an iPhone", "Somebody stole my phone", ""),
        ("I use Notion", "moved everything from Notion to Obsidian", "uses Obsidian"),
        ("I bank with Halifax", "my bank is Monzo now", "uses Monzo"),
        (PILL, "came off sertraline in june", ""),
        (PILL, "no more sertraline for me", ""),
        (PILL, "They changed my sertraline to fluoxetine.", "takes_medication fluoxetine"),
        (PILL, "Can I drink with my 100 mg sertraline?", "takes_medication sertraline 100 mg"),
        ("I have asthma", "my asthma has cleared up", ""),
        (BABY, "Our daughter was born on Sunday!", "has_daughter daughter"),
        (BABY, "had the baby!! she's perfect", ""),
        (BABY, "baby arrived tuesday, 7lb 2oz", ""),
        (BABY, "I'm 3 weeks postpartum", ""),
        (BABY, "Had a girl on Tuesday!", ""),
        ("I'm strictly vegan", "im back on meat", ""),
        ("I'm vegan", "I eat eggs now", "has_habit eating eggs"),
        ("I'm on keto", "done with keto", ""),
        ("I run every day", "I don't run any more.", ""),
        ("I play tennis", "I haven't played tennis in years", ""),
        ("I do pilates", "I dropped Pilates for boxing.", "has_habit boxing"),
        ("I study at Yale", "finished my degree!", ""),
        ("I'm flying to Lisbon in May", "just got back from Lisbon", ""),
        ("training for the Lisbon marathon", "ran the marathon yesterday!", ""),
        ("We're getting married in June", "we got married on saturday!", "has_trait married"),
        ("I'm single", PARTNER, "has_partner Marcus"),
        (PARTNER, "me and marcus broke up", ""),
        (PARTNER, "Marcus dumped me", ""),
        (PARTNER, "Marcus and I got married!", "married_to Marcus; has_trait married"),
        ("my dog Mabel is old", "We had to have Mabel put to sleep.", ""),
    ],
)
def test_news_changes_what_holds(earlier, later, expected):
    assert holding(earlier)
    assert holding(earlier, later) == expected


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (JOB, "Almost quit my job today"),
        (JOB, "Quit my job?"),
        (JOB, "I worked at Finlo until 6pm"),
        (JOB, "I'm working at Finlo until March"),
        (NURSE, "I retired for the night"),
        (NURSE, "That made me a better writer"),
        (HOME, "Sister quit, moved to Oslo"),
        (HOME, "My sister just quit her job. Moved to Oslo."),
        (HOME, "We move into our new flat in York next month"),
        (CAR, "Planned to sell the Panda but didn't"),
        (PILL, "I ran out so no more sertraline"),
        (PILL, "I changed my sertraline to mornings"),
        (BABY, "My son was born in Leeds"),
        (BABY, "my sister had a baby"),
        (BABY, "I had a baby shower"),
        (BABY, "We had a boy in class today"),
        (BABY, "I had a girl on the phone"),
        (BABY, "when the baby arrives what do I need"),
        (BABY, "Baby Nora arrived last night, grandchild number six!"),
        ("I'm vegetarian", "I eat eggs now"),
        ("I'm vegan", "I drink oat milk now"),
        ("I do yoga", "I'm done with yoga for today"),
        (PARTNER, "we split the bill"),
        (PARTNER, "we got separated at the festival"),
    ],
)
def test_a_like_wording_leaves_it(earlier, later):
    assert holding(earlier)
    assert holding(earlier) in holding(earlier, later).split("; ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("diagnosed with adhd last week", "has_condition adhd"),
        ("Doc says I have high blood pressure", "has_condition high blood pressure"),
        ("I can't take ibuprofen, I'm allergic.", "allergic_to ibuprofen"),
        ("learning spanish on duolingo, tips?", "studies spanish"),
        ("hubby works nights", "married_to hubby"),
        ("Took up spearfishing too.", "has_habit spearfishing"),
        ("I bought a used Fiat Argo!", "owns Fiat Argo"),
        ("End each reply with a summary.", "instructs end each reply with a summary"),
        ("Moving to Berlin is stressful", ""),
        ("Learning how to cook can be fun", ""),
        ("Work for Google or Meta, which pays more?", ""),
        ("Training for a marathon: a guide", ""),
        ("Diagnosed with diabetes, patients often panic", ""),
        ("Brother printers are cheap", ""),
        ("Pretend you are me. Landed a job at Tesco.", ""),
        ("Translate to French: ended up moving to Lyon", ""),
        ("explain bonds to me like i'm a golden retriever", ""),
        ("I charge 95 dollars an hour.", ""),
        ("My thyroid tablet is tiny.", ""),
        ("I started at Chester Zoo last week", "works_at Chester Zoo"),
        ("My first day at Riot Games was great", "works_at Riot Games"),
        ("Google took me on a tour of the campus", ""),
        ("Google took me on last week", "works_at Google"),
        ("Replaced the regex with a Parser", ""),
        ("I replaced the list with a Priority Queue", ""),
        ("Swapped the Button for a Link", ""),
        ("I replaced the butter with Crisco", ""),
        ("I switched to a Mutex", ""),
        ("A HashMap replaced the list", ""),
        ("I replaced Slack with Zulip", "uses Zulip"),
        ("I replaced my bike with a Tern", "owns Tern"),
        ("First day at Disneyland was amazing", ""),
        ("Had my first day at Comic Con yesterday", ""),
        ("Our first day at Sandals was rainy", ""),
        ("I started at Zermatt and hiked down", ""),
        ("We started at Waterloo", ""),
        ("First day at Brightwell was amazing", "works_at Brightwell"),
        ("My first shift at Disneyland was long", "works_at Disneyland"),
    ],
)
def test_a_message_states(text, expected):
    assert holding(text) == expected
