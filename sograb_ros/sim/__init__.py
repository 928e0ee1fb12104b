"""MuJoCo worlds and ray-cast cameras."""
