"""The lanes, from the gateway's side: which version is loaded where, and what happens when a lane fails."""
