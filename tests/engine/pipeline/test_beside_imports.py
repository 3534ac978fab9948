"""A short write while every thread that imports use is taken."""

import asyncio
import sys
import threading

from engine.core.foreground import foreground
from engine.core.rights import ALL_RIGHTS
from engine.core.threads import BULK_CHARACTERS, run_on_text
from engine.memories.drafts import MemoryDraft
from engine.models.onnx import THREADS


async def test_a_short_write_is_embedded_and_linked_ahead_of_imports(engine, monkeypatch):
    monkeypatch.setattr("engine.core.foreground.LONGEST_PAUSE_SECONDS", 60)
    monkeypatch.setattr(foreground, "_earned", 60)
    embedder = await engine.monitor.embedder.wait(120)
    await engine.monitor.parser.wait(120)
    may_end, usual = threading.Event(), sys.getswitchinterval()
    imports = asyncio.gather(
        *(embedder._onnx.submit(may_end.wait, urgent=False) for _ in range(THREADS)),
        *(run_on_text(may_end.wait, BULK_CHARACTERS + 1) for _ in range(40)),
    )
    pausing = []
    engine.store.on_commit(lambda *_: pausing.append(foreground.is_pausing))
    try:
        draft = MemoryDraft(text="I live in Lisbon.", speaker="Ana")
        await engine.memories.remember(ALL_RIGHTS, ["quiet"], [draft], wait=True)
        assert await engine.store["vectors"].find_one()
        assert await engine.store["relations"].find_one({"predicate": "lives_in"})
        assert sys.getswitchinterval() < usual
        assert pausing[0]
    finally:
        may_end.set()
        await imports
    assert sys.getswitchinterval() == usual
