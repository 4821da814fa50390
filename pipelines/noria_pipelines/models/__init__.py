"""Model versions: what each training made, and deleting it."""
