"""Users' tables: read, audited and turned into runs."""
