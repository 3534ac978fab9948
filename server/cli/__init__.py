"""The `reverie` commands: their options and their output. Only this package imports click."""
