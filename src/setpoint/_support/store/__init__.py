"""Files on disk: the zip container of JSON and arrays, and writes that never leave half a result."""
