"""Reads documents: their text, tables, fields, seals and signatures."""
