"""Word documents, spreadsheets, and the tables that spreadsheets save."""
