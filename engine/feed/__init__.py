"""Every change, once and in order, from one change stream per process."""

from engine.feed.change import Change, ChangeKind
from engine.feed.filter import ChangeFilter
from engine.feed.service import Feed
from engine.feed.settings import FeedSettings
from engine.feed.tail import Listener

__all__ = ["Change", "ChangeFilter", "ChangeKind", "Feed", "FeedSettings", "Listener"]
