"""Pictures, described once as lists of shapes. The window and the PNG writer only paint them."""
