"""An export for people to read. Stored text is escaped, so it never becomes structure."""

import json
import re
from collections.abc import Callable

from server.core.text import counted, plain, scope_name
from server.remote.client import Json

_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=:]|(?<=\d)[.)](?=\s|$)")
_NO_BREAK_SPACE = "\u00a0"


class MarkdownRenderer:
    """Renders an export's lines, one at a time, as a Markdown document."""

    def __init__(self) -> None:
        self._has_title = False
        self._scope: list[str] | None = None
        self._section = ""
        self._names: dict[str, str] = {}
        self._sections: dict[str, tuple[str, Callable[[Json], str]]] = {
            "settings": ("Settings", _settings),
            "entity": ("Entities", self._entity),
            "relation": ("Relations", self._relation),
            "memory": ("Memories", _memory),
            "memoryRevision": ("Earlier revisions", _memory),
            "episode": ("Episodes", _episode),
            "reminder": ("Reminders", _reminder),
            "sessionEvent": ("Session events", _event),
            "sessionLog": ("Session logs", _log),
            "scopeState": ("Shared state", lambda state: f"{_quoted(_json(state['state']))}\n"),
        }

    def render(self, header: Json | None, line: Json | None) -> str:
        """The Markdown for the export's next line, after any headings that it needs."""
        text = ""
        if header and not self._has_title:
            self._has_title, text = True, _title(header)
        if line is None or line["type"] not in self._sections:
            return text
        section, render = self._sections[line["type"]]
        if line["scope"] != self._scope:
            self._scope, self._section, self._names = line["scope"], "", {}
            text += f"\n## In {_inline(scope_name(line['scope']))}\n"
        if section != self._section:
            self._section = section
            text += f"\n### {section}\n\n"
        return text + render(line)

    def end(self) -> str:
        return "\n---\n\nEnd of the export.\n"

    def _entity(self, entity: Json) -> str:
        self._names[entity["id"]] = entity["name"]
        aliases = ", ".join(entity.get("aliases", ()))
        return _item(
            entity["name"],
            entity.get("entityType"),
            aliases and f"also {aliases}",
            counted(entity["mentionCount"], "mention"),
            _json(entity["metadata"]) if entity["metadata"] else None,
        )

    def _relation(self, relation: Json) -> str:
        if relation["predicate"] == "mentioned_with":
            return ""
        subject, target = (self._names[relation[end]] for end in ("subjectId", "objectId"))
        return _item(f"{subject} → {relation['predicate']} → {target}", *_validity(relation))


def _title(header: Json) -> str:
    part = f"The part of {_inline(header['speaker'])} in" if header["speaker"] else "All of"
    scope = _inline(scope_name(header["scope"]))
    return f"# Reverie export\n\n{part} {scope}, at {_time(header['exportedAt'])}. Times are UTC.\n"


def _settings(settings: Json) -> str:
    named = {name: value for name, value in settings.items() if name not in ("type", "scope")}
    return "".join(_item(name, _json(value)) for name, value in named.items())


def _memory(memory: Json) -> str:
    details = _joined(
        memory.get("speaker") or memory.get("role"),
        memory["kind"].lower(),
        *(f"{name} {memory[name]}" for name in ("session", "slot", "key") if name in memory),
        *_validity(memory),
        "expiresAt" in memory and f"expires {_time(memory['expiresAt'])}",
        "tags" in memory and f"tags {', '.join(memory['tags'])}",
        bool(memory["metadata"]) and _json(memory["metadata"]),
        (memory["revision"] > 1 or "supersededAt" in memory)
        and f"revision {memory['revision']} of {memory['id']}",
    )
    text = memory.get("archivedText") or memory["text"]
    return f"**{_time(memory['occurredAt'])}** · {details}\n\n{_quoted(text)}\n"


def _episode(episode: Json) -> str:
    return _item(
        f"{_time(episode['startedAt'])} to {_time(episode['endedAt'])}",
        "session" in episode and f"session {episode['session']}",
        counted(episode["messageCount"], "message"),
    )


def _reminder(reminder: Json) -> str:
    details = _joined(
        "at" in reminder and f"at {_time(reminder['at'])}",
        "onEvent" in reminder and f"on the event {reminder['onEvent']}",
        "onTopic" in reminder and f"on the topic {reminder['onTopic']}",
    )
    return f"**{reminder['state'].capitalize()}** · {details}\n\n{_quoted(reminder['text'])}\n"


def _event(event: Json) -> str:
    details = _joined(f"event {event['position'] + 1} of {event['logId']}")
    return f"**{_time(event['occurredAt'])}** · {details}\n\n{_quoted(_json(event['data']))}\n"


def _log(log: Json) -> str:
    details = _joined(log["session"], log["id"], counted(log["eventCount"], "event"))
    return f"**Session** {details}\n\n{_quoted(_json(log['state']))}\n"


def _validity(record: Json) -> list[str]:
    edges = {"validFrom": "from", "validTo": "until"}
    return [f"{word} {_time(record[name])}" for name, word in edges.items() if name in record]


def _item(*parts: str | bool | None) -> str:
    return f"- {_joined(*parts)}\n"


def _joined(*parts: str | bool | None) -> str:
    return " · ".join(_inline(part) for part in parts if part and isinstance(part, str))


def _quoted(text: str) -> str:
    """Two spaces end a line, and indentation is kept in spaces that Markdown does not count."""
    quoted = []
    for line in text.strip().expandtabs(4).splitlines():
        indent = _NO_BREAK_SPACE * (len(line) - len(line.lstrip()))
        quoted.append(f"> {indent}{_inline(line)}" if line.strip() else ">")
    return "  \n".join(quoted) + "\n"


def _inline(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", plain(text))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _time(moment: str) -> str:
    return f"{moment[:10]} {moment[11:16]}"
