"""Methods for models whose members read a row of features."""
