"""Moving an installation from SQLite and its own folders to PostgreSQL and S3."""
