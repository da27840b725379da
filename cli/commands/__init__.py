"""A file for each command, with a function or a group of commands of the same name."""
