"""The decoding that import and sync share."""

import pytest

from engine.core.errors import BadInput
from server.core.encoding import as_utf_8, decode, decode_chunks

UNMARKED = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def split(content, size):
    return [content[:4], *(content[at : at + size] for at in range(4, len(content), size))]


@pytest.mark.parametrize("encoding", ["utf-8", *UNMARKED])
@pytest.mark.parametrize("text", ["", "a", "é", "日本語", "😀 Привет\n"])
def test_a_byte_order_mark_decides_and_is_dropped(text, encoding):
    assert decode(f"\ufeff{text}".encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", *UNMARKED])
@pytest.mark.parametrize("text", ["", "a", "ab", "é", "Ünïcode 日本語 😀\n"])
def test_with_no_mark_the_first_character_decides(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["日", "日本語", "😀"])
def test_utf_8_needs_no_mark_whatever_it_starts_with(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", *UNMARKED])
@pytest.mark.parametrize("size", [1, 3, 1000])
def test_chunks_may_split_characters_and_line_ends(encoding, size):
    content = "a😀\r\nb\rc\r\r\nd\r\re\r\r\r\nf\r\r".encode(encoding)
    assert "".join(decode_chunks(split(content, size))) == "a😀\nb\nc\nd\n\ne\n\nf\n\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", *UNMARKED])
@pytest.mark.parametrize("text", ["", "a😀\rb\r"])
async def test_an_upload_may_arrive_a_byte_at_a_time(encoding, text):
    async def upload():
        for byte in text.encode(encoding):
            yield bytes([byte])

    received = b"".join([chunk async for chunk in as_utf_8(upload())])
    assert received.decode() == text.replace("\r", "\n")


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("One\r\nTwo\rcafé!".encode("cp1252"), "line 3: not valid UTF-8"),
        ("One\n日".encode("utf-8-sig")[:-1], "line 2: not valid UTF-8"),
        ("\ufeffOne\r\nTwo".encode("utf-16-le")[:-1], "line 2: not valid UTF-16-LE"),
        ("a\n\ud800b".encode("utf-16-be", "surrogatepass"), "line 2: not valid UTF-16-BE"),
        ("a\r".encode("utf-32-le") + b"\xff" * 4, "line 2: not valid UTF-32-LE"),
    ],
)
def test_invalid_bytes_are_reported_with_their_line(content, message, size):
    with pytest.raises(BadInput, match=f"^{message}; save the file as UTF-8$"):
        list(decode_chunks(split(content, size)))
