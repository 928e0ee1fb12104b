"""An arm's model, from its URDF, and the planning and checking of its moves."""
