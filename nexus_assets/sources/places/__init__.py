"""Where inputs are kept. Each kind of place lists what it holds, with versions, without reading any rows."""
