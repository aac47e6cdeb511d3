"""The database: its tables, views and statistics as SQL, and how it is opened and written."""
