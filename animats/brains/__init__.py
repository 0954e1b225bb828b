"""The interface and the speed governor that brains share, and the brains that are commanded from outside."""
