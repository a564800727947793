"""What the kinds `friendship`, `stance` and `hetero` share: typed nodes and named relations."""
