"""The nodes of the cloth benchmark."""
