"""All of Reverie's behaviour and all MongoDB access."""
