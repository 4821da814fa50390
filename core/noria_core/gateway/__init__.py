"""What the gateway and the rest of Noria tell each other. The gateway reads no database."""
