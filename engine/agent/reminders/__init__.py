"""Things to bring up later: at a time, on a named event, or when a topic comes up."""

from engine.agent.reminders.service import ReminderDraft, Reminders
from engine.agent.reminders.topics import TopicMatcher

__all__ = ["ReminderDraft", "Reminders", "TopicMatcher"]
