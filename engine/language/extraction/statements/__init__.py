"""Reads statements from the dependency parse of a text.

`candidates` picks the sentences to parse, `clauses` takes each apart, `assertion` drops what is
not asserted, and the `readers` map the rest to predicates. `reading` joins these steps.
"""
