"""Result files in, figures and the report out. Nothing here measures."""
