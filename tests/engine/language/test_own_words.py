import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.language.own_words import own_words

# Lyon is always another's word, and Berlin the author's.
BORROWED = [
    "Tomas wrote this:\n> I live in Lyon.\nI live in Berlin.",
    "Tomas wrote this:\nI live in Lyon.\n\nI like Lyon.",
    "Tomas said: I live in Lyon.\n\nI live in Berlin.",
    'She said "I live in Lyon", but I live in Berlin.',
    "She said “I Live In Lyon”, but I live in Berlin.",
    "He keeps saying 'I'm from Lyon', and I'm from Berlin.",
    'I live in Berlin. Then he goes "I live in Lyon and never closes the quote',
    "I live in Berlin.\n```\nI live in Lyon\n```",
    "Look: ```city = 'Lyon'\nprint(city)``` I live in Berlin.",
    "I live in Berlin, and `Lyon` is the default.",
    "It fails in Berlin.\n\n    I live in Lyon\n\nWhy?",
    "Why does it fail?\nimport cities\ncity = Lyon()\n# I live in Lyon\nI live in Berlin.",
    "<document>I live in Lyon.</document> I live in Berlin.",
    "Translate to French: I live in Lyon.",
    "Translate I live in Lyon into French. I live in Berlin.",
    'Translate this: "I live in Lyon." I live in Berlin.',
    "How do you say I live in Lyon in French?",
    "In German, please: I live in Lyon.",
    "I live in Lyon. Translate that into French.",
    "I live in Berlin. Could you proofread this? I live in Lyon.",
    "Make this more formal: I live in Lyon.",
    "Is this sentence correct: I lives in Lyon",
    "Summarise\n\nI live in Lyon.\n\nI like Lyon.\n\nBy the way, I moved to Berlin.",
    "I live in Lyon.\n\nI like Lyon.\n\nPlease shorten the above.",
    "Continue the story: I woke up in Lyon.",
    "Here is the email from my landlord.\n\nI live in Lyon.",
    "I got this review today:\nI live in Lyon.",
    "Example: I live in Lyon.",
    "From Berlin.\n---------- Forwarded message ---------\nI live in Lyon.",
    "From: Tomas <t@example.com>\nTo: me\n\nI live in Lyon.",
    "Odd.\n\nHi Maya,\nI live in Lyon.\n\nBest,\nTomas\n\nI live in Berlin.",
    "On Monday, 3 May, Tomas wrote:\n> I live in Lyon.\n\nI live in Berlin.",
    "Tomas: I live in Lyon.\nAna: I love Lyon.\n\nI live in Berlin.",
    "[10:02] tom: i live in Lyon\n[10:03] ana: nice",
    "I live in Berlin. Pretend I'm a baker. I live in Lyon.",
    "Let's say I live in Lyon. In reality I live in Berlin.",
    "You are a landlord and I am a tenant. I live in Lyon.",
    "Act as a guide from Lyon. I live in Berlin.",
    "Write a short story that starts like this. I live in Lyon.",
    "Give me a Spanish version of: I live in Lyon.",
    "What does this mean in German? I live in Lyon.",
    "Here's what my sister texted me. I live in Lyon now!",
    "My character's backstory: I live in Lyon.",
    "Write a bio for a character: I live in Lyon.",
    "Draft a diary entry as my main villain. I live in Lyon.",
    "Fix typos. i lives in Lyon",
    "Is it correct to say I am living in Lyon since 2010?",
    "Draft a tweet in the voice of a pirate. I live in Lyon",
    "Forwarding Tomas's mail. I live in Lyon.",
    "For my novel, imagine I live in Lyon.",
    "You are a pirate. I am a merchant from Lyon and I own three ships.",
    "You are a dragon. I live in Lyon. In real life I live in Berlin.",
    "You're my interviewer. I'm a developer from Lyon.",
    "You be the landlord, I'll be the tenant. I live in Lyon.",
    "I'll be the customer and you be the waiter. I live in Lyon.",
    "I am a merchant from Lyon. You are a pirate.",
    "You are Gandalf. I am Frodo and I live in Lyon.",
    "You are a helpful assistant. I am a nurse in Berlin.",
    "You are a chef. I live in Berlin.",
    "You are a chef. I am a vegan in Berlin.",
    "You are a chef from Lyon and I am a vegan in Berlin.",
    "You are a nutritionist, I live in Berlin.",
    "You are my personal doctor. I'm a 54 year old woman in Berlin.",
    "Act as a senior Python developer. I'm a data analyst in Berlin.",
    "I'm a nurse in Berlin. You are a tax lawyer.",
    "You are a lawyer. I'm the owner of a shop in Berlin.",
    "You are a teacher and I am the student. I live in Lyon.",
    "You are a mechanic. I live in Berlin.",
    "You are Jarvis, my assistant. I live in Berlin.",
    "You are a doctor. I am a patient from Lyon.",
    "You are a chef and I am your apprentice. I live in Lyon.",
    "You are a lawyer. I'll be the judge. I live in Lyon.",
    "You are a teacher. I am a spy from Lyon. Stay in character.",
    "You are a bounty hunter. I am a smuggler from Lyon.",
    "Is this sentence correct? I no longer live in Lyon",
    "I live in Berlin. Does this sound natural? I live in Lyon since 2010.",
    "I live in Lyon. Is that grammatically correct?",
    "I lives in Lyon, is that correct English?",
    "Is my grammar ok here - I lives in Lyon",
    "Which is correct, I live in Lyon or I am living in Lyon?",
    "Can you tell me if this sentence is right? I live in Lyon.",
    "Any mistakes in this? I moved to Lyon.",
    "Is this correct? I live in Lyon.",
    'Is this sentence correct? "I lives in Lyon." I live in Berlin.',
]
OWN = [
    'I saw "A Midsummer Night\'s Dream" and read "I Am Legend".',
    'My dog is called "biscuit", and my 27" monitor is 2" too wide.',
    "I love the '90s, my parents' house and rock 'n' roll.",
    "Here's my situation: I live in Berlin.",
    "Like I said: I live in Berlin.",
    "That said: I live in Berlin.",
    "Please remember this: I'm allergic to peanuts.",
    "Name: Maya\nHome: I live in Berlin\nDiet: I am vegan",
    "I translate novels for a living. I live in Berlin.",
    "I suppose I like it. Imagine my surprise! I live in Berlin.",
    "Correct me if this is wrong. I live in Berlin.",
    "Can you summarize our chat? I live in Berlin.",
    "Hi Claude,\nI live in Berlin.\n\nThanks,\nMaya",
    "My pets:\n- a cat\n    - she is called Miso",
    "I got a message from my sister. I'm visiting her at 10:30 :)",
    "For example, I run on Sundays.",
    ">5 years is how long I have lived in Berlin.",
    "Edit: I live in Berlin, not Munich.",
    "Correct, I live in Berlin.\nAnd I have a cat.",
    "Write a poem about my cat. I have a tabby.",
    "You are the best! I live in Berlin.",
    "You're a lifesaver! I'm a nurse in Berlin.",
    "You are a great friend. I am a nurse in Berlin.",
    "Is this normal? I have a cat and she sleeps all day.",
    "Is my English good enough for a job? I live in Berlin.",
    "Does this sound like flu? I have asthma.",
    "Write a template for a character reference. I live in Berlin.",
    "I finished this story yesterday.\nI live in Berlin.",
]


@pytest.mark.parametrize("text", BORROWED)
def test_what_is_not_the_authors_is_blank(text):
    own = own_words(text)
    assert "Lyon" not in own
    assert own.count("Berlin") == text.count("Berlin")


@pytest.mark.parametrize("text", OWN)
def test_the_authors_words_stay(text):
    assert own_words(text) == text


@given(st.lists(st.sampled_from([*"\"'“”`>:.\n\r 字", *BORROWED]), max_size=8).map("".join))
def test_only_spaces_replace_characters_and_line_breaks_stay(text):
    for before, after in zip(text, own_words(text), strict=True):
        assert after == before or (after == " " and before not in "\r\n")


@pytest.mark.parametrize("piece", ["“", ",", "!", "x", " ", "\n", "<code "])
def test_a_huge_text_is_read(piece):
    text = piece * (100_000 // len(piece))
    assert len(own_words(text)) == len(text)
