"""One module a command. Each has `register`, and imports heavy code only when it runs."""
