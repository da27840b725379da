"""Pages that show results. Nothing here computes one."""
