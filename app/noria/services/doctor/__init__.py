"""What `noria doctor` checks of an installation. It changes nothing, and needs no service."""
