"""The kinds `friendship`, `stance` and `hetero`: typed nodes and named relations."""
