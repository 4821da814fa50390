"""The fault drill: whole flows on real installations, while things are killed, filled and cut."""
