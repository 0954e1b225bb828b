"""Recording runs as MCAP files, reading them back and verifying them.

`layout` and `codec` define the format, which docs/recordings.md describes. `recorder` writes it through
`writer`, and adds the messages of `foxglove` for other tools. `reader` reads it, and `verify` simulates it
again.
"""
