"""Pure functions of text: terms, passages, dates, names and statements."""
