"""The benchmark's scenes. `make_scene.py` writes them."""
