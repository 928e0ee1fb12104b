"""Stage 3: the rigid motion between two scans, and which of their surface they share."""
