"""The parts that every benchmark builds its report from."""
