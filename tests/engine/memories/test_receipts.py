from dataclasses import fields, replace

import pytest

from engine.memories import MemoryDraft, MemoryKind
from engine.memories.receipts import receipts_for


@pytest.mark.parametrize("name", [field.name for field in fields(MemoryDraft)])
def test_calls_that_differ_in_any_field_are_not_retries(name):
    draft = MemoryDraft(text="Hello")
    assert receipts_for("k", [replace(draft, **{name: MemoryKind.FACT})]) != receipts_for(
        "k", [draft]
    )
