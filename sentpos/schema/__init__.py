"""Tables, views and macros as SQL, and creating and opening a database."""
