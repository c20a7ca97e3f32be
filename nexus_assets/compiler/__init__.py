"""Models and the last run in, a `Plan` out. Nothing here opens a warehouse or writes a file."""
