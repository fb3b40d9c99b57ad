"""The picture libraries, which `halfpixel check` does not run. Each module has run(call)."""
