"""Finds dates in text: written ones, and English phrases such as "last Friday"."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from datetime import date

DayRange = tuple[int, int]
"""A half-open span of day numbers, as from `date.toordinal`."""

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_SEASONS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
_COUNTS = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4} | {
    word: number
    for number, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1
    )
}
_SHIFTS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SHIFT = rf"(?P<shift>{'|'.join(_SHIFTS)})"
_WEEKDAY = r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues|thurs|fri)"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"

# A quick pre-check, since most texts have no date.
_HINT = re.compile(
    r"\d|day|night|tomorrow|morning|evening|noon|week|month|year|fri|tues|thurs"
    rf"|\b(?:{'|'.join([*_MONTHS, *_SEASONS])})"
)

_Groups = dict[str, str]
_Parser = Callable[[_Groups, date, Sequence[int]], Iterator[DayRange]]


def _month_span(year: int, month: int, months: int = 1) -> DayRange:
    def first_day(index: int) -> int:
        return date(index // 12, index % 12 + 1, 1).toordinal()

    index = year * 12 + month - 1
    return first_day(index), first_day(index + months)


def _calendar(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    for year in [int(groups["year"])] if "year" in groups else years:
        if "season" in groups:
            yield _month_span(year, _SEASONS[groups["season"]], 3)
            if groups["season"] == "winter":
                yield _month_span(year - 1, 12, 3)
        elif "month" not in groups:
            yield _month_span(year, 1, 12)
        else:
            name = groups["month"]
            month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
            if "day" not in groups:
                yield _month_span(year, month)
            elif 1 <= int(groups["day"]) <= monthrange(year, month)[1]:
                day = date(year, month, int(groups["day"])).toordinal()
                yield day, day + 1


def _numeric(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    """01/02/2024 is read both ways."""
    for day, month in dict.fromkeys([(groups["a"], groups["b"]), (groups["b"], groups["a"])]):
        if 1 <= int(month) <= 12:
            yield from _calendar({"year": groups["year"], "month": month, "day": day}, today, years)


def _unit(unit: str, shift: int, today: date) -> DayRange:
    monday = today.toordinal() - today.weekday() + 7 * shift
    match unit:
        case "day":
            return today.toordinal() + shift, today.toordinal() + shift + 1
        case "week":
            return monday, monday + 7
        case "weekend":
            return monday + 5, monday + 7
        case "month":
            return _month_span(today.year, today.month + shift)
        case _:
            return _month_span(today.year + shift, 1, 12)


def _shifted(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    yield _unit(groups["unit"], _SHIFTS[groups["shift"]], today)


def _counted(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    count = _COUNTS.get(groups["count"]) or int(groups["count"])
    margin = 1 if groups["count"] in ("couple", "few", "several") else 0
    shift = -count if "ago" in groups else count
    unit = groups["unit"]
    yield _unit(unit, shift - margin, today)[0], _unit(unit, shift + margin, today)[1]


def _named_day(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    yield _unit("day", _NAMED_DAYS.get(groups["name"], 0), today)


def _weekday(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    ahead = (_WEEKDAYS.index(groups["weekday"][:3]) - today.weekday()) % 7
    shift = _SHIFTS.get(groups.get("shift", ""))
    if shift is None or shift < 0:
        yield _unit("day", ahead - 7, today)
    if shift is None or shift >= 0:
        yield _unit("day", ahead or (7 if shift else 0), today)


def _shifted_part_of_year(groups: _Groups, today: date, years: Sequence[int]) -> Iterator[DayRange]:
    spans = sorted(set(_calendar(groups, today, range(today.year - 2, today.year + 2))))
    now, shift = today.toordinal(), _SHIFTS[groups["shift"]]
    if shift < 0:
        yield [span for span in spans if span[1] <= now][-1]
    else:
        yield next(span for span in spans if span[0 if shift else 1] > now)


_COUNT = rf"(?P<count>\d{{1,2}}|{'|'.join(_COUNTS)})(?: of)? (?P<unit>day|week|month|year)s?"
_PREPOSITION = r"(?:in|of|during|since|until|by|early|late|mid)[ -](?:the )?"

# Most specific first: each rule removes its matches from the text.
_RULES: list[tuple[re.Pattern[str], _Parser]] = [
    (re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])"), parser)
    for pattern, parser in [
        (rf"{_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?:日|t[\d:.]+z?)?", _calendar),
        (rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{_YEAR}", _numeric),
        (rf"{_DAY} ?(?:of )?{_MONTH}(?:[.,]? ?{_YEAR})?", _calendar),
        (rf"{_MONTH}\.? {_DAY}(?:(?:, ?| ){_YEAR})?", _calendar),
        (rf"{_MONTH}[.,]? (?:of )?{_YEAR}", _calendar),
        (rf"{_YEAR}[-年](?P<month>0[1-9]|1[0-2]|\d(?=月))月?", _calendar),
        (rf"{_SEASON},? (?:of )?{_YEAR}", _calendar),
        (rf"{_SHIFT} (?:{_SEASON}|(?!may){_MONTH})", _shifted_part_of_year),
        (rf"{_PREPOSITION}(?:{_SEASON}|{_MONTH})", _calendar),
        (rf"{_PREPOSITION}{_YEAR}", _calendar),
        (rf"{_COUNT} (?P<ago>ago|back)", _counted),
        (rf"in {_COUNT}", _counted),
        (rf"{_SHIFT} (?P<unit>weekend|week|month|year)", _shifted),
        (rf"(?:{_SHIFT} |on ){_WEEKDAY}", _weekday),
        (
            rf"(?P<name>{'|'.join(_NAMED_DAYS)}|today|tonight|this (?:morning|afternoon|evening))",
            _named_day,
        ),
    ]
]


def find_dates(folded: str, today: date, years: Sequence[int]) -> tuple[list[DayRange], str]:
    """The spans that a folded text names, and the text without them.

    Relative phrases count from `today`. A date with no year is read in each of `years`.
    """
    spans: list[DayRange] = []
    if not _HINT.search(folded):
        return spans, folded
    for pattern, parser in _RULES:
        for match in pattern.finditer(folded):
            groups = {name: value for name, value in match.groupdict().items() if value}
            try:
                spans += list(parser(groups, today, years))
            except ValueError:  # No such day, as in a version number.
                continue
            folded = folded.replace(match[0], " ", 1)
    return spans, folded
