"""When bulk work pauses, by a clock that the test moves."""

from contextlib import ExitStack
from types import SimpleNamespace

from engine.core.foreground import LONGEST_PAUSE_SECONDS, Foreground


def test_bulk_work_pauses_for_a_short_call_but_not_for_a_slow_one():
    time = SimpleNamespace(now=0.0)
    foreground = Foreground(lambda: time.now)
    assert not foreground.is_pausing
    with foreground.call():
        assert foreground.is_pausing
    assert not foreground.is_pausing
    with foreground.call():
        time.now += LONGEST_PAUSE_SECONDS + 0.01
        assert not foreground.is_pausing


def test_calls_that_never_let_up_leave_bulk_work_half_of_the_time():
    time, paused = SimpleNamespace(now=0.0), 0
    foreground = Foreground(lambda: time.now)
    with ExitStack() as calls:
        for millisecond in range(10_000):
            if millisecond % 20 == 0:
                calls.enter_context(foreground.call())
            time.now += 0.001
            paused += foreground.is_pausing
    assert 4500 < paused < 5300
