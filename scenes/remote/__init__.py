"""Agents over a socket: the protocol of docs/protocol.md, its server and its client."""
