"""Where results live: the engine seam, locking, publishing and format versions."""
