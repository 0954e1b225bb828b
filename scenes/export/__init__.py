"""Turning a recording into a video, a figure, a table, a web page or a ROS map."""

from scenes.export.formats import export, web_page

__all__ = ["export", "web_page"]
