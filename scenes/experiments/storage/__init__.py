"""What a study stores besides its runs, and opening a stored study of any release."""
