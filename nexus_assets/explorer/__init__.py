"""The results in the browser, where duplicates and conflicts get settled."""
