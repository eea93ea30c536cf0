"""Reading a user's own text: files, folders and archives of plain text or tables."""
