"""The command line. Modules import only Typer at load time, so that `noria --help` is instant."""
