"""Agents over a socket: the protocol of docs/protocol.md, its server and its client.

`server` admits connections and `host` gives each a run. `client` plays a brain against a server. Both ends
share `connection`, `messages` and the codecs, and neither trusts what the other sends.
"""
