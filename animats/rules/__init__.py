"""A forward-chaining rule engine, and the rule sets that ship with it."""
