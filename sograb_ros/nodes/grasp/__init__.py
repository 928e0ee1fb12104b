"""The grasp benchmark's nodes."""
