"""Where structure files come from: folders, archives and downloads."""
